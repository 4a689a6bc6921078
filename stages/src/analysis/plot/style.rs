//! The parameters that say how a figure looks, whatever it shows.

use itertools::Itertools;
use knobwise_engine::{Arguments, Completeness, Param, Type};
use knobwise_figures::{Figure, Numbers};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::analysis::results::{Names, rests_on};

/// The parameter `x`, the parameter `y`, or the colours of a heat map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    X,
    Y,
    Fill,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Style {
    pub title: String,
    pub names: Names,
    pub log: Vec<Side>,
    pub free: Vec<Side>,
    pub x_range: Option<(f64, f64)>,
    pub y_range: Option<(f64, f64)>,
    pub fill_range: Option<(f64, f64)>,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub columns: Option<usize>,
}

/// Reads those of the parameters that are fields of `T`; the rest of its fields take defaults.
pub(super) fn fields<T: DeserializeOwned>(params: &Arguments) -> T {
    let mut given = params.to_json();
    given.retain(|_, value| !value.is_null());
    T::deserialize(Value::from(given)).expect("parameters have their declared types")
}

/// Whether the values need a log axis, and all fit on one.
pub fn is_wide(values: &[f64]) -> bool {
    let (least, most) = values.iter().copied().minmax().into_option().unwrap_or_default();
    least > knobwise_figures::SMALLEST_ON_LOG_AXIS && most > 10.0 * least
}

fn range(value: &Value) -> Result<Value, String> {
    match serde_json::from_value::<(f64, f64)>(value.clone()) {
        Ok((low, high))
            if low < high && low.abs().max(high.abs()) <= knobwise_statistics::LARGEST_VALUE =>
        {
            Ok([low + 0.0, high + 0.0].into())
        }
        _ => Err(format!("expected a lower and a higher number such as `[0, 1]`, found `{value}`")),
    }
}

impl Style {
    /// `numeric` lists the sides that can hold numbers.
    pub(super) fn params(numeric: &'static [&'static str]) -> Vec<Param> {
        let range = || Type::Custom { description: "`[low, high]`", normalize: range };
        let mut params = vec![
            Param::new("title", Type::Text, "Stands above the figure."),
            Param::new("log", Type::list(Type::Choice(numeric)), "Where to use a log scale."),
            Param::new(
                "width",
                Type::number(200.0..=4000.0),
                "Of the figure, in points. It grows if labels need more.",
            ),
            Param::new("height", Type::number(40.0..=2000.0), "Of one panel, in points."),
            Param::new("columns", Type::integer(1), "Panels in a row. By default, as many as fit."),
        ];
        params.extend(numeric.iter().map(|&side| match side {
            "x" => Param::new("x_range", range(), "The ends of the axis of `x`."),
            "y" => Param::new("y_range", range(), "The ends of the axis of `y`."),
            _ => Param::new("fill_range", range(), "The ends of the colour scale."),
        }));
        params
    }

    pub(super) fn numbers(&self, side: Side, label: String, values: Vec<f64>) -> Numbers {
        let limits = match side {
            Side::X => self.x_range,
            Side::Y => self.y_range,
            Side::Fill => self.fill_range,
        };
        Numbers { label, values, log: self.log.contains(&side), limits }
    }

    pub(super) fn finish(
        &self,
        mut figure: Figure,
        notes: impl IntoIterator<Item = String>,
        coverage: Completeness,
    ) -> Figure {
        figure.title.clone_from(&self.title);
        (figure.width, figure.height, figure.columns) = (self.width, self.height, self.columns);
        figure.notes.extend(notes.into_iter().chain([rests_on(coverage)]));
        figure
    }
}

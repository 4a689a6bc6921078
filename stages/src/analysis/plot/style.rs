//! The parameters that say how a figure looks, whatever it shows.

use itertools::Itertools;
use knobwise_engine::{Completeness, Group, Param, Parameters, Type, parameters};
use knobwise_figures::{Figure, Numbers};
use serde::Deserialize;

use serde_json::Value;

use crate::analysis::results::{Look, Names, rests_on};

/// The parameter `x`, the parameter `y`, or the colours of a heat map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    X,
    Y,
    Fill,
}

#[derive(Clone, Default)]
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
    pub hides_small_print: bool,
}

parameters! {
    pub(super) struct Layout {
        title: Option<String> = Type::Text.about("Stands above the figure."),
        pub log: Option<Vec<Side>> = log_param(&["x", "y", "fill"]),
        width: Option<f64> = Type::number(200.0..=4000.0)
            .about("Of the figure, in points. It grows if labels need more."),
        height: Option<f64> = Type::number(40.0..=2000.0).about("Of one panel, in points."),
        columns: Option<usize> = Type::integer(1).about("Panels in a row. By default, as many as fit."),
        x_range: Option<(f64, f64)> = RANGE.about("The ends of the axis of `x`."),
        y_range: Option<(f64, f64)> = RANGE.about("The ends of the axis of `y`."),
        fill_range: Option<(f64, f64)> = RANGE.about("The ends of the colour scale."),
        small_print: bool = Look::small_print(),
    }
}

const RANGE: Type = Type::Custom { description: "`[low, high]`", normalize: range };

fn log_param(sides: &'static [&'static str]) -> Param {
    Param::new("log", Type::list(Type::Choice(sides)), "Where to use a log scale.")
}

impl Layout {
    /// `numeric` lists the sides that can hold numbers.
    pub fn declared_for(numeric: &'static [&'static str]) -> Group {
        let mut group = Self::declared().with("log", |_| log_param(numeric));
        group.0.retain(|param| {
            param.name.strip_suffix("_range").is_none_or(|side| numeric.contains(&side))
        });
        group
    }

    pub fn style(self, names: Option<Names>) -> Style {
        let Self { title, log, width, height, columns, x_range, y_range, fill_range, small_print } =
            self;
        Style {
            title: title.unwrap_or_default(),
            names: names.unwrap_or_default(),
            log: log.unwrap_or_default(),
            free: Vec::new(),
            x_range,
            y_range,
            fill_range,
            width,
            height,
            columns,
            hides_small_print: !small_print,
        }
    }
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
        completeness: Completeness,
    ) -> Figure {
        figure.title.clone_from(&self.title);
        (figure.width, figure.height, figure.columns) = (self.width, self.height, self.columns);
        figure.notes.extend(notes);
        if self.hides_small_print {
            figure.notes.clear();
        }
        let is_mentioned = !self.hides_small_print || !completeness.is_whole();
        figure.notes.extend(is_mentioned.then(|| rests_on(completeness)));
        figure
    }
}

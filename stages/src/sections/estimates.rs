//! The chart that most findings share: a row for each estimate, with its interval and a verdict.

use anyhow::Result;
use indexmap::IndexSet;
use itertools::Itertools;
use knobwise_figures::{Band, Chart, Figure, Geometry, Levels, Numbers, Shape, Tone};
use knobwise_frame::Frame;

use crate::analysis::results::metrics::{self, Better};

/// A word for the legend, and its colour.
pub(crate) type Verdict = (&'static str, Tone);

pub(crate) struct Estimate {
    pub name: String,
    /// Empty if there is only one.
    pub panel: String,
    pub value: f64,
    pub bounds: Option<(f64, f64)>,
    pub verdict: Verdict,
}

#[derive(Default)]
pub(crate) struct Estimates {
    pub rows: Vec<Estimate>,
    /// What the rows, the panels and the numbers are.
    pub row_label: String,
    pub panel_label: String,
    pub label: String,
    /// Whether the axis must reach zero, as that of a change must.
    pub shows_zero: bool,
    pub notes: Vec<String>,
}

/// In the order in which they first occur. Each stands for an estimate and its two bounds.
fn levels<'a>(label: &str, names: impl Iterator<Item = &'a str>) -> Levels {
    let mut distinct = IndexSet::new();
    let codes = names.flat_map(|name| [distinct.insert_full(name).0; 3]).collect();
    let names = distinct.into_iter().map(String::from).collect();
    Levels { label: label.into(), names, codes, ordered: false }
}

impl Estimates {
    pub fn figure(self) -> Result<Figure> {
        let rows = &self.rows;
        let three = |row: &Estimate| {
            let (low, high) = row.bounds.unwrap_or((row.value, row.value));
            [low.min(row.value), row.value, high.max(row.value)]
        };
        let values = rows.iter().flat_map(three).collect_vec();
        let span = values.iter().copied().chain([0.0]).minmax().into_option();
        let limits = span.filter(|(low, high)| self.shows_zero && low < high);
        let geometry = Geometry::Groups {
            shape: Shape::Dot(Band::Given),
            groups: levels(&self.row_label, rows.iter().map(|row| &*row.name)),
            values: Numbers { label: self.label, values, log: false, limits },
            horizontal: true,
        };
        let facet = (rows.iter().any(|row| !row.panel.is_empty()))
            .then(|| levels(&self.panel_label, rows.iter().map(|row| &*row.panel)));
        let colour = Some(levels("", rows.iter().map(|row| row.verdict.0)));
        let mut figure = Chart { geometry, colour, facet, free: (true, false) }.figure()?;
        figure.set_tones(|name| {
            rows.iter().find(|row| row.verdict.0 == name).map_or(Tone::Neutral, |row| row.verdict.1)
        });
        figure.notes = self.notes;
        figure.width = rows.iter().map(|row| &row.panel).all_equal().then_some(640.0);
        Ok(figure)
    }
}

/// Such as `time, lower is better`.
pub(crate) fn directed(label: &str, better: Option<Better>) -> String {
    match better {
        Some(Better::Lower) => format!("{label}, lower is better"),
        Some(Better::Higher) => format!("{label}, higher is better"),
        None => label.to_owned(),
    }
}

/// Says which way each built-in metric is better.
pub(crate) fn with_directions(mut figure: Figure) -> Figure {
    figure.relabel(|label| Some(directed(label, metrics::better_by_label(label))));
    figure
}

/// Of a change within these bounds.
pub(super) fn verdict_on_change(bounds: Option<(f64, f64)>, better: Option<Better>) -> Verdict {
    let is_higher = match bounds {
        Some((low, _)) if low > 0.0 => true,
        Some((_, high)) if high < 0.0 => false,
        _ => return ("within noise", Tone::Neutral),
    };
    match better {
        Some(better) if is_higher == (better == Better::Higher) => ("better", Tone::Good),
        Some(_) => ("worse", Tone::Bad),
        None if is_higher => ("higher", Tone::Bad),
        None => ("lower", Tone::Good),
    }
}

/// For each row, its columns `low` and `high` if it has both.
pub(super) fn bounds(frame: &Frame) -> Result<Vec<Option<(f64, f64)>>> {
    if !(frame.has("low") && frame.has("high")) {
        return Ok(vec![None; frame.rows()]);
    }
    let ends = frame.numbers("low")?.into_iter().zip(frame.numbers("high")?);
    Ok(ends.map(|(low, high)| low.zip(high)).collect())
}

/// The rows of a table that have a `change`, each under the name that `name` gives its position.
pub(super) fn changes(
    frame: &Frame,
    better: Option<Better>,
    name: impl Fn(usize) -> String,
) -> Result<Vec<Estimate>> {
    let rows = frame.numbers("change")?.into_iter().zip(bounds(frame)?).enumerate();
    let estimate = |(row, (value, bounds)): (usize, (Option<f64>, _))| {
        let verdict = verdict_on_change(bounds, better);
        Some(Estimate { name: name(row), panel: String::new(), value: value?, bounds, verdict })
    };
    Ok(rows.filter_map(estimate).collect())
}

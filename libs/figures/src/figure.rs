//! What a figure shows, in the units of its data.

use serde::{Deserialize, Serialize};

use crate::chart::{MOST_PANELS, at_most};
use crate::{FigureError, Table, Value};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub title: String,
    /// Small print under the figure: how to read it, and what it rests on.
    pub notes: Vec<String>,
    /// In points. By default it follows from the number of panels.
    pub width: Option<f64>,
    /// Of one panel, in points.
    pub height: Option<f64>,
    /// Panels in a row; by default as many as fit.
    pub columns: Option<usize>,
    pub(crate) x_label: String,
    pub(crate) y_label: String,
    pub(crate) facet_label: String,
    pub(crate) legend: Legend,
    /// Whether the series of one category stand side by side.
    pub(crate) dodged: bool,
    pub(crate) panels: Vec<Panel>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Legend {
    #[default]
    None,
    Series {
        label: String,
        names: Vec<String>,
        ordered: bool,
    },
    /// The colour bar of a heat map.
    Ramp {
        label: String,
        span: Span,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    /// Whether to draw the line on which x equals y.
    pub diagonal: bool,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Axis {
    /// Category `i` has the coordinate `i`. They run from left to right, or from the top down.
    Categories(Vec<String>),
    Numbers(Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Span {
    pub min: f64,
    pub max: f64,
    pub log: bool,
}

impl Span {
    /// Maps a value to the scale on which the span is evenly divided.
    pub fn straighten(&self, value: f64) -> f64 {
        if self.log { libm::log10(value) } else { value }
    }

    /// The value that lies `share` of the way from `min` to `max`.
    pub fn at(&self, share: f64) -> f64 {
        let (min, max) = (self.straighten(self.min), self.straighten(self.max));
        let straight = min + share * (max - min);
        if self.log { libm::exp10(straight) } else { straight }
    }

    /// The inverse of [`Span::at`].
    pub fn share(&self, value: f64) -> f64 {
        self.shares()(value)
    }

    /// The same for many values.
    pub(crate) fn shares(&self) -> impl Fn(f64) -> f64 {
        let (min, max) = (self.straighten(self.min), self.straighten(self.max));
        move |value| if max > min { (self.straighten(value) - min) / (max - min) } else { 0.5 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark {
    /// An index into the legend; 0 where there is none.
    pub series: usize,
    pub glyph: Glyph,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Glyph {
    Box {
        spread: Spread,
        outliers: Vec<f64>,
    },
    /// The outline is a list of values, each with its width from 0 to 1.
    Violin {
        spread: Spread,
        outline: Vec<(f64, f64)>,
    },
    Bar(Estimate),
    Dot(Estimate),
    Line(Vec<Estimate>),
    Points(Vec<(f64, f64)>),
    /// `percents[i]` of the series lie between `edges[i]` and `edges[i + 1]`.
    Bins {
        edges: Vec<f64>,
        percents: Vec<f64>,
    },
    Tile {
        x: usize,
        y: usize,
        count: usize,
        mean: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spread {
    pub at: f64,
    pub count: usize,
    /// The lower whisker, the three quartiles and the upper whisker.
    pub five: [f64; 5],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Estimate {
    pub at: f64,
    pub count: usize,
    pub centre: f64,
    pub band: Option<(f64, f64)>,
}

impl Panel {
    /// Whether values run from left to right, with their categories down the side.
    pub fn is_horizontal(&self) -> bool {
        matches!((&self.x, &self.y), (Axis::Numbers(_), Axis::Categories(_)))
    }
}

impl Axis {
    fn value(&self, at: f64) -> Value {
        match self {
            Self::Categories(names) => Value::Text(names[at as usize].clone()),
            Self::Numbers(_) => Value::Number(at),
        }
    }
}

impl Figure {
    /// What it shows, for those who cannot see it.
    pub fn summary(&self) -> String {
        let parts = [&self.title, &self.y_label, &self.x_label, &self.facet_label];
        let named: Vec<&str> =
            parts.into_iter().map(String::as_str).filter(|part| !part.is_empty()).collect();
        format!("Figure: {}. {}", named.join(", "), self.notes.join(" "))
    }

    /// A panel's title. A bare number would not say what it is.
    pub(crate) fn heading(&self, panel: &Panel) -> String {
        match panel.title.trim_end_matches('%').parse::<f64>() {
            Ok(number) if number.is_finite() => format!("{} = {}", self.facet_label, panel.title),
            _ => panel.title.clone(),
        }
    }

    /// Adds the panels of a figure with the same legend.
    pub fn append(&mut self, other: Self) -> Result<(), FigureError> {
        at_most(&self.facet_label, self.panels.len() + other.panels.len(), MOST_PANELS, "panels")?;
        for (own, other) in [(&mut self.x_label, other.x_label), (&mut self.y_label, other.y_label)]
        {
            if !own.split(", ").any(|label| label == other) && *own != other {
                own.extend([", ", &other]);
            }
        }
        for note in other.notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        self.panels.extend(other.panels);
        Ok(())
    }

    /// The numbers that are drawn, one row for each box, bar, point, bin or tile.
    pub fn data(&self) -> Table {
        let mut table = Table::default();
        for panel in &self.panels {
            for mark in &panel.marks {
                let mut keys = Vec::new();
                if !self.facet_label.is_empty() {
                    keys.push((self.facet_label.as_str(), Value::Text(panel.title.clone())));
                }
                if let Legend::Series { label, names, .. } = &self.legend {
                    keys.push((label, Value::Text(names[mark.series].clone())));
                }
                self.describe(panel, &mark.glyph, |fields| {
                    let (names, row): (Vec<&str>, _) = keys.iter().cloned().chain(fields).unzip();
                    if table.rows.is_empty() {
                        table.columns = distinct(&names);
                    }
                    table.rows.push(row);
                });
            }
        }
        table
    }

    fn describe<'a>(&'a self, panel: &Panel, glyph: &Glyph, mut row: impl FnMut(Fields<'a>)) {
        let (x, y) = (self.x_label.as_str(), self.y_label.as_str());
        let (along, axis, across) =
            if panel.is_horizontal() { (y, &panel.y, x) } else { (x, &panel.x, y) };
        let counted = |count: usize| ("n", Value::Integer(count as i64));
        let estimate = |estimate: &Estimate| {
            let (low, high) = estimate.band.unzip();
            vec![
                (along, axis.value(estimate.at)),
                counted(estimate.count),
                (across, estimate.centre.into()),
                ("low", low.into()),
                ("high", high.into()),
            ]
        };
        match glyph {
            Glyph::Box { spread, .. } | Glyph::Violin { spread, .. } => {
                let mut fields = vec![(along, axis.value(spread.at)), counted(spread.count)];
                let names = ["whisker_low", "q1", "median", "q3", "whisker_high"];
                fields.extend(names.into_iter().zip(spread.five.map(Value::Number)));
                row(fields);
            }
            Glyph::Bar(one) | Glyph::Dot(one) => row(estimate(one)),
            Glyph::Line(all) => all.iter().map(estimate).for_each(row),
            Glyph::Points(points) => {
                points.iter().for_each(|point| row(vec![(x, point.0.into()), (y, point.1.into())]));
            }
            Glyph::Bins { edges, percents } => {
                for (ends, &percent) in edges.windows(2).zip(percents) {
                    let fields = [("from", ends[0]), ("to", ends[1]), ("percent", percent)];
                    row(fields.map(|(name, value)| (name, value.into())).to_vec());
                }
            }
            &Glyph::Tile { x: column, y: line, count, mean } => row(vec![
                (x, panel.x.value(column as f64)),
                (y, panel.y.value(line as f64)),
                counted(count),
                ("mean", mean.into()),
            ]),
        }
    }
}

type Fields<'a> = Vec<(&'a str, Value)>;

/// Labels may repeat or be empty, which column names may not.
fn distinct(labels: &[&str]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for label in labels {
        let mut name = if label.is_empty() { "group" } else { label }.to_owned();
        while names.contains(&name) {
            name.push('_');
        }
        names.push(name);
    }
    names
}

//! The numbers that a figure draws, as a table.

use knobwise_column::Scalar;

use super::{Axis, Estimate, Figure, Glyph, Legend, Panel};
use crate::Table;

impl Axis {
    fn value(&self, at: f64) -> Scalar {
        match self {
            Self::Categories(names) => Scalar::text(&names[at as usize]),
            Self::Numbers(_) => Scalar::Float(at),
        }
    }
}

impl Figure {
    /// The numbers that are drawn, one row for each box, bar, point, bin or tile.
    pub fn data(&self) -> Table {
        let mut table = Table::default();
        for panel in &self.panels {
            for mark in &panel.marks {
                let mut keys = Vec::new();
                if !self.facet_label.is_empty() {
                    keys.push((self.facet_label.as_str(), Scalar::text(&panel.title)));
                }
                if let Legend::Series { label, names, .. } = &self.legend {
                    keys.push((label, Scalar::text(&names[mark.series])));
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
        let counted = |count: usize| ("n", Scalar::Int(count as i64));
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
                fields.extend(names.into_iter().zip(spread.five.map(Scalar::Float)));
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

type Fields<'a> = Vec<(&'a str, Scalar)>;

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

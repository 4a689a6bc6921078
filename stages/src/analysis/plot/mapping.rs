//! From the columns of a table to the axes, colours and panels of a figure.

use itertools::Itertools;
use knobwise_figures::{Band, Chart, Figure, Geometry, Levels, Position, Shape};
use knobwise_frame::{Frame, Values};
use knobwise_wording::require;

use super::{Form, Side, Style};
use crate::analysis::results::Selection;

/// Which columns are shown where.
#[derive(Clone, Default)]
pub struct Mapping {
    pub x: Vec<String>,
    pub y: Vec<String>,
    pub fill: Vec<String>,
    pub colour: Vec<String>,
    pub facet: Vec<String>,
    pub band: Band,
    pub horizontal: bool,
    pub total: bool,
    pub diagonal: bool,
}

/// The observations of a figure: each a row of the table and one of its metrics.
struct Plotted<'a> {
    frame: &'a Frame,
    style: &'a Style,
    rows: Vec<usize>,
}

impl Plotted<'_> {
    /// Only the combinations that have observations.
    fn levels(&self, columns: &[String]) -> anyhow::Result<Levels> {
        let mut levels = self.style.names.levels(self.frame, columns)?;
        if columns.is_empty() {
            levels.names = vec![String::new()];
        }
        levels.codes = self.rows.iter().map(|&row| levels.codes[row]).collect();
        Ok(levels.without_unused())
    }

    fn optional(&self, columns: &[String]) -> anyhow::Result<Option<Levels>> {
        (!columns.is_empty()).then(|| self.levels(columns)).transpose()
    }
}

impl Form {
    /// The parameter that lists the metrics.
    pub(super) fn metric_side(self) -> (&'static str, Side) {
        match self {
            Self::Histogram => ("x", Side::X),
            Self::HeatMap => ("fill", Side::Fill),
            _ => ("y", Side::Y),
        }
    }

    pub(super) fn metrics(self, mapping: &Mapping) -> &[String] {
        match self.metric_side().1 {
            Side::X => &mapping.x,
            Side::Y => &mapping.y,
            Side::Fill => &mapping.fill,
        }
    }

    /// The columns that group rows, and those that hold their numbers.
    pub(super) fn roles(self, mapping: &Mapping) -> (Vec<String>, Vec<String>) {
        let (mut grouping, mut numeric) =
            ([&mapping.facet[..], &mapping.colour].concat(), self.metrics(mapping).to_vec());
        match self {
            Self::Histogram => {}
            Self::Scatter => numeric.extend(mapping.x.clone()),
            Self::HeatMap => grouping.extend([&mapping.x[..], &mapping.y].concat()),
            _ => grouping.extend(mapping.x.clone()),
        }
        let distinct = |names: Vec<String>| names.into_iter().unique().collect();
        (distinct(grouping), distinct(numeric))
    }

    pub fn figure(
        self,
        results: &Selection,
        mapping: &Mapping,
        style: &Style,
    ) -> anyhow::Result<Figure> {
        let (frame, metrics) = (&results.frame, self.metrics(mapping));
        let x_numbers = match (self, &mapping.x[..]) {
            (Self::Line, [x]) if !matches!(frame.values(x)?, Values::Int(_) | Values::Float(_)) => {
                None
            }
            (Self::Line | Self::Scatter, [x]) => Some(results.numbers(x)?),
            _ => None,
        };
        require!(
            self != Self::Line
                || x_numbers.is_some()
                || !(style.log.contains(&Side::X) || style.x_range.is_some()),
            "x" => "`x` holds categories, which have neither a log scale nor a range"
        );
        let (mut rows, mut values, mut metric_codes) = (Vec::new(), Vec::new(), Vec::new());
        for (code, metric) in metrics.iter().enumerate() {
            for (row, value) in results.numbers(metric)?.into_iter().enumerate() {
                if let Some(value) =
                    value.filter(|_| x_numbers.as_ref().is_none_or(|x| x[row].is_some()))
                {
                    rows.push(row);
                    values.push(value);
                    metric_codes.push(code);
                }
            }
        }
        let mut is_shown = vec![false; frame.rows()];
        rows.iter().for_each(|&row| is_shown[row] = true);
        let shown = is_shown.iter().filter(|is_shown| **is_shown).count();
        let unshown = results.is_present.iter().filter(|is_present| **is_present).count() - shown;
        let gaps = [("Rows without a value", unshown), ("Cells without rows", results.empty_cells)];
        let notes = gaps
            .into_iter()
            .filter(|gap| gap.1 > 0)
            .map(|(what, count)| format!("{what}: {count}."));
        let own = rows.len();
        if mapping.total {
            rows.extend_from_within(..);
            values.extend_from_within(..);
            metric_codes.extend_from_within(..);
        }

        let plotted = Plotted { frame, style, rows };
        let label = |name: &String| style.names.column(name, &[]);
        let (mut colour, mut facet) =
            (plotted.optional(&mapping.colour)?, plotted.optional(&mapping.facet)?);
        let side = self.metric_side().1;
        let mut free = style.free.clone();
        let values = style.numbers(
            side,
            if let [only] = metrics { label(only) } else { String::new() },
            values,
        );
        if metrics.len() > 1 {
            let names = metrics.iter().map(label).collect();
            let by_metric =
                Levels { label: "metric".into(), names, codes: metric_codes, ordered: false };
            facet = Some(
                facet.map_or_else(|| by_metric.without_unused(), |facet| facet.crossed(&by_metric)),
            );
            free.push(side);
        }
        let x = x_numbers.map(|x| {
            style.numbers(
                Side::X,
                label(&mapping.x[0]),
                plotted.rows.iter().filter_map(|&row| x[row]).collect(),
            )
        });
        let mut groups = |shape, values| -> anyhow::Result<Geometry> {
            let mut groups = plotted.levels(&mapping.x)?;
            if mapping.total {
                let all = style.names.value("all".into());
                groups.pool_from(own, all.clone());
                // Colours that repeat the categories would split the pool again.
                colour
                    .iter_mut()
                    .filter(|_| mapping.colour == mapping.x)
                    .for_each(|colour| colour.pool_from(own, all.clone()));
            }
            Ok(Geometry::Groups { shape, groups, values, horizontal: mapping.horizontal })
        };
        let band = mapping.band;
        let geometry = match (self, x) {
            (Self::Box, _) => groups(Shape::Box, values)?,
            (Self::Violin, _) => groups(Shape::Violin, values)?,
            (Self::Bar, _) => groups(Shape::Bar(band), values)?,
            (Self::Point, _) => groups(Shape::Dot(band), values)?,
            (Self::Scatter, Some(x)) => {
                Geometry::Scatter { x, y: values, diagonal: mapping.diagonal }
            }
            (Self::Line, Some(x)) => Geometry::Line { x: Position::Numbers(x), y: values, band },
            (Self::Line | Self::Scatter, None) => {
                Geometry::Line { x: Position::Levels(plotted.levels(&mapping.x)?), y: values, band }
            }
            (Self::Histogram, _) => Geometry::Histogram { values },
            (Self::HeatMap, _) => Geometry::Heat {
                x: plotted.levels(&mapping.x)?,
                y: plotted.levels(&mapping.y)?,
                values,
            },
        };
        let (free_x, free_y) = (free.contains(&Side::X), free.contains(&Side::Y));
        let free = if mapping.horizontal { (free_y, free_x) } else { (free_x, free_y) };
        Ok(style.finish(
            Chart { geometry, colour, facet, free }.figure()?,
            notes,
            results.completeness,
        ))
    }
}

//! From observations to a figure: grouping, summarising and the choice of axes.

mod axes;
mod glyphs;
mod levels;

use std::collections::BTreeMap;

use knobwise_wording::{Message, refuse, require};

pub use self::levels::Levels;
use crate::figure::{Figure, Legend, Mark, Panel};
use crate::limits;

/// The plotting library's log axes end here.
pub const SMALLEST_ON_LOG_AXIS: f64 = 1e-9;

/// One finite number for each observation.
#[derive(Clone, Debug, Default)]
pub struct Numbers {
    pub label: String,
    pub values: Vec<f64>,
    pub log: bool,
    /// The ends of the axis; by default it covers the marks.
    pub limits: Option<(f64, f64)>,
}

#[derive(Clone, Debug)]
pub enum Position {
    Levels(Levels),
    Numbers(Numbers),
}

/// How the observations of one category are shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Box,
    Violin,
    Bar(Band),
    Dot(Band),
}

/// The centre of repeated observations, and the range drawn around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Band {
    /// The mean alone.
    None,
    /// The mean and Student's 95% interval.
    #[default]
    Interval,
    /// The median and the quartiles.
    Quartiles,
    /// The mean, from the least value to the greatest.
    Range,
    /// The three values are no observations, but an estimate between its bounds.
    #[serde(skip)]
    Given,
}

#[derive(Clone, Debug)]
pub enum Geometry {
    Groups {
        shape: Shape,
        groups: Levels,
        values: Numbers,
        horizontal: bool,
    },
    Line {
        x: Position,
        y: Numbers,
        band: Band,
    },
    /// With `diagonal`, both axes cover the same span and the line x = y is drawn.
    Scatter {
        x: Numbers,
        y: Numbers,
        diagonal: bool,
    },
    /// Each series as percentages of itself, over common bins.
    Histogram {
        values: Numbers,
    },
    Heat {
        x: Levels,
        y: Levels,
        values: Numbers,
    },
}

/// Observations, and how to show them. All its columns are equally long.
#[derive(Clone, Debug)]
pub struct Chart {
    pub geometry: Geometry,
    pub colour: Option<Levels>,
    pub facet: Option<Levels>,
    /// Whether each panel has an x axis, and a y axis, of its own.
    pub free: (bool, bool),
}

impl Chart {
    pub fn figure(&self) -> Result<Figure, Message> {
        self.check()?;
        let mut figure = Figure::default();
        let numbers = self.geometry.numbers();
        let total = numbers[0].values.len();
        let is_shown = |row: &usize| {
            numbers.iter().all(|column| !column.log || column.values[*row] >= SMALLEST_ON_LOG_AXIS)
        };
        let shown: Vec<usize> = (0..total).filter(is_shown).collect();
        require!(total > 0, "no row has a value to draw");
        require!(!shown.is_empty(), "log" =>
            "a log axis shows values from {SMALLEST_ON_LOG_AXIS:e} up, and there are none";
            "remove `log`, or use a smaller unit"
        );

        let facets = split(&shown, self.facet.as_ref());
        let mut panels = Vec::new();
        for (&facet, rows) in &facets {
            let scope = |is_free| if is_free { rows } else { &shown };
            let (x, y) = self.geometry.categories(scope(self.free.0), scope(self.free.1));
            let frame = glyphs::Frame { x: &x, y: &y, rows: scope(self.free.0) };
            let mut marks = Vec::new();
            for (series, rows) in split(rows, self.colour.as_ref()) {
                let glyphs = self.geometry.glyphs(&rows, &frame);
                marks.extend(glyphs.into_iter().map(|glyph| Mark { series, glyph }));
            }
            panels.push(Panel {
                title: self.facet.as_ref().map_or_else(String::new, |f| f.names[facet].clone()),
                x: x.axis()?,
                y: y.axis()?,
                diagonal: matches!(self.geometry, Geometry::Scatter { diagonal: true, .. }),
                marks,
            });
        }
        figure.panels = panels;
        figure.legend = self.colour.as_ref().map_or(Legend::None, |colour| Legend::Series {
            label: colour.label.clone(),
            names: colour.names.clone(),
            ordered: colour.ordered,
            tones: Vec::new(),
        });
        figure.facet_label = self.facet.as_ref().map_or_else(String::new, |f| f.label.clone());
        self.fit_axes(&mut figure);
        figure.dodged = self.shares_categories();
        figure.notes.extend(self.geometry.explanation(&figure));
        if matches!(self.geometry, Geometry::Heat { .. }) && !figure.has_room_for_tile_numbers() {
            let most = limits::NUMBERED_TILES;
            figure.notes.push(format!("With over {most} columns, the tiles show no numbers."));
        }
        if shown.len() < total {
            let lost = total - shown.len();
            figure.notes.push(format!("{lost} of {total} values are too low for a log axis."));
        }
        Ok(figure)
    }

    fn check(&self) -> Result<(), Message> {
        for (levels, limit) in [(&self.facet, limits::PANELS), (&self.colour, limits::COLOURS)] {
            if let Some(levels) = levels {
                limit.check(&levels.label, levels.names.len())?;
            }
        }
        for numbers in self.geometry.numbers() {
            let floor = if numbers.log { SMALLEST_ON_LOG_AXIS } else { f64::MIN };
            if numbers.limits.is_some_and(|(min, max)| !(floor <= min && min < max)) {
                refuse!(
                    "the range of `{}` must rise, and on a log axis start at {SMALLEST_ON_LOG_AXIS:e} or above",
                    numbers.label
                );
            }
        }
        Ok(())
    }

    /// Whether some category of some panel holds more than one series.
    fn shares_categories(&self) -> bool {
        let (Geometry::Groups { groups, .. }, Some(colour)) = (&self.geometry, &self.colour) else {
            return false;
        };
        let mut seen = BTreeMap::new();
        colour.codes.iter().enumerate().any(|(row, series)| {
            let panel = self.facet.as_ref().map(|facet| facet.codes[row]);
            *seen.entry((panel, groups.codes[row])).or_insert(series) != series
        })
    }
}

impl Geometry {
    fn numbers(&self) -> Vec<&Numbers> {
        match self {
            Self::Groups { values, .. }
            | Self::Histogram { values }
            | Self::Heat { values, .. } => {
                vec![values]
            }
            Self::Line { x: Position::Levels(_), y, .. } => vec![y],
            Self::Line { x: Position::Numbers(x), y, .. } | Self::Scatter { x, y, .. } => {
                vec![x, y]
            }
        }
    }
}

/// The rows of each level, in the order of display.
fn split(rows: &[usize], levels: Option<&Levels>) -> BTreeMap<usize, Vec<usize>> {
    let Some(levels) = levels else { return [(0, rows.to_vec())].into() };
    let mut parts = BTreeMap::<usize, Vec<usize>>::new();
    for &row in rows {
        parts.entry(levels.codes[row]).or_default().push(row);
    }
    parts
}

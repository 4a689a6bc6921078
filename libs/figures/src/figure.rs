//! What a figure shows, in the units of its data.

mod data;
mod reading;

use knobwise_wording::Message;
use serde::{Deserialize, Serialize};

pub use self::reading::Tone;
pub(crate) use self::reading::with_scale;
use crate::limits;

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
        /// One for each name, or none.
        #[serde(skip)]
        tones: Vec<Tone>,
    },
    /// The colour bar of a heat map.
    Ramp { label: String, span: Span },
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

impl Figure {
    /// What it shows, for those who cannot see it.
    pub fn summary(&self) -> String {
        let parts = [&self.title, &self.y_title(), &self.x_title(), &self.facet_label];
        let named: Vec<&str> =
            parts.into_iter().map(String::as_str).filter(|part| !part.is_empty()).collect();
        format!("Figure: {}. {}", named.join(", "), self.notes.join(" "))
    }

    pub(crate) fn glyphs(&self) -> impl Iterator<Item = &Glyph> {
        self.panels.iter().flat_map(|panel| &panel.marks).map(|mark| &mark.glyph)
    }

    /// A heat map widens until each tile holds its number, unless it has too many columns.
    pub(crate) fn has_room_for_tile_numbers(&self) -> bool {
        let is_narrow = |panel: &Panel| match &panel.x {
            Axis::Categories(names) => names.len() <= limits::NUMBERED_TILES,
            Axis::Numbers(_) => true,
        };
        self.panels.iter().all(is_narrow)
    }

    /// A panel's title. A bare number would not say what it is.
    pub(crate) fn heading(&self, panel: &Panel) -> String {
        match panel.title.trim_end_matches('%').parse::<f64>() {
            Ok(number) if number.is_finite() => format!("{} = {}", self.facet_label, panel.title),
            _ => panel.title.clone(),
        }
    }

    /// Adds the panels of a figure with the same legend.
    pub fn append(&mut self, other: Self) -> Result<(), Message> {
        limits::PANELS.check(&self.facet_label, self.panels.len() + other.panels.len())?;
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
}

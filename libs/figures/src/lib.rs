//! Figures as SVG, PDF and PNG, and tables as LaTeX and Markdown.
//!
//! A [`Chart`] holds observations and says how to show them. It is reduced to a [`Figure`], a
//! plain description that can be stored, and drawn at any width.

mod chart;
mod draw;
mod figure;
mod limits;
mod table;

pub use chart::{Band, Chart, Geometry, Levels, Numbers, Position, SMALLEST_ON_LOG_AXIS, Shape};
pub use figure::{Figure, Tone};
pub use table::{Layout, Notation, Table};

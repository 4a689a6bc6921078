//! The dashes and markers that tell lines apart without their colours.

use std::f64::consts::TAU;

use super::canvas::{Canvas, Point, Rgb};
use crate::figure::Legend;

/// Five patterns and six markers give 30 pairs, more than a figure has colours.
const DASHES: [Option<&str>; 5] =
    [None, Some("7 3"), Some("1.5 2.5"), Some("7 2.5 1.5 2.5"), Some("3.5 3.5")];
/// The number of corners, and how far the first is turned from the top, as a share of a turn.
const MARKERS: [Option<(u32, f64)>; 6] =
    [None, Some((4, 0.125)), Some((3, 0.0)), Some((4, 0.0)), Some((3, 0.5)), Some((3, 0.25))];

/// How the line of one series looks.
#[derive(Clone, Copy)]
pub struct Stroke {
    colour: Rgb,
    series: usize,
}

impl Stroke {
    pub fn new(legend: &Legend, series: usize) -> Self {
        Self { colour: legend.colour(series), series }
    }

    pub fn line(self, canvas: &mut Canvas, points: &[Point]) {
        canvas.dashed_line(points, self.colour, 1.7, DASHES[self.series % DASHES.len()]);
    }

    /// About as large as a dot of this `radius`.
    pub fn marker(self, canvas: &mut Canvas, (x, y): Point, radius: f64) {
        let Some((corners, turn)) = MARKERS[self.series % MARKERS.len()] else {
            return canvas.dot((x, y), radius, self.colour, 1.0);
        };
        let reach = radius * if corners == 3 { 1.6 } else { 1.35 };
        let corner = |nth: u32| {
            let (sine, cosine) = libm::sincos(TAU * (turn + f64::from(nth) / f64::from(corners)));
            (x + reach * sine, y - reach * cosine)
        };
        canvas.polygon(&Vec::from_iter((0..corners).map(corner)), self.colour, 1.0);
    }
}

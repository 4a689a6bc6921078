//! Spreads trials over the space.

use fearless_simd::{Level, dispatch};

use super::Search;
use crate::Dimension;
use crate::dimension::INACTIVE;

/// Older trials than these are not avoided, which bounds the cost.
const MOST_AVOIDED: usize = 256;
/// Ordered values are alike within this share of their dimension.
const REACH: f64 = 0.25;

impl Search {
    /// Minus the likeness of each point to those taken. A high power of the number of shared values
    /// counts shared combinations, so unseen combinations come first as well as unseen values.
    pub(super) fn novelty(&self, points: &[&[f64]]) -> Vec<f64> {
        let dimensions = self.candidates.dimensions();
        let taken = self.tried.iter().chain(&self.pending).rev().take(MOST_AVOIDED);
        let column = |index| Vec::from_iter(taken.clone().map(|other| other.coordinates[index]));
        let (columns, count) = (Vec::from_iter((0..dimensions.len()).map(column)), taken.count());
        let novelty = |point: &&[f64]| dispatch!(Level::new(), _ => -likeness(dimensions, point, &columns, count));
        let of_block = |points: &[&[f64]]| Vec::from_iter(points.iter().map(novelty));
        knobwise_cores::map("spreading trials", points.chunks(32), of_block).concat()
    }
}

/// `columns` has, for each dimension, the coordinates of `count` other points.
#[inline(always)]
fn likeness(dimensions: &[Dimension], point: &[f64], columns: &[Vec<f64>], count: usize) -> f64 {
    let fade = |distance: f64| (1.0 - distance / REACH).max(0.0);
    let mut shared = vec![0.0; count];
    for ((dimension, &at), others) in dimensions.iter().zip(point).zip(columns) {
        let is_ordered = dimension.is_ordered() && at != INACTIVE;
        // The ends of a range have neighbours on one side only, and would always seem novel.
        let edge = if dimension.is_continuous() { fade(at.min(1.0 - at)) } else { 0.0 };
        for (shared, &other) in shared.iter_mut().zip(others) {
            *shared += match is_ordered {
                true => (fade((at - other).abs()) + edge * edge / 2.0).min(1.0),
                false => f64::from(at == other),
            };
        }
    }
    let square = |value: f64| value * value;
    shared.iter().map(|&shared| square(square(square(shared)))).sum()
}

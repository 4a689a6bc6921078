//! Spreads trials over the space.

use super::Search;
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
        let fade = |distance: f64| (1.0 - distance / REACH).max(0.0);
        let novelty = |point: &&[f64]| {
            let taken = self.tried.iter().chain(&self.pending).rev().take(MOST_AVOIDED);
            let mut shared: Vec<(f64, &[f64])> = taken.map(|o| (0.0, &o.coordinates[..])).collect();
            for (index, (dimension, &at)) in dimensions.iter().zip(*point).enumerate() {
                let is_ordered = dimension.is_ordered() && at != INACTIVE;
                // The ends of a range have neighbours on one side only, and would always seem novel.
                let edge = if dimension.is_continuous() { fade(at.min(1.0 - at)) } else { 0.0 };
                for (shared, other) in &mut shared {
                    *shared += match is_ordered {
                        true => (fade((at - other[index]).abs()) + edge * edge / 2.0).min(1.0),
                        false => f64::from(at == other[index]),
                    };
                }
            }
            let square = |value: f64| value * value;
            -shared.iter().map(|&(shared, _)| square(square(square(shared)))).sum::<f64>()
        };
        points.iter().map(novelty).collect()
    }
}

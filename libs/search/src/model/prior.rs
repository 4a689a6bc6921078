//! What is believed before any trial. Every setting is a function of standard normal numbers.

use std::ops::Range;

use libm::exp;

use super::metric::Metric;
use crate::Dimension;

/// Dimensions with more values than this share one setting among them.
const MOST_LEVELS: usize = 16;
/// Of the standard normal distribution.
const UPPER_QUARTILE: f64 = 0.67;

/// The numbers behind all settings of a model.
#[derive(Clone)]
pub(super) struct Draw {
    pub is_noisy: bool,
    pub kernel: [f64; 5],
    pub warp: f64,
    /// For each dimension: its weight, then the numbers that give it a shape.
    pub dimensions: Vec<Vec<f64>>,
    /// Where a point has what related contexts expect, and the numbers of a `Guess` if it has any.
    pub hints: Range<usize>,
    pub guess: Vec<f64>,
}

impl Draw {
    pub fn central(dimensions: &[Dimension], is_noisy: bool, hints: Range<usize>) -> Self {
        let numbers = |dimension: &Dimension| match dimension.is_ordered() {
            true => 5 + few_levels(dimension).map_or(0, |levels| levels - 1),
            false => 1 + few_levels(dimension).unwrap_or(0),
        };
        let dimensions = dimensions.iter().map(|dimension| vec![0.0; numbers(dimension)]).collect();
        let guess = vec![0.0; if hints.is_empty() { 0 } else { 2 + hints.len() }];
        Self { is_noisy, kernel: [0.0; 5], warp: 0.0, dimensions, hints, guess }
    }
}

fn few_levels(dimension: &Dimension) -> Option<usize> {
    dimension.levels().filter(|levels| (3..=MOST_LEVELS).contains(levels))
}

/// Covariance: a sum of main effects, and a broad, a middle and a narrow rational quadratic of the
/// squared distance. The narrower one is, the more dimensions interact in it.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    scale: f64,
    broad: f64,
    narrow: f64,
    additive: f64,
    pub nugget: f64,
}

impl Kernel {
    /// Takes its own numbers apart from the draw, so that the chain can try others.
    pub fn new([scale, broad, narrow, additive, nugget]: [f64; 5], draw: &Draw) -> Self {
        let log_nugget = match draw.is_noisy {
            // Some percent of the variance is usual, but what may be noisy may also be nearly exact.
            true => nugget * if nugget > 0.0 { 1.5 } else { 4.0 } - 3.0,
            false => 3.0 * nugget - 7.0,
        };
        let count = draw.dimensions.len().max(1) as f64;
        let additive = exp(2.0 * additive + 1.0);
        Self {
            additive: additive / count,
            scale: exp(scale) / count,
            broad: exp(1.5 * broad),
            narrow: exp(1.5 * narrow - 3.0),
            nugget: (1e-9 + exp(log_nugget)) * (1.0 + additive),
        }
    }

    #[inline(always)]
    pub fn at(&self, distance: f64, effects: f64) -> f64 {
        let distance = self.scale * distance;
        // Three fractions on one denominator, since division is slow.
        let (broad, middle, narrow) = (1.0 + distance / 8.0, 1.0 + distance, 1.0 + 8.0 * distance);
        let (broad, middle, narrow) = (broad * broad, middle * middle, narrow * narrow);
        (self.broad * middle * narrow + broad * narrow + self.narrow * broad * middle)
            / (broad * middle * narrow)
            + self.additive * effects
    }
}

/// How far apart the values of a dimension are.
pub(super) fn metric(dimension: &Dimension, numbers: &[f64]) -> Metric {
    let weight = exp(match numbers[0] {
        number if dimension.is_continuous() => number,
        // Few options matter much and many not at all, so weights spread over orders of magnitude.
        number => number * if number < 0.0 { 3.0 } else { 2.5 } - 1.0,
    });
    if dimension.is_ordered() {
        return ordered(dimension, 2.0 * weight, &numbers[1..]);
    }
    let apart = weight / 2.0;
    let levels = numbers[1..].iter().map(|&number| (0.0, apart * exp(number))).collect();
    Metric { levels, length: 0.0, bend: 1.0, apart, lowest: (0.0, apart), inactive: apart }
}

fn ordered(dimension: &Dimension, weight: f64, shape: &[f64]) -> Metric {
    let [bend, apart, zero_apart, zero_end, ref gaps @ ..] = *shape else {
        unreachable!("an ordered dimension has at least four numbers for its shape")
    };
    let (length, bend) = (weight.sqrt(), exp(0.7 * bend));
    // One value may be unlike both its neighbours, as a size that fits a cache line is.
    let apart = dimension.levels().map_or(0.0, |n| weight * exp(1.5 * (apart - 1.0)) / n as f64);
    // A zero often means "off", or "no limit", which belongs at the high end.
    let lowest = if dimension.levels().is_some() && dimension.level(0) == 0.0 {
        let position = if zero_end > UPPER_QUARTILE { length } else { 0.0 };
        (position, apart + weight * exp(1.5 * zero_apart - 1.0))
    } else {
        (0.0, apart)
    };
    let inactive = weight / 4.0;
    let mut metric = Metric { levels: Vec::new(), length, bend, apart, lowest, inactive };
    if !gaps.is_empty() && !matches!(dimension, Dimension::Range { is_log: true, .. }) {
        // Uneven gaps let the response jump between two values, and stay flat elsewhere.
        let bent = |index: usize| metric.bent(index as f64 / gaps.len() as f64);
        let (mut levels, mut position) = (vec![lowest], 0.0);
        for (index, gap) in gaps.iter().enumerate() {
            position += (bent(index + 1) - bent(index)) * exp(0.8 * gap);
            levels.push((position, apart));
        }
        levels[1..].iter_mut().for_each(|level| level.0 *= length / position);
        metric.levels = levels;
    }
    metric
}

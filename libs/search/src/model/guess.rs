//! The mean of a model: a blend of what related contexts expect, on the scale of its own values.

use std::ops::Range;

use libm::{exp, expm1};

use super::warp::{Warp, signed_log};

/// Below this number the slope is 0, so a third of the prior says that the contexts are of no use.
const USELESS: f64 = -0.43;

/// Follows from standard normal numbers: one for the slope, one for the bend and one for each context.
#[derive(Default)]
pub(super) struct Guess {
    place: Range<usize>,
    weights: Vec<f64>,
    slope: f64,
    warp: Option<Warp>,
}

impl Guess {
    /// The blend is warped as the values at `points` are, so that a slope of 1 is natural.
    pub fn new(place: &Range<usize>, numbers: &[f64], warp: f64, points: &[&[f64]]) -> Self {
        let [slope, bend, ref contexts @ ..] = *numbers else { return Self::default() };
        let total: f64 = contexts.iter().map(|number| exp(2.0 * number)).sum();
        let weights = contexts.iter().map(|number| exp(2.0 * number) / total).collect();
        let rise = (slope - USELESS).max(0.0);
        let slope = (2.0 * rise).min(0.9 + 0.15 * rise);
        let guess = Self { place: place.clone(), weights, slope, warp: None };
        let blends: Vec<f64> = points.iter().map(|point| guess.blend(point)).collect();
        Self { warp: Some(Warp::new(&blends, warp + 0.5 * bend)), ..guess }
    }

    fn blend(&self, point: &[f64]) -> f64 {
        let heights = point[self.place.clone()].iter().zip(&self.weights);
        expm1(heights.map(|(height, weight)| height * weight).sum())
    }

    pub fn at(&self, point: &[f64]) -> f64 {
        self.warp.map_or(0.0, |warp| self.slope * signed_log(warp.height(self.blend(point))))
    }

    /// Leaves what it does not explain of the warped `values` at `points`.
    pub fn subtract(&self, points: &[&[f64]], values: &mut [f64]) {
        values.iter_mut().zip(points).for_each(|(value, point)| *value -= self.at(point));
    }
}

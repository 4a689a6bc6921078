//! The predictions of one draw of a model's settings.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use fearless_simd::{Level, dispatch};

use super::Evidence;
use super::fit::{Fit, factor};
use super::guess::Guess;
use super::linear::{LANES, Triangle};
use super::metric::{Metric, Pairs, Placed};
use super::prior::{Draw, Kernel, metric};
use super::warp::Warp;
use crate::Dimension;

pub(crate) struct Posterior {
    metrics: Vec<Metric>,
    placed: Vec<Vec<Placed>>,
    kernel: Kernel,
    warp: Warp,
    guess: Guess,
    factor: Triangle,
    fit: Fit,
}

/// A normal distribution on the warped scale.
#[derive(Clone, Copy)]
pub(crate) struct Belief {
    mean: f64,
    deviation: f64,
}

impl Posterior {
    pub(super) fn new(dimensions: &[Dimension], draw: &Draw, evidence: &Evidence) -> Self {
        let Evidence { exact, bounded, spent } = evidence;
        let points: Vec<&[f64]> =
            exact.iter().chain(bounded).map(|&(point, _)| point).chain(spent.clone()).collect();
        let metrics: Vec<Metric> = dimensions
            .iter()
            .zip(&draw.dimensions)
            .map(|(d, numbers)| metric(d, numbers))
            .collect();
        let placed: Vec<Vec<Placed>> =
            metrics.iter().enumerate().map(|(i, metric)| metric.place_all(&points, i)).collect();
        let kernel = Kernel::new(draw.kernel, draw);
        let values = exact.iter().map(|&(_, value)| value).collect::<Vec<f64>>();
        let warp = Warp::new(&values, draw.warp);
        let mut pairs = Pairs::zeros(points.len());
        let mut triangle = Triangle::zeros(points.len());
        dispatch!(Level::new(), _ => {
            for placed in &placed {
                pairs.add(placed, 1.0);
            }
            factor(&pairs, kernel, &mut triangle);
        });
        let guess = Guess::new(&draw.hints, &draw.guess, draw.warp, &points[..exact.len()]);
        let mut warped = warp.apply_all(&values).0;
        guess.subtract(&points, &mut warped);
        let mut fit = Fit::new(&triangle, &warped);
        // A point without a value gets the one expected of it, given the points before it.
        for (row, point) in points.iter().enumerate().skip(exact.len()) {
            let mean = fit.mean - fit.residuals[row] + guess.at(point);
            let deviation = triangle.at(row, row) * fit.variance.sqrt();
            fit.residuals[row] = match bounded.get(row - exact.len()) {
                Some(&(_, bound)) => deviation * mean_above((warp.apply(bound) - mean) / deviation),
                // It is no better than the best value, which the warp takes to zero.
                None => (-mean).max(0.0),
            };
            triangle.solve(&mut fit.residuals, row..row + 1);
        }
        Self { metrics, placed, kernel, warp, guess, factor: triangle, fit }
    }

    /// What each of `draws` predicts.
    pub fn predict_each<'a>(
        draws: impl IntoIterator<Item = &'a Self>,
        points: &[&[f64]],
        is_single: bool,
    ) -> Vec<Vec<Belief>> {
        let (draws, blocks) = (Vec::from_iter(draws), points.chunks(2 * LANES));
        let pieces = draws.iter().flat_map(|draw| blocks.clone().map(move |block| (draw, block)));
        let predict = |(draw, block): (&&Self, _)| draw.predict(block, is_single);
        let mut all = knobwise_cores::map("scoring candidates", pieces, predict).into_iter();
        draws.iter().map(|_| all.by_ref().take(blocks.len()).flatten().collect()).collect()
    }

    /// With `is_single`, beliefs are about a single value, and otherwise about the mean of many.
    pub fn predict(&self, points: &[&[f64]], is_single: bool) -> Vec<Belief> {
        let mut beliefs = Vec::with_capacity(points.len());
        let nugget = if is_single { self.kernel.nugget } else { 0.0 };
        let kernel = self.kernel;
        let mut rows = vec![[0.0; LANES]; self.factor.size];
        let mut common = vec![[0.0; LANES]; self.factor.blocks];
        let (mut effects, mut common_effects) = (rows.clone(), common.clone());
        dispatch!(Level::new(), _ => for points in points.chunks(LANES) {
            for sums in [&mut rows, &mut effects, &mut common, &mut common_effects] {
                sums.fill([0.0; LANES]);
            }
            let mut variances = [0.0; LANES];
            for (dimension, (metric, known)) in self.metrics.iter().zip(&self.placed).enumerate() {
                let placed = metric.place_lanes(points, dimension);
                for (lane, variance) in variances.iter_mut().enumerate() {
                    *variance += placed.variance(lane);
                }
                // Neighbours agree in most dimensions, whose distances are then computed once.
                if points.iter().all(|point| point[dimension] == points[0][dimension]) {
                    let first = (std::slice::from_ref(&placed), 0);
                    for (block, known) in known.iter().enumerate() {
                        known.add_pairs(first, 1.0, &mut common[block], &mut common_effects[block]);
                    }
                } else {
                    for (index, (row, effects)) in rows.iter_mut().zip(&mut effects).enumerate() {
                        placed.add_pairs((known, index), 1.0, row, effects);
                    }
                }
            }
            let shares = common.as_flattened().iter().zip(common_effects.as_flattened());
            for ((row, effects), (&distance, &effect)) in rows.iter_mut().zip(&effects).zip(shares) {
                let mut covariances = *row;
                for (cell, effects) in covariances.iter_mut().zip(effects) {
                    *cell = kernel.at(*cell + distance, effects + effect);
                }
                *row = covariances;
            }
            self.factor.solve_lanes(&mut rows);
            let (mut means, mut explained) = ([self.fit.mean; LANES], [0.0; LANES]);
            for (row, residual) in rows.iter().zip(&self.fit.residuals) {
                for lane in 0..LANES {
                    means[lane] += row[lane] * residual;
                    explained[lane] += row[lane] * row[lane];
                }
            }
            for lane in 0..points.len() {
                let prior = kernel.at(0.0, variances[lane]);
                let variance = self.fit.variance * ((prior - explained[lane]).max(1e-12) + nugget);
                let mean = means[lane] + self.guess.at(points[lane]);
                beliefs.push(Belief { mean, deviation: variance.sqrt() });
            }
        });
        beliefs
    }

    pub fn median(&self, belief: Belief) -> f64 {
        self.warp.invert(belief.mean)
    }

    /// A value on the warped scale, as the methods of [`Belief`] take it.
    pub fn warped(&self, value: f64) -> f64 {
        self.warp.apply(value)
    }

    /// How far below a warped `threshold` the value is expected to fall, in its own unit.
    pub fn shortfall(&self, Belief { mean, deviation }: Belief, threshold: f64) -> f64 {
        let score = (threshold - mean) / deviation;
        if score < -30.0 {
            return 0.0;
        }
        let kept =
            libm::exp((mean + deviation * deviation / 2.0).min(700.0)) * below(score - deviation);
        self.warp.depth() * (libm::exp(threshold) * below(score) - kept).max(0.0)
    }
}

impl Belief {
    /// Higher for a lower value, given luck of so many standard deviations.
    pub fn hope(self, deviations: f64) -> f64 {
        deviations * self.deviation - self.mean
    }

    pub fn chance_below(self, threshold: f64) -> f64 {
        below((threshold - self.mean) / self.deviation)
    }
}

fn below(score: f64) -> f64 {
    0.5 * libm::erfc(-score * FRAC_1_SQRT_2)
}

fn density(score: f64) -> f64 {
    libm::exp(-0.5 * score * score) / TAU.sqrt()
}

/// The mean of a standard normal number that is known to exceed `score`.
fn mean_above(score: f64) -> f64 {
    if score > 30.0 { score } else { density(score) / below(-score) }
}

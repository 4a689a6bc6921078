//! Tables that a model cannot tell from the true one.
//!
//! A model may draw such tables itself. Doubt that only its intervals show is added here. It errs
//! alike on rows that are alike, so part of an error is a random function of a few features. The
//! rest differs from row to row, as noise does.

use knobwise_numeric::{Feature, Features, Random};

use crate::target::{ascending, midranks};

/// The part of an error's variance that rows share.
const SHARED: f64 = 0.7;
/// That part is a sum of so many products, each of up to so many cuts of features.
const TERMS: usize = 24;
const MOST_CUTS: usize = 3;

/// A predicted value, and the values one standard deviation below and above it.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub low: f64,
    pub predicted: f64,
    pub high: f64,
}

impl Estimate {
    /// `value`, moved by so many standard deviations. A positive one stays positive.
    fn moved(&self, value: f64, deviations: f64) -> f64 {
        let bound = if deviations < 0.0 { self.low } else { self.high };
        if self.low > 0.0 {
            value * libm::pow(bound / self.predicted, deviations.abs())
        } else {
            value + (bound - self.predicted) * deviations.abs()
        }
    }

    fn is_exact(&self) -> bool {
        self.high - self.low <= 1e-6 * self.predicted.abs() && self.low > 0.0
            || self.low == self.high
    }
}

/// What a model holds of a table's target.
#[derive(Clone, Copy)]
pub struct Belief<'a> {
    /// Its own plausible targets, or else its prediction.
    pub targets: &'a [Vec<f64>],
    /// The doubt that those leave out.
    pub estimates: &'a [Estimate],
    /// The values that it was learnt from.
    pub measured: &'a [f64],
}

pub(crate) struct Plausible<'a> {
    features: &'a Features,
    belief: Belief<'a>,
    /// Running sums of how often each feature is in a term. One that matters more is in more.
    odds: Vec<f64>,
}

impl<'a> Plausible<'a> {
    pub fn new(features: &'a Features, belief: Belief<'a>) -> Self {
        let predicted: Vec<f64> = belief.estimates.iter().map(|it| it.predicted).collect();
        let ranks = midranks(&predicted, &ascending(&predicted));
        let odds = features.columns().iter().scan(0.0, |sum, feature| {
            *sum += spread_between_levels(feature, &ranks).sqrt();
            Some(*sum)
        });
        Self { features, belief, odds: odds.collect() }
    }

    /// The target of a table. Its added errors have `size` times the standard deviation of the estimates.
    pub fn draw(&self, table: usize, size: f64) -> Vec<f64> {
        let Belief { targets, estimates, .. } = self.belief;
        let values = targets[table % targets.len()].clone();
        if estimates.iter().all(Estimate::is_exact) {
            return values;
        }
        let random = &mut Random::new(table as u64, "plausible table");
        let mut errors = vec![0.0; estimates.len()];
        for _ in 0..TERMS {
            let mut term = vec![random.normal() * (SHARED / TERMS as f64).sqrt(); errors.len()];
            for _ in 0..=random.below(MOST_CUTS) {
                let Feature { levels, codes, .. } = self.pick(random);
                let cut = random.below(levels.len().max(2) - 1) as u32;
                for (value, &code) in term.iter_mut().zip(codes) {
                    *value = if code <= cut { *value } else { -*value };
                }
            }
            errors.iter_mut().zip(term).for_each(|(error, part)| *error += part);
        }
        let own = (1.0 - SHARED).sqrt();
        let moved = |((estimate, value), error): ((&Estimate, f64), f64)| {
            estimate.moved(value, size * (error + own * random.normal()))
        };
        estimates.iter().zip(values).zip(errors).map(moved).collect()
    }

    fn pick(&self, random: &mut Random) -> &Feature {
        let drawn = random.unit() * self.odds.last().unwrap_or(&0.0);
        &self.features.columns()[self.odds.partition_point(|&sum| sum < drawn)]
    }
}

/// The standard deviation of the means of `ranks` at the levels of `feature`.
fn spread_between_levels(feature: &Feature, ranks: &[f64]) -> f64 {
    let (mut sums, middle) = (vec![0.0; feature.levels.len()], ranks.len() as f64 / 2.0);
    feature.codes.iter().zip(ranks).for_each(|(&code, rank)| sums[code as usize] += rank - middle);
    let squares =
        sums.iter().zip(feature.counts()).map(|(sum, count)| sum * sum / f64::from(count.max(1)));
    (squares.sum::<f64>() / ranks.len() as f64).sqrt()
}

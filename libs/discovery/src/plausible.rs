//! Tables that a model cannot tell from the true one.
//!
//! A model errs alike on rows that are alike, so part of an error is a random function of a few
//! features. The rest differs from row to row, as noise does.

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
    /// The value that lies so many standard deviations away. A positive one stays positive.
    fn at(&self, deviations: f64) -> f64 {
        let bound = if deviations < 0.0 { self.low } else { self.high };
        if self.low > 0.0 {
            self.predicted * libm::pow(bound / self.predicted, deviations.abs())
        } else {
            self.predicted + (bound - self.predicted) * deviations.abs()
        }
    }
}

pub(crate) struct Plausible<'a> {
    features: &'a Features,
    estimates: &'a [Estimate],
    /// Running sums of how often each feature is in a term. One that matters more is in more.
    odds: Vec<f64>,
}

impl<'a> Plausible<'a> {
    pub fn new(features: &'a Features, estimates: &'a [Estimate]) -> Self {
        let predicted: Vec<f64> = estimates.iter().map(|it| it.predicted).collect();
        let ranks = midranks(&predicted, &ascending(&predicted));
        let odds = features.columns().iter().scan(0.0, |sum, feature| {
            *sum += spread_between_levels(feature, &ranks).sqrt();
            Some(*sum)
        });
        Self { features, estimates, odds: odds.collect() }
    }

    /// A target whose errors have `size` times the standard deviation that the model expects.
    pub fn draw(&self, size: f64, random: &mut Random) -> Vec<f64> {
        let mut errors = vec![0.0; self.estimates.len()];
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
        let value = |(estimate, error): (&Estimate, f64)| {
            estimate.at(size * (error + own * random.normal()))
        };
        self.estimates.iter().zip(errors).map(value).collect()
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

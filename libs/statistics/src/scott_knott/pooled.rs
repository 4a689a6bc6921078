//! The test of treatments that are equally large and show little sign of unequal spreads.
//!
//! The F-test has the most power there, but few observations can hide a wide treatment, whose mean
//! then strays. So the variance leans towards the treatments whose means stray, and the more so the
//! less alike the spreads look.

use crate::distributions::{chi_squared_tail, f_tail};
use crate::summary::{squares, sum};
use crate::{Observations, mean};

/// Spreads are pooled only while Bartlett's p-value exceeds this.
const ALIKE_ABOVE: f64 = 0.01;
/// Among so few treatments, a wide one has too large a share of the variance for leaning to help,
/// and not to pool costs little power. They need a far higher p-value.
const FEW: usize = 3;
const FEW_ALIKE_ABOVE: f64 = 0.25;

/// The least lean, and what it gains for each unit of evidence against equal spreads. Simulated
/// trials chose them: more costs power where spreads are equal, and less finds too much where not.
const LEAST_LEAN: f64 = 0.25;
const LEAN_GAIN: f64 = 0.6;

#[derive(Clone, Copy)]
pub(super) struct Pooled {
    variance: f64,
    treatments: f64,
    /// From 0 for the pooled variance to 1 for that of the straying treatments.
    lean: f64,
}

impl Pooled {
    /// `None` unless the treatments may share a variance.
    pub fn new(sets: &[&Observations]) -> Option<Self> {
        let each: Vec<f64> = sets.iter().map(|set| squares(set.values())).collect();
        let is_balanced = sets.iter().all(|set| set.count() == sets[0].count());
        if sets.len() < 2 || !is_balanced || each.contains(&0.0) {
            return None;
        }
        let (treatments, freedom) = (sets.len() as f64, (sets[0].count() - 1) as f64);
        let pooled = sum(each.iter().copied()) / treatments;
        let statistic = -freedom * sum(each.iter().map(|own| libm::log(own / pooled)));
        let corrected = statistic / (1.0 + (treatments + 1.0) / (3.0 * treatments * freedom));
        let bartlett = chi_squared_tail(corrected.clamp(0.0, f64::MAX), treatments - 1.0);
        let least = if sets.len() <= FEW { FEW_ALIKE_ABOVE } else { ALIKE_ABOVE };
        (bartlett > least).then(|| Self {
            variance: pooled / freedom,
            treatments,
            lean: (LEAST_LEAN - LEAN_GAIN * libm::log(bartlett) / freedom).min(1.0),
        })
    }

    /// Of the hypothesis that some of the pooled treatments, `sets`, have equal `means`.
    pub fn p_value(self, sets: &[&Observations], means: &[f64]) -> f64 {
        let Self { variance, treatments, lean } = self;
        let (count, centre, between) = (sets[0].count() as f64, mean(means), squares(means));
        if between == 0.0 {
            return 1.0;
        }
        let shares = || means.iter().map(|own| (own - centre).powi(2) / between);
        let straying = sum(shares().zip(sets).map(|(share, set)| share * squares(set.values())));
        let variance = (1.0 - lean) * variance + lean * straying / (count - 1.0);
        // Satterthwaite's degrees of freedom, from the squared weights of the treatments' variances.
        let weights = (1.0 - lean * lean) / treatments
            + lean * lean * sum(shares().map(|share| share * share));
        let freedom = (means.len() - 1) as f64;
        f_tail((between * count / freedom / variance).min(1e100), freedom, (count - 1.0) / weights)
    }
}

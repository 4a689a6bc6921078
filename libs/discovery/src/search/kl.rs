//! The `kl` quality: how much better a subgroup's own histogram predicts its rows.
//!
//! The gain is the rows' marginal log likelihood under a Dirichlet(½) prior, less their log
//! likelihood under what is known, less the cost of naming the conditions. Per row, it is the
//! Kullback-Leibler divergence less what chance would give, so noise scores below zero.
//!
//! The gain per row is weighted by the subgroup's share of the rows to the power (1 + γ) / 2: the
//! geometric mean of `wkl` and of the whole gain. By `wkl` alone, a subgroup would be split until
//! it fits one bin, and such splinters tie with each other and change from sample to sample.

use super::index::Rows;
use super::quality::{Memo, Scorer, Strata, log_rules, members};
use super::round::Candidate;
use super::tally::{BINS, Layer, Tally};
use crate::target::{bins_for, equal_frequency_bins};

/// Log likelihoods are tallied in multiples of this.
const UNIT: f64 = 1.0 / (1 << 24) as f64;
const PRIOR: f64 = 0.5;
/// Nats that a rule is let off. Many of the rules on offer select much the same rows, so their
/// number overstates the chances of a fluke.
const ALLOWANCE: f64 = 1.0;
/// A gain that noise does not reach, even where few rules are on offer and names cost little.
const CLEAR_GAIN: f64 = 4.0;

#[derive(Clone)]
pub struct Kl {
    strata: Strata,
    /// For each model, the negative log probability of each bin.
    surprises: Vec<[f64; BINS]>,
    layers: Vec<Layer>,
    /// The bins that have rows.
    used_bins: f64,
    /// The cost of naming a rule, by its number of conditions.
    rule_cost: Memo,
    exponent: f64,
    per_bin: Memo,
    per_size: Memo,
    /// A size's share of the rows to the power `exponent`, over the size.
    size_weight: Memo,
}

impl Kl {
    /// `midranks` are those of the sorted target; `conditions` is the number on offer.
    pub fn new(midranks: &[f64], conditions: usize, gamma: f64, naming_weight: f64) -> Self {
        let rows = midranks.len();
        let strata = Strata::new(equal_frequency_bins(midranks, bins_for(rows)));
        let exponent = (1.0 + gamma) / 2.0;
        let counts = strata.histogram(0..rows);
        let used_bins = counts.iter().filter(|&&count| count > 0).count() as f64;
        let rising = |from: f64| move |by: f64| libm::lgamma(from + by) - libm::lgamma(from);
        let mut kl = Self {
            strata,
            surprises: vec![
                counts.map(|count: u32| libm::log(rows as f64 / f64::from(count.max(1)))),
            ],
            layers: Vec::new(),
            used_bins,
            rule_cost: Memo::new(conditions, move |length| {
                naming_weight * (log_rules(conditions, length) - ALLOWANCE).max(0.0)
            }),
            exponent,
            per_bin: Memo::new(rows, rising(PRIOR)),
            per_size: Memo::new(rows, rising(PRIOR * used_bins)),
            size_weight: Memo::new(rows, move |size| {
                libm::pow(size / rows as f64, exponent) / size
            }),
        };
        kl.lay_out();
        kl
    }

    fn lay_out(&mut self) {
        let weight = |model: usize, bin: usize| (self.surprises[model][bin] / UNIT) as i64;
        self.layers = self.strata.layers(self.surprises.len(), weight);
    }
}

impl Scorer for Kl {
    fn layers(&self) -> &[Layer] {
        &self.layers
    }

    fn score(&self, tally: &Tally, conditions: usize) -> f64 {
        let by_bins: f64 = tally.bins.iter().map(|&count| self.per_bin.at(count)).sum();
        let own = by_bins - self.per_size.at(tally.size);
        let gain = own + tally.sum as f64 * UNIT - self.rule_cost.at(conditions as u32);
        gain * self.size_weight.at(tally.size)
    }

    /// Of `m` rows, bin `b` holds at most the tally's `n_b`, and each of them gains at most
    /// `ln(min(n_b, m) / m)` plus the bin's highest surprise.
    fn bound(&self, tally: &Tally, least: u32) -> f64 {
        let rows = self.strata.bins.len() as f64;
        let mut bound = 0.0_f64;
        for (bin, &count) in tally.bins.iter().enumerate().filter(|&(_, &count)| count > 0) {
            let surprise = self.surprises.iter().fold(0.0, |most, model| model[bin].max(most));
            let count = f64::from(count);
            // Past `count`, the weighted gain peaks where the gain per row has fallen to 1 / exponent.
            let peak = count * libm::exp((surprise - 1.0 / self.exponent).max(0.0));
            let size = peak.clamp(least.into(), tally.size.into());
            let gain = surprise + libm::log(count / size);
            bound = bound.max(gain * libm::pow(size / rows, self.exponent));
        }
        bound
    }

    fn learn(&mut self, rows: &Rows) {
        let counts = self.strata.histogram(members(rows));
        let total = f64::from(counts.iter().sum::<u32>()) + PRIOR * self.used_bins;
        self.strata.assign(rows, self.surprises.len());
        self.surprises.push(counts.map(|count| libm::log(total / (f64::from(count) + PRIOR))));
        self.lay_out();
    }

    fn strata(&self) -> &Strata {
        &self.strata
    }

    /// Once one subgroup is known to be real, a positive gain is enough.
    fn is_clear(&self, rule: &Candidate) -> bool {
        self.surprises.len() > 1 || rule.score > CLEAR_GAIN * self.size_weight.at(rule.size)
    }

    fn without_effects(&self) -> Box<dyn Scorer> {
        Box::new(self.clone())
    }
}

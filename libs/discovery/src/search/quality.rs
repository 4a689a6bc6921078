//! What every quality has in common.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::index::Rows;
use super::round::Candidate;
use super::tally::{BINS, Layer, Tally};

/// A quality on one table. It scores rows against what is known of them: at first the whole
/// table's target, later that of the last subgroup that was learnt and covers them.
pub trait Scorer: Sync {
    /// The layers that tallies are taken over.
    fn layers(&self) -> &[Layer];

    /// Positive if a rule with this tally and number of conditions is worth reporting.
    fn score(&self, tally: &Tally, conditions: usize) -> f64;

    /// At least the score of any `least` or more of the tally's rows, if that is positive.
    fn bound(&self, tally: &Tally, least: u32) -> f64;

    /// Makes a subgroup known.
    fn learn(&mut self, rows: &Rows);

    fn strata(&self) -> &Strata;

    /// Whether a rule is so far beyond chance that shuffling the target would waste time.
    fn is_clear(&self, rule: &Candidate) -> bool;

    /// The scorer for targets that are shuffled within each model's rows.
    fn without_effects(&self) -> Box<dyn Scorer>;
}

/// The logarithm of about how many rules have `length` of the `conditions` on offer.
pub fn log_rules(conditions: usize, length: f64) -> f64 {
    length * libm::log(conditions as f64) - libm::lgamma(length + 1.0)
}

/// The rows by bin of the target and by the model that explains them: 0 for the whole table,
/// then one per subgroup.
#[derive(Clone)]
pub struct Strata {
    /// Ascending, as the rows are in the order of their target.
    pub bins: Vec<u32>,
    pub models: Vec<u32>,
}

impl Strata {
    pub fn new(bins: Vec<u32>) -> Self {
        Self { models: vec![0; bins.len()], bins }
    }

    /// How many of `rows` lie in each bin.
    pub fn histogram(&self, rows: impl Iterator<Item = usize>) -> [u32; BINS] {
        let mut counts = [0; BINS];
        rows.for_each(|row| counts[self.bins[row] as usize] += 1);
        counts
    }

    pub fn assign(&mut self, rows: &Rows, model: usize) {
        members(rows).for_each(|row| self.models[row] = model as u32);
    }

    /// A layer for each stratum that has rows, weighted by its model and bin.
    pub fn layers(&self, models: usize, weight: impl Fn(usize, usize) -> i64) -> Vec<Layer> {
        let layer = |at| Layer::new(Some(at % BINS), weight(at / BINS, at % BINS));
        let mut layers: Vec<_> = (0..models * BINS).map(layer).collect();
        for (row, (&bin, &model)) in self.bins.iter().zip(&self.models).enumerate() {
            layers[model as usize * BINS + bin as usize].push(row);
        }
        layers.retain(|layer| !layer.words.is_empty());
        layers
    }
}

pub fn members(rows: &Rows) -> impl Iterator<Item = usize> {
    rows.iter().enumerate().flat_map(|(place, &word)| {
        let rest = |&word: &u64| Some(word & (word - 1)).filter(|&rest| rest != 0);
        let words = std::iter::successors(Some(word).filter(|&word| word != 0), rest);
        words.map(move |word| place * 64 + word.trailing_zeros() as usize)
    })
}

/// A function of a count, computed once for each count that is asked for.
#[derive(Clone)]
pub struct Memo {
    /// The bits of each value, or those of NaN.
    values: Arc<[AtomicU64]>,
    function: Arc<dyn Fn(f64) -> f64 + Send + Sync>,
}

impl Memo {
    pub fn new(most: usize, function: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        let values = (0..=most).map(|_| f64::NAN.to_bits().into()).collect();
        Self { values, function: Arc::new(function) }
    }

    #[inline]
    pub fn at(&self, count: u32) -> f64 {
        let slot = &self.values[count as usize];
        let mut value = f64::from_bits(slot.load(Relaxed));
        if value.is_nan() {
            value = (self.function)(count.into());
            slot.store(value.to_bits(), Relaxed);
        }
        value
    }
}

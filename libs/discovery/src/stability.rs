//! How often a subgroup is found again when the rows are drawn anew.

use fixedbitset::FixedBitSet;
use knobwise_numeric::{Features, Random};

use crate::{Assignment, Discoverer, discover, pair_up};

/// A subgroup is found again if a rule selects its rows with at least this F1.
pub(crate) const FOUND_AGAIN: f64 = 0.9;

/// For each subgroup, the share of `resamples` bootstrap draws in which `method` finds it
/// again. Rules are compared on the original rows.
pub fn stability(
    method: &dyn Discoverer,
    features: &Features,
    target: &[f64],
    subgroups: &[FixedBitSet],
    resamples: usize,
    seed: u64,
) -> Vec<f64> {
    let found_again = |resample: usize| {
        let mut random = Random::new(seed, &format!("stability {resample}"));
        let rows: Vec<u32> = target.iter().map(|_| random.below(target.len()) as u32).collect();
        let drawn: Vec<f64> = rows.iter().map(|&row| target[row as usize]).collect();
        let rules = discover(method, &features.take(&rows), &drawn).rules;
        let found: Vec<_> = rules.iter().filter_map(|rule| rule.select(features).ok()).collect();
        pair_up(&found, subgroups, Assignment::Optimal)
    };
    let draws = (0..resamples).filter(|_| !subgroups.is_empty());
    let mut hits = vec![0; subgroups.len()];
    for pair in knobwise_cores::map("resampling", draws, found_again).concat() {
        hits[pair.reference] += usize::from(pair.agreement.f1 >= FOUND_AGAIN);
    }
    hits.iter().map(|&hits| hits as f64 / resamples.max(1) as f64).collect()
}

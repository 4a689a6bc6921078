//! Whether a rule's rows differ from their table by more than chance, however the rule was chosen.
//!
//! A rule that was chosen by looking at the target cannot be tested as if it were the only one. The
//! level is therefore shared out among all rules that could have been written.

use fixedbitset::FixedBitSet;
use knobwise_numeric::Features;
use libm::{lgamma, log};

use crate::Rule;
use crate::target::{ascending, bins_for, equal_frequency_bins, midranks};

/// The most that all rules together may pass with on pure noise.
const LEVEL: f64 = 0.05;
/// Half of a rule's level goes to its ranks, and half to its histogram.
const TESTS: f64 = 2.0;
const PRIOR: f64 = 0.5;

/// For each rule, whether it exceeds chance on these measured rows.
///
/// # Panics
/// If a rule names a feature that the table lacks.
pub fn beyond_chance(rules: &[Rule], features: &Features, target: &[f64]) -> Vec<bool> {
    let ranks = midranks(target, &ascending(target));
    let bins = equal_frequency_bins(&ranks, bins_for(ranks.len()));
    let exceeds = |rule: &Rule| {
        let members = rule.select(features).expect("the rule speaks of these features");
        if members.is_clear() || members.is_full() {
            return false;
        }
        let counts = counts_by_bin(&bins, &members);
        // The normal tail overstates the evidence among many ties, which the likelihood ratio caps.
        let shift = rank_shift(&ranks, &members).min(likelihood_ratio(&counts));
        shift.max(bayes_factor(&counts)) > log(TESTS / LEVEL) + naming_cost(rule, features)
    };
    rules.iter().map(exceeds).collect()
}

/// Whether fewer than `percent` of 99 shuffles of the target do as well as the target itself.
/// Pure noise passes in at most that percentage of tables.
pub(crate) fn beats_shuffles(percent: usize, mut does_as_well: impl FnMut() -> bool) -> bool {
    (0..99).filter(|_| does_as_well()).take(percent).count() < percent
}

/// The negative logarithm of a rule's share of the level. Rules of `c` conditions share
/// 1 / (c (c + 1)) of it, equally among the sets of features and then among their intervals.
fn naming_cost(rule: &Rule, features: &Features) -> f64 {
    let (columns, conditions) = (features.columns(), rule.conditions().len() as f64);
    let intervals = columns.iter().filter(|column| rule.constrains(&column.name)).map(|column| {
        let levels = column.counts().iter().filter(|&&count| count > 0).count() as f64;
        log((levels * (levels + 1.0) / 2.0 - 1.0).max(1.0))
    });
    log(conditions * (conditions + 1.0))
        + log_choose(columns.len() as f64, conditions)
        + intervals.sum::<f64>()
}

fn log_choose(all: f64, some: f64) -> f64 {
    lgamma(all + 1.0) - lgamma(some + 1.0) - lgamma(all - some + 1.0)
}

/// For each bin that has rows: the members among them, and their number.
fn counts_by_bin(bins: &[u32], members: &FixedBitSet) -> Vec<(f64, f64)> {
    let mut counts = vec![(0.0, 0.0); bins_for(bins.len())];
    bins.iter().for_each(|&bin| counts[bin as usize].1 += 1.0);
    members.ones().for_each(|row| counts[bins[row] as usize].0 += 1.0);
    counts.retain(|&(_, all)| all > 0.0);
    counts
}

fn totals(counts: &[(f64, f64)]) -> (f64, f64) {
    counts.iter().fold((0.0, 0.0), |(size, rows), (inside, all)| (size + inside, rows + all))
}

/// Half the square of the Mann-Whitney z-score.
fn rank_shift(ranks: &[f64], members: &FixedBitSet) -> f64 {
    let (size, rows) = (members.count_ones(..) as f64, ranks.len() as f64);
    let shift: f64 = members.ones().map(|row| ranks[row] - rows / 2.0).sum();
    let squares: f64 = ranks.iter().map(|rank| (rank - rows / 2.0) * (rank - rows / 2.0)).sum();
    let variance = squares * size * (rows - size) / (rows * (rows - 1.0));
    if variance > 0.0 { shift * shift / variance / 2.0 } else { 0.0 }
}

/// Half the G statistic of membership against the bins.
fn likelihood_ratio(counts: &[(f64, f64)]) -> f64 {
    let term = |part: f64, all: f64| if part > 0.0 { part * log(part / all) } else { 0.0 };
    let likelihood = |(inside, all): (f64, f64)| term(inside, all) + term(all - inside, all);
    counts.iter().copied().map(likelihood).sum::<f64>() - likelihood(totals(counts))
}

/// The log probability of the members' histogram under a Dirichlet prior, less that of drawing it
/// from the table. By Markov's inequality, chance reaches `x` at most once in `e^x` times.
fn bayes_factor(counts: &[(f64, f64)]) -> f64 {
    let (size, rows) = totals(counts);
    let ratio = |prior: f64, inside: f64, all: f64| {
        lgamma(prior + inside) - lgamma(prior) - lgamma(inside + 1.0) - log_choose(all, inside)
    };
    counts.iter().map(|&(inside, all)| ratio(PRIOR, inside, all)).sum::<f64>()
        - ratio(PRIOR * counts.len() as f64, size, rows)
}

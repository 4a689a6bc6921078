//! Cuts between treatments that each have a spread of their own.

use crate::distributions::{chi_squared_tail, normal_quantile, t_tails};
use crate::summary::sum;
use crate::{Observations, ROUNDING};

const REWEIGHTINGS: usize = 6;

/// What a treatment's observations say about its mean.
#[derive(Clone, Copy)]
struct Estimate {
    mean: f64,
    /// One over the variance of the mean.
    weight: f64,
    freedom: f64,
}

/// The size of the lower part of the sorted `sets`, if their means differ at level `alpha`.
/// `all` are the treatments that they are a part of.
pub(super) fn significant_cut(
    sets: &[&Observations],
    all: &[&Observations],
    alpha: f64,
) -> Option<usize> {
    let estimates = estimates(sets, all)?;
    if p_value(&estimates) >= alpha {
        return None;
    }
    // Each side has its own sums, as the difference of two would lose the lighter one.
    let cuts = 1..estimates.len();
    let (lower, upper) = (running(estimates.iter()), running(estimates.iter().rev()));
    let between = |cut: usize| {
        let (lower, upper) = (lower[cut - 1], upper[estimates.len() - cut - 1]);
        (upper.1 - lower.1).abs() / (1.0 / lower.0 + 1.0 / upper.0).sqrt()
    };
    cuts.filter(|&cut| estimates[cut - 1].mean < estimates[cut].mean)
        .max_by(|&left, &right| between(left).total_cmp(&between(right)))
}

/// The weight and the weighted mean of the first one, the first two, and so on.
fn running<'a>(estimates: impl Iterator<Item = &'a Estimate>) -> Vec<(f64, f64)> {
    let add = |(weight, mean): &mut (f64, f64), each: &Estimate| {
        *weight += each.weight;
        *mean += each.weight / *weight * (each.mean - *mean);
        Some((*weight, *mean))
    };
    estimates.scan((0.0, 0.0), add).collect()
}

/// Welch's t-test for two means. For more, each one's t from a common mean becomes a normal score,
/// as in Alexander and Govern's test. That mean is the one with the least sum of squared scores:
/// theirs follows a small treatment whose spread is low by chance, and so rejects too often.
fn p_value(estimates: &[Estimate]) -> f64 {
    if let [first, second] = estimates {
        let variance = 1.0 / first.weight + 1.0 / second.weight;
        let part = |each: &Estimate| (each.weight * variance).powi(-2) / each.freedom;
        let freedom = 1.0 / (part(first) + part(second));
        return t_tails((second.mean - first.mean) / variance.sqrt(), freedom);
    }
    let mut weights: Vec<f64> = estimates.iter().map(|each| each.weight).collect();
    let mut least = f64::INFINITY;
    for _ in 0..REWEIGHTINGS {
        let total = sum(weights.iter().copied());
        let centre = sum(estimates.iter().zip(&weights).map(|(each, w)| w / total * each.mean));
        let mut statistic = 0.0;
        for (each, weight) in estimates.iter().zip(&mut weights) {
            let t = (each.mean - centre) * each.weight.sqrt();
            let z = normal_quantile(t_tails(t, each.freedom).max(f64::MIN_POSITIVE) / 2.0);
            statistic += z * z;
            // The slope of z² in t², nearly.
            *weight = each.weight * each.freedom / (each.freedom + t * t);
        }
        least = least.min(statistic);
    }
    chi_squared_tail(least, (estimates.len() - 1) as f64)
}

/// `None` if no treatment is repeated, so that nothing is known of the noise.
fn estimates(sets: &[&Observations], all: &[&Observations]) -> Option<Vec<Estimate>> {
    let largest = sets.iter().fold(0.0_f64, |most, each| most.max(-each.min()).max(each.max()));
    let least = (ROUNDING * largest).powi(2).max(1e-280);
    let step = std::cell::LazyCell::new(|| smallest_step(sets, ROUNDING * largest));
    // Equal values, such as counts, may be so by chance: the next could be one step away.
    let spread = |observations: &&Observations| {
        let variance = match observations.deviation()?.powi(2) {
            variance if variance > least => variance,
            _ => (*step * *step / observations.count() as f64).max(least),
        };
        Some((variance, (observations.count() - 1) as f64))
    };
    let widest = |sets: &[&Observations]| {
        sets.iter().filter_map(spread).max_by(|left, right| left.0.total_cmp(&right.0))
    };
    // A single observation is taken to be as noisy as the noisiest treatment beside it.
    let borrowed = std::cell::LazyCell::new(|| widest(sets).or_else(|| widest(all)));
    let estimate = |observations: &&Observations| {
        let (variance, freedom) = spread(observations).or_else(|| *borrowed)?;
        Some(Estimate {
            mean: observations.mean(),
            weight: observations.count() as f64 / variance,
            freedom,
        })
    };
    sets.iter().map(estimate).collect()
}

/// The least difference above `rounding` between two neighbouring values.
fn smallest_step(sets: &[&Observations], rounding: f64) -> f64 {
    let mut values: Vec<f64> = sets.iter().flat_map(|each| each.values()).copied().collect();
    values.sort_unstable_by(f64::total_cmp);
    let steps = values.windows(2).map(|pair| pair[1] - pair[0]);
    steps.filter(|step| *step > rounding).reduce(f64::min).unwrap_or(rounding)
}

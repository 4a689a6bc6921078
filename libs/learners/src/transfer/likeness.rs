//! Which related contexts a target follows, and whether it follows any.
//!
//! Each hypothesis says that the target is a constant, plus a slope times one context or the mean of
//! all, plus noise. Their evidence has a closed form once the size of the noise is given.

use crate::auto::weighted_sum;
use crate::columns::{deviation, mean};

/// The sizes of the noise that are summed over, each this factor below the one before.
const NOISE_SIZES: i32 = 48;
const NOISE_FACTOR: f64 = 0.8;

pub(super) struct Likeness {
    /// Per context, the posterior mean of its slope.
    pub slopes: Vec<f64>,
    /// Per context, the logarithm of the evidence for it alone.
    pub evidence: Vec<f64>,
    /// The logarithm of the factor by which the rows favour some relation over none.
    pub log_odds: f64,
}

/// A normal prior of the slope, and its own probability.
struct Belief {
    chance: f64,
    mean: f64,
    deviation: f64,
}

fn log_sum(logs: impl Iterator<Item = f64> + Clone) -> f64 {
    let most = logs.clone().fold(f64::NEG_INFINITY, f64::max);
    most + libm::log(logs.map(|log| libm::exp(log - most)).sum())
}

fn centred(values: &[f64]) -> Vec<f64> {
    let centre = mean(values);
    values.iter().map(|value| value - centre).collect()
}

/// The logarithm of the evidence, and the mean slope. The values are centred, and `target` varies.
fn weigh(target: &[f64], guide: &[f64], beliefs: &[Belief]) -> (f64, f64) {
    let dot = |left: &[f64], right: &[f64]| left.iter().zip(right).map(|(a, b)| a * b).sum::<f64>();
    let (squares, largest) = (dot(guide, guide), 4.0 * deviation(target));
    let mut cases = Vec::new();
    for belief in beliefs {
        let rest: Vec<f64> = target.iter().zip(guide).map(|(y, x)| y - belief.mean * x).collect();
        let (misfit, pull) = (dot(&rest, &rest), dot(&rest, guide));
        let doubt = belief.deviation * belief.deviation;
        for step in 0..NOISE_SIZES {
            let noise = largest * libm::pow(NOISE_FACTOR, step.into());
            let (variance, total) = (noise * noise, noise * noise + doubt * squares);
            let shift = doubt * pull / total;
            let log = libm::log(belief.chance)
                - (target.len() - 1) as f64 * libm::log(noise)
                - (libm::log(total / variance) + (misfit - shift * pull).max(0.0) / variance) / 2.0;
            cases.push((log, belief.mean + shift));
        }
    }
    let total = log_sum(cases.iter().map(|case| case.0));
    (total, cases.iter().map(|(log, slope)| libm::exp(log - total) * slope).sum())
}

impl Likeness {
    /// `values` are per context and training row, and `spreads` their deviations in the space.
    /// With `is_relative`, they and the target are logarithms, so that a slope of 1 is natural.
    pub fn new(target: &[f64], values: &[Vec<f64>], spreads: &[f64], is_relative: bool) -> Self {
        let (count, target) = (values.len(), centred(target));
        let spread = deviation(&target);
        if spread < 1e-100 {
            let slopes = vec![f64::from(is_relative && target.len() == 1) / count as f64; count];
            return Self { slopes, evidence: vec![0.0; count], log_odds: 0.0 };
        }
        let weigh_one = |guide: &[f64], in_space: f64| {
            let guide = centred(guide);
            let ratio = spread / deviation(&guide).max(in_space / 2.0).max(1e-50);
            let natural = if is_relative { 1.0 } else { ratio };
            let beliefs = [
                Belief { chance: 0.5, mean: natural, deviation: 0.03 * natural },
                Belief { chance: 0.3, mean: natural, deviation: 0.3 * natural },
                Belief { chance: 0.2, mean: 0.3 * ratio, deviation: 0.7 * ratio },
            ];
            weigh(&target, &guide, &beliefs)
        };
        let each: Vec<_> =
            values.iter().zip(spreads).map(|(one, &spread)| weigh_one(one, spread)).collect();
        let all = weigh_one(&weighted_sum(&vec![1.0 / count as f64; count], values), mean(spreads));
        let none =
            weigh(&target, &values[0], &[Belief { chance: 1.0, mean: 0.0, deviation: 0.0 }]).0;

        // The mean of all is as likely as the single contexts together.
        let share = libm::log(count as f64);
        let total = log_sum(each.iter().map(|one| one.0 - share).chain([all.0]));
        let slope = |one: &(f64, f64)| {
            libm::exp(one.0 - share - total) * one.1 + libm::exp(all.0 - share - total) * all.1
        };
        Self {
            slopes: each.iter().map(slope).collect(),
            evidence: each.iter().map(|one| one.0).collect(),
            log_odds: total - libm::log(2.0) - none,
        }
    }
}

//! Scott and Knott's grouping of treatment means.
//!
//! The means are sorted and cut where the two parts differ most; if the cut is worth making,
//! both parts are cut again.

mod pooled;
mod spread;

use std::f64::consts::PI;

use self::pooled::Pooled;
use crate::distributions::chi_squared_tail;
use crate::summary::{squares, sum};
use crate::{Observations, ROUNDING, cohens_d, mean};

/// What makes a cut worth making.
#[derive(Clone, Copy, Debug)]
pub enum Split {
    /// The means differ at level `alpha`, each weighed by its own precision. A part whose
    /// treatments are alike in size and spread gets a pooled test, which has more power there.
    Welch { alpha: f64 },
    /// The likelihood-ratio test rejects at level `alpha`, as in the R package ScottKnott.
    Significant { alpha: f64 },
    /// Cohen's d between the outermost treatments is at least `effect`, as in ScottKnottESD 2.
    NotNegligible { effect: f64 },
    /// The means differ at all.
    Different,
}

/// Each treatment's group, from 1 for the lowest means.
pub fn scott_knott(treatments: &[Observations], split: Split) -> Vec<usize> {
    let mut sorted: Vec<(f64, usize)> =
        treatments.iter().map(Observations::mean).zip(0..).collect();
    sorted.sort_by(|left, right| left.0.total_cmp(&right.0));
    let (means, order): (Vec<f64>, Vec<usize>) = sorted.into_iter().unzip();
    let sets: Vec<&Observations> = order.iter().map(|&index| &treatments[index]).collect();
    let residual = Residual {
        squares: sum(sets.iter().map(|observations| squares(observations.values()))),
        freedom: sets.iter().map(|observations| observations.count() - 1).sum::<usize>() as f64,
    };

    let mut groups = vec![0; treatments.len()];
    let mut group = 0;
    let mut pending = vec![(0..treatments.len(), None)];
    while let Some((part, mut common)) = pending.pop() {
        let (means, own) = (&means[part.clone()], &sets[part.clone()]);
        let cut = best_cut(means).and_then(|(cut, between)| match split {
            Split::Welch { alpha } => {
                common = common.or_else(|| Pooled::new(own));
                match common {
                    Some(common) => (common.p_value(own, means) < alpha).then_some(cut),
                    None => spread::significant_cut(own, &sets, alpha),
                }
            }
            Split::Significant { alpha } => {
                (p_value(means, own, between, residual) < alpha).then_some(cut)
            }
            Split::NotNegligible { effect } => {
                cohens_d(own[own.len() - 1], own[0]).is_none_or(|d| d >= effect).then_some(cut)
            }
            Split::Different => Some(cut),
        });
        if let Some(cut) = cut {
            let parts = [part.start + cut..part.end, part.start..part.start + cut];
            pending.extend(parts.map(|part| (part, common)));
        } else {
            group += 1;
            order[part].iter().for_each(|&index| groups[index] = group);
        }
    }
    groups
}

/// The size of the lower part and the between-part sum of squares, unless the means are equal.
fn best_cut(means: &[f64]) -> Option<(usize, f64)> {
    let (lowest, highest) = (*means.first()?, *means.last()?);
    if highest - lowest <= ROUNDING * lowest.abs().max(highest.abs()) {
        return None;
    }
    let (centre, count) = (mean(means), means.len() as f64);
    let mut deviation = 0.0;
    let mut best = (1, 0.0);
    for cut in 1..means.len() {
        deviation += means[cut - 1] - centre;
        let between = deviation * deviation * count / (cut as f64 * (count - cut as f64));
        // Of two equally good cuts the upper wins, as in R, which sorts the other way.
        if between >= best.1 * (1.0 - ROUNDING) {
            best = (cut, between);
        }
    }
    Some(best)
}

fn p_value(means: &[f64], sets: &[&Observations], between: f64, residual: Residual) -> f64 {
    let count = means.len() as f64;
    // ν s², where s² is the mean of MSE / n and MSE is the residual over ν.
    let noise =
        sum(sets.iter().map(|observations| residual.squares / observations.count() as f64)) / count;
    let variance = (squares(means) + noise) / (count + residual.freedom);
    if variance == 0.0 {
        return 1.0;
    }
    chi_squared_tail(PI / (2.0 * (PI - 2.0)) * between / variance, count / (PI - 2.0))
}

/// The residual of a one-way analysis of variance.
#[derive(Clone, Copy)]
struct Residual {
    squares: f64,
    freedom: f64,
}

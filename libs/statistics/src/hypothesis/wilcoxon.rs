use super::{Alternative, NO_DIFFERENCE, Test};
use crate::Undefined;
use crate::distributions::normal_cdf;
use crate::ranks::Ranked;

/// The most pairs with an exact p-value, without and with ties or zeros (SciPy's rule).
const EXACT_UP_TO: usize = 50;
const EXACT_WITH_TIES_UP_TO: usize = 13;

/// Whether paired differences are symmetric about zero. Zeros are dropped, and the statistic is
/// the smaller of the two signed rank sums.
pub fn wilcoxon(differences: &[f64]) -> Result<Test, Undefined> {
    Alternative::TwoSided.wilcoxon(differences)
}

impl Alternative {
    /// One-sided, the statistic is the rank sum of the positive differences, as in SciPy.
    pub fn wilcoxon(self, differences: &[f64]) -> Result<Test, Undefined> {
        if differences.is_empty() {
            return Err(Undefined("no observation has a partner in the other group"));
        }
        let signed: Vec<f64> = differences.iter().copied().filter(|value| *value != 0.0).collect();
        if signed.is_empty() {
            return Ok(NO_DIFFERENCE);
        }
        let Ranked { ranks, ties } =
            Ranked::new(&signed.iter().map(|value| value.abs()).collect::<Vec<_>>());
        let count = signed.len() as f64;
        let total = count * (count + 1.0) / 2.0;
        let positive: f64 = (0..signed.len()).filter(|&i| signed[i] > 0.0).map(|i| ranks[i]).sum();
        let statistic =
            if self == Self::TwoSided { positive.min(total - positive) } else { positive };

        let is_plain = ties == 0.0 && signed.len() == differences.len();
        let at_most = |sum: f64| {
            if differences.len() <= if is_plain { EXACT_UP_TO } else { EXACT_WITH_TIES_UP_TO } {
                return exact_tail(sum, &ranks);
            }
            let variance = total * (2.0 * count + 1.0) / 12.0 - ties / 48.0;
            normal_cdf((sum - total / 2.0) / variance.sqrt())
        };
        Ok(Test { statistic: statistic.abs(), p: self.symmetric_p(positive, total, at_most) })
    }
}

/// The chance that ranks with random signs give a positive sum of at most `limit`.
fn exact_tail(limit: f64, ranks: &[f64]) -> f64 {
    let halves = |rank: f64| (2.0 * rank) as usize;
    let mut chances = vec![0.0; halves(limit) + 1];
    chances[0] = 1.0;
    for &rank in ranks {
        for sum in (0..chances.len()).rev() {
            let with_rank = sum.checked_sub(halves(rank)).map_or(0.0, |rest| chances[rest]);
            chances[sum] = (chances[sum] + with_rank) / 2.0;
        }
    }
    chances.iter().sum()
}

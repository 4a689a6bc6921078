use super::{Alternative, Test};
use crate::distributions::normal_cdf;
use crate::ranks::{Ranked, cube_less_self};
use crate::{Dominance, Observations};

/// Without ties, the p-value is exact if one set is at most this large (SciPy's rule).
const EXACT_UP_TO: usize = 8;

/// Whether two independent sets differ in location. The statistic is the first one's U.
pub fn mann_whitney(first: &Observations, second: &Observations) -> Test {
    Alternative::TwoSided.mann_whitney(first, second)
}

impl Alternative {
    pub fn mann_whitney(self, first: &Observations, second: &Observations) -> Test {
        let Dominance { wins, pairs } = Dominance::new(first, second);
        let ties = Ranked::new(&[first.values(), second.values()].concat()).ties;
        let smaller = first.count().min(second.count());
        let count = first.count() + second.count();
        let at_most = |wins: f64| {
            if ties == 0.0 && smaller <= EXACT_UP_TO {
                return exact_tail(wins as usize, smaller, count - smaller);
            }
            let count = count as f64;
            let variance = pairs * (cube_less_self(count) - ties) / (12.0 * count * (count - 1.0));
            let distance = wins + 0.5 - pairs / 2.0;
            if variance > 0.0 { normal_cdf(distance / variance.sqrt()) } else { 1.0 }
        };
        Test { statistic: wins, p: self.symmetric_p(wins, pairs, at_most) }
    }
}

/// P(U ≤ `wins`). The orderings with each U are the coefficients of the Gaussian binomial
/// ∏ (1 − q^(larger + i)) / (1 − q^i) over i = 1..=smaller.
fn exact_tail(wins: usize, smaller: usize, larger: usize) -> f64 {
    let mut orderings = vec![0.0; wins + 1];
    orderings[0] = 1.0;
    let mut total = 1.0;
    for factor in 1..=smaller {
        for u in (larger + factor..=wins).rev() {
            orderings[u] -= orderings[u - larger - factor];
        }
        for u in factor..=wins {
            orderings[u] += orderings[u - factor];
        }
        total = total * (larger + factor) as f64 / factor as f64;
    }
    orderings.iter().sum::<f64>() / total
}

use super::{Alternative, Test};
use crate::distributions::t_tails;
use crate::summary::sum;
use crate::{Undefined, fractional_ranks};

/// Up to this many pairs, all orderings are counted. The t approximation would give a p-value
/// of 0 to any three points in a row.
const EXACT_UP_TO: usize = 9;

/// Whether two equally long columns rise or fall together. The statistic is Spearman's ρ.
pub fn spearman(first: &[f64], second: &[f64]) -> Result<Test, Undefined> {
    Alternative::TwoSided.spearman(first, second)
}

impl Alternative {
    pub fn spearman(self, first: &[f64], second: &[f64]) -> Result<Test, Undefined> {
        if first.len() < 3 {
            return Err(Undefined("a correlation needs at least three observations"));
        }
        let centred = |values: &[f64]| -> Vec<f64> {
            let middle = (values.len() + 1) as f64 / 2.0;
            fractional_ranks(values).iter().map(|rank| rank - middle).collect()
        };
        let dot = |left: &[f64], right: &[f64]| sum(left.iter().zip(right).map(|(a, b)| a * b));
        let (first, second) = (centred(first), centred(second));
        let (product, scale) = (dot(&first, &second), dot(&first, &first) * dot(&second, &second));
        if scale == 0.0 {
            return Err(Undefined("a column that never changes has no correlation"));
        }
        let rho = (product / scale.sqrt()).clamp(-1.0, 1.0);
        let p = if first.len() <= EXACT_UP_TO {
            let [lower, equal, higher] = count_orderings(&first, &second, product);
            let all = lower + equal + higher;
            self.p(|| (lower + equal) / all, || (higher + equal) / all)
        } else {
            let freedom = (first.len() - 2) as f64;
            let tail = t_tails(rho * (freedom / ((1.0 + rho) * (1.0 - rho))).sqrt(), freedom) / 2.0;
            let beyond = |is_outward: bool| if is_outward { tail } else { 1.0 - tail };
            self.p(|| beyond(rho < 0.0), || beyond(rho >= 0.0))
        };
        Ok(Test { statistic: rho, p })
    }
}

/// How many orderings of `second` have a product with `first` below, at and above `target`.
/// Ranks are multiples of a half, so the arithmetic is exact.
fn count_orderings(first: &[f64], second: &[f64], target: f64) -> [f64; 3] {
    // Given which values go to the front half, the two halves are ordered independently.
    let (front, back) = first.split_at(first.len() / 2);
    let mut counts = [0; 3];
    for chosen in (0..1_u32 << second.len()).filter(|set| set.count_ones() as usize == front.len())
    {
        let products = |half: &[f64], bit| {
            let values = (0..second.len()).filter(|at| chosen >> at & 1 == bit);
            let mut found = Vec::new();
            add_products(
                half,
                &mut values.map(|at| second[at]).collect::<Vec<_>>(),
                0.0,
                &mut found,
            );
            found
        };
        let mut behind = products(back, 0);
        behind.sort_unstable_by(f64::total_cmp);
        for ahead in products(front, 1) {
            let below = behind.partition_point(|rest| ahead + rest < target);
            let up_to = behind.partition_point(|rest| ahead + rest <= target);
            counts =
                [counts[0] + below, counts[1] + up_to - below, counts[2] + behind.len() - up_to];
        }
    }
    counts.map(|count| count as f64)
}

/// Adds `so_far` plus the product of `first` with each ordering of `second`.
fn add_products(first: &[f64], second: &mut [f64], so_far: f64, found: &mut Vec<f64>) {
    let Some((head, rest)) = first.split_first() else { return found.push(so_far) };
    for index in 0..second.len() {
        second.swap(0, index);
        let sum = so_far + head * second[0];
        add_products(rest, &mut second[1..], sum, found);
        second.swap(0, index);
    }
}

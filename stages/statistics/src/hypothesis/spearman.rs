use super::Test;
use crate::distributions::t_tails;
use crate::summary::sum;
use crate::{Undefined, fractional_ranks};

/// Up to this many pairs, all orderings are counted. The t approximation would give a p-value
/// of 0 to any three points in a row.
const EXACT_UP_TO: usize = 9;

/// Whether two equally long columns rise or fall together. The statistic is Spearman's ρ.
pub fn spearman(first: &[f64], second: &[f64]) -> Result<Test, Undefined> {
    if first.len() < 3 {
        return Err(Undefined("a correlation needs at least three observations"));
    }
    let centred = |values: &[f64]| -> Vec<f64> {
        let middle = (values.len() + 1) as f64 / 2.0;
        fractional_ranks(values).iter().map(|rank| rank - middle).collect()
    };
    let dot = |left: &[f64], right: &[f64]| sum(left.iter().zip(right).map(|(a, b)| a * b));
    let (first, mut second) = (centred(first), centred(second));
    let (product, scale) = (dot(&first, &second), dot(&first, &first) * dot(&second, &second));
    if scale == 0.0 {
        return Err(Undefined("a column that never changes has no correlation"));
    }
    let rho = (product / scale.sqrt()).clamp(-1.0, 1.0);
    let p = if first.len() <= EXACT_UP_TO {
        let [lower, equal, higher] = count_orderings(&first, &mut second, product);
        (2.0 * (lower.min(higher) + equal) / (lower + equal + higher)).min(1.0)
    } else {
        let freedom = (first.len() - 2) as f64;
        t_tails(rho * (freedom / ((1.0 + rho) * (1.0 - rho))).sqrt(), freedom)
    };
    Ok(Test { statistic: rho, p })
}

/// How many orderings of `second` have a product with `first` below, at and above `target`.
/// Ranks are multiples of a half, so the arithmetic is exact.
fn count_orderings(first: &[f64], second: &mut [f64], target: f64) -> [f64; 3] {
    let Some((head, rest)) = first.split_first() else {
        return [0.0 < target, 0.0 == target, 0.0 > target].map(f64::from);
    };
    let mut counts = [0.0; 3];
    for index in 0..second.len() {
        second.swap(0, index);
        let remainder = target - head * second[0];
        let found = count_orderings(rest, &mut second[1..], remainder);
        counts.iter_mut().zip(found).for_each(|(count, found)| *count += found);
        second.swap(0, index);
    }
    counts
}

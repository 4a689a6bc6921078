//! Groups of configurations, for a figure that cannot show each.

use foldhash::HashMap;
use itertools::Itertools;

use crate::rule::Factor;

/// The factors whose combinations best explain the `values` within each of their `sets`, the most
/// telling first. They have at most `most` combinations.
pub fn telling_factors(
    factors: &[Factor],
    sets: &[u32],
    values: &[f64],
    most: usize,
) -> Vec<usize> {
    let (mut chosen, mut groups) = (Vec::new(), vec![0; values.len()]);
    let set_count = sets.iter().max().map_or(0, |&last| last as usize + 1);
    let mut count = 1;
    loop {
        let split = |at: usize| {
            let mut numbers = HashMap::default();
            let number = |key| {
                let next = numbers.len();
                *numbers.entry(key).or_insert(next)
            };
            let finer = groups.iter().zip(&factors[at].codes).map(number).collect_vec();
            let parts = Some(numbers.len()).filter(|parts| (count + 1..=most).contains(parts))?;
            let mut sums = vec![(0.0, 0.0_f64); parts * set_count];
            for ((group, &set), value) in finer.iter().zip(sets).zip(values) {
                let (sum, size) = &mut sums[group * set_count + set as usize];
                (*sum, *size) = (*sum + value, *size + 1.0);
            }
            let explained: f64 = sums.iter().map(|(sum, size)| sum * sum / size.max(1.0)).sum();
            Some((explained, at, finer, parts))
        };
        let best = (0..factors.len()).rev().filter_map(split).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, at, finer, parts)) = best else { return chosen };
        chosen.push(at);
        (groups, count) = (finer, parts);
    }
}

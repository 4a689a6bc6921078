//! Kendall's rank correlation.

/// Kendall's τ-b of two equally long columns: 1 if they put all rows in one order, and -1 if in
/// opposite orders. `None` if either never changes. It takes n log n steps, by Knight's method.
pub fn kendall_tau(first: &[f64], second: &[f64]) -> Option<f64> {
    // Adding zero folds -0.0 into 0.0, which `total_cmp` would keep apart.
    let mut rows: Vec<(f64, f64)> =
        first.iter().zip(second).map(|(left, right)| (left + 0.0, right + 0.0)).collect();
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut column: Vec<f64> = rows.iter().map(|row| row.1).collect();
    let discordant = sort_counting_swaps(&mut column, &mut Vec::new());

    let all = pairs([&rows[..]].into_iter());
    let untied_first = all - pairs(rows.chunk_by(|a, b| a.0 == b.0));
    let untied_second = all - pairs(column.chunk_by(f64::eq));
    let untied = untied_first + untied_second - (all - pairs(rows.chunk_by(PartialEq::eq)));
    let scale = (untied_first as f64 * untied_second as f64).sqrt();
    (scale > 0.0).then(|| ((untied as f64 - 2.0 * discordant as f64) / scale).clamp(-1.0, 1.0))
}

/// How many pairs lie within one of the `groups`.
fn pairs<'a, T: 'a>(groups: impl Iterator<Item = &'a [T]>) -> u64 {
    groups.map(|group| group.len() as u64).map(|size| size * size.saturating_sub(1) / 2).sum()
}

/// Returns how many pairs were in falling order.
fn sort_counting_swaps(values: &mut [f64], front: &mut Vec<f64>) -> u64 {
    if values.len() < 2 {
        return 0;
    }
    let middle = values.len() / 2;
    let mut swaps = sort_counting_swaps(&mut values[..middle], front)
        + sort_counting_swaps(&mut values[middle..], front);
    front.clear();
    front.extend_from_slice(&values[..middle]);
    let (mut taken, mut back) = (0, middle);
    while taken < middle {
        let place = taken + back - middle;
        if back < values.len() && values[back] < front[taken] {
            values[place] = values[back];
            swaps += (middle - taken) as u64;
            back += 1;
        } else {
            values[place] = front[taken];
            taken += 1;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    use knobwise_numeric::Random;

    use super::*;

    #[test]
    fn it_agrees_with_counting_every_pair() {
        let mut random = Random::new(0, "kendall");
        for rows in 0..60 {
            let [x, y] = [4, 9]
                .map(|levels| (0..rows).map(|_| random.below(levels) as f64).collect::<Vec<_>>());
            let sign =
                |values: &[f64], a: usize, b: usize| (values[a] - values[b]).clamp(-1.0, 1.0);
            let product = |left: &[f64], right: &[f64]| -> f64 {
                let pairs = (0..rows).flat_map(|a| (0..a).map(move |b| (a, b)));
                pairs.map(|(a, b)| sign(left, a, b) * sign(right, a, b)).sum()
            };
            let counted = product(&x, &y) / (product(&x, &x) * product(&y, &y)).sqrt();
            assert_eq!(kendall_tau(&x, &y), Some(counted).filter(|tau| !tau.is_nan()));
        }
    }
}

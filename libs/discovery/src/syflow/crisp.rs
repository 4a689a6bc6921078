//! The crisp rule that best reproduces a soft rule's members.

use knobwise_numeric::Features;

use crate::rule::Interval;

/// Intervals on the `used` features that misplace few rows, or `None` without members.
///
/// It starts from the box around the members, which is nearly always exact, and then moves one
/// feature's bounds at a time for as long as fewer rows are misplaced.
pub fn fit(features: &Features, used: &[usize], members: &[bool]) -> Option<Vec<Interval>> {
    if !members.contains(&true) {
        return None;
    }
    let codes = |interval: &Interval| &features.columns()[interval.feature].codes;
    let rows: Vec<usize> = (0..members.len()).filter(|&row| members[row]).collect();
    let around = |&feature| Interval::around(features, feature, rows.iter().copied());
    let mut intervals: Vec<Interval> = used.iter().map(around).collect();

    // How many intervals each row lies outside of.
    let mut misses = vec![0_i32; members.len()];
    let count = |misses: &mut [i32], interval: &Interval, sign: i32| {
        for (misses, &code) in misses.iter_mut().zip(codes(interval)) {
            *misses += sign * i32::from(!interval.contains(code));
        }
    };
    intervals.iter().for_each(|interval| count(&mut misses, interval, 1));
    let mut improving = misses.iter().filter(|&&misses| misses == 0).count() > rows.len();
    while std::mem::take(&mut improving) {
        for interval in &mut intervals {
            count(&mut misses, interval, -1);
            let mut surplus = vec![0_i64; features.columns()[interval.feature].levels.len()];
            for ((&misses, &code), &member) in misses.iter().zip(codes(interval)).zip(members) {
                if misses == 0 {
                    surplus[code as usize] += if member { 1 } else { -1 };
                }
            }
            let current: i64 = surplus[interval.low as usize..=interval.high as usize].iter().sum();
            let (best, low, high) = richest_run(&surplus);
            if best > current {
                (interval.low, interval.high, improving) = (low, high, true);
            }
            count(&mut misses, interval, 1);
        }
    }
    Some(intervals)
}

/// The largest sum of neighbours, and their first and last place.
fn richest_run(values: &[i64]) -> (i64, u32, u32) {
    let (mut best, mut sum, mut start) = ((i64::MIN, 0, 0), 0, 0);
    for (place, &value) in (0..).zip(values) {
        if sum <= 0 {
            (sum, start) = (0, place);
        }
        sum += value;
        if sum > best.0 {
            best = (sum, start, place);
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use knobwise_numeric::Feature;

    use super::*;

    #[test]
    fn a_stray_member_does_not_widen_the_rule() {
        let column = |name, value: fn(usize) -> usize| {
            Feature::from_values(name, &(0..100).map(|row| value(row) as f64).collect::<Vec<_>>())
        };
        let features =
            Features::new(100, vec![column("a", |row| row / 10), column("b", |row| row % 10)]);
        let members: Vec<_> =
            (0..100).map(|row| row / 10 < 3 && row % 10 > 5 || row == 91).collect();
        let intervals = fit(&features, &[0, 1], &members).unwrap();
        let bounds: Vec<_> = intervals.iter().map(|it| (it.low, it.high)).collect();
        assert_eq!(bounds, [(0, 2), (6, 9)]);
    }
}

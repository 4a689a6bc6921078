//! Which configurations to measure next.

use knobwise_numeric::Features;

use crate::Interval;

/// Up to `count` rows whose bounds promise most, one after another. A measurement also tells about
/// similar rows, so each choice narrows their intervals, which spreads the batch out.
/// `promise` is given a row's interval and the share of its width that is left.
pub fn suggest(
    features: &Features,
    intervals: &[Interval],
    count: usize,
    promise: impl Fn(Interval, f64) -> f64,
) -> Vec<u32> {
    let mut left = vec![Some(1.0); intervals.len()];
    let mut chosen = vec![];
    while chosen.len() < count {
        let promises = (0..)
            .zip(&left)
            .filter_map(|(row, left)| Some((promise(intervals[row as usize], (*left)?), row)));
        let Some((_, best)) =
            promises.reduce(|best: (f64, u32), next| if next.0 > best.0 { next } else { best })
        else {
            break;
        };
        chosen.push(best);
        left[best as usize] = None;
        let mut distances = vec![0.0; intervals.len()];
        for column in features.columns().iter().filter(|column| column.levels.len() > 1) {
            let (own, span) = (column.codes[best as usize], (column.levels.len() - 1) as f64);
            for (distance, code) in distances.iter_mut().zip(&column.codes) {
                *distance += f64::from(code.abs_diff(own)) / span;
            }
        }
        for (left, distance) in left.iter_mut().zip(distances) {
            *left = left.map(|left| left * distance / (1.0 + distance));
        }
    }
    chosen
}

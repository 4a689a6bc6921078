//! Small facts about columns and targets.

use knobwise_numeric::Feature;

/// The codes that occur in some row, ascending. Learners look at no other level, so a model does
/// not depend on the data that its sample was drawn from.
pub(crate) fn present_codes(feature: &Feature) -> Vec<usize> {
    let mut is_present = vec![false; feature.levels.len()];
    for &code in &feature.codes {
        is_present[code as usize] = true;
    }
    (0..is_present.len()).filter(|&code| is_present[code]).collect()
}

pub(crate) fn range(values: &[f64]) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), &value: &f64| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    };
    values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(crate) fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    mean(&values.iter().map(|value| (value - centre) * (value - centre)).collect::<Vec<_>>()).sqrt()
}

pub(crate) fn take(values: &[f64], rows: &[u32]) -> Vec<f64> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

/// The mean of the middle half, which a few wild values do not move.
pub(crate) fn middle_mean(values: &mut [f64]) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    let quarter = values.len() / 4;
    mean(&values[quarter..values.len() - quarter])
}

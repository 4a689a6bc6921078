//! The values of each option that the training rows span.

use knobwise_numeric::{Feature, Features};

use crate::columns::{present_codes, range};

/// A value this share of the span beyond its end still counts as within it. A random sample of an
/// option with many values rarely holds the very least and greatest.
const MARGIN: f64 = 0.1;

/// Per column, the least and the greatest value that a model can speak about.
pub struct Extent(Vec<(f64, f64)>);

fn span(feature: &Feature) -> (f64, f64) {
    let present: Vec<f64> =
        present_codes(feature).into_iter().map(|code| feature.levels[code]).collect();
    let (low, high) = range(&present);
    let margin = MARGIN * (high - low);
    // From 10 down to 1 is a short way among values up to 1000, but a large factor.
    let least = if low > 0.0 { low * libm::pow(low / high, MARGIN) } else { f64::NEG_INFINITY };
    (least.max(low - margin), high + margin)
}

impl Extent {
    pub fn new(training: &Features) -> Self {
        Self(training.columns().iter().map(span).collect())
    }

    /// For each row, whether some value of it lies outside.
    pub fn unseen(&self, features: &Features) -> Vec<bool> {
        let mut is_unseen = vec![false; features.rows()];
        for (column, &(low, high)) in features.columns().iter().zip(&self.0) {
            let is_outside = |value: f64| value < low || high < value;
            if column.levels.iter().any(|&level| is_outside(level)) {
                for (is_unseen, value) in is_unseen.iter_mut().zip(column.values()) {
                    *is_unseen |= is_outside(value);
                }
            }
        }
        is_unseen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unseen(seen: &[f64], asked: &[f64]) -> Vec<bool> {
        let table =
            |values: &[f64]| Features::new(values.len(), vec![Feature::from_values("x", values)]);
        Extent::new(&table(seen)).unseen(&table(asked))
    }

    #[test]
    fn a_value_is_seen_between_those_of_the_training_and_just_beyond() {
        assert_eq!(unseen(&[1.0], &[0.0, 1.0]), [true, false]);
        assert_eq!(unseen(&[0.0, 8.0], &[-2.0, 5.0, 8.5, 16.0]), [true, false, false, true]);
        assert_eq!(unseen(&[10.0, 1000.0], &[0.0, 1.0, 9.0]), [true, true, false]);
    }
}

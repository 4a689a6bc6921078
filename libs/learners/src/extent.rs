//! The values of each option that the training rows span.

use knobwise_numeric::{Feature, Features};

use crate::columns::{present_codes, range};

/// A value this share of the span beyond its end still counts as within it. A random sample of an
/// option with many values rarely holds the very least and greatest.
const MARGIN: f64 = 0.1;

/// Per column, the least and the greatest value that a model can speak about.
#[derive(Clone)]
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

    /// Widens it to take in `other`, which has the same columns.
    pub(crate) fn join(mut self, other: Self) -> Self {
        for (own, (low, high)) in self.0.iter_mut().zip(other.0) {
            *own = (own.0.min(low), own.1.max(high));
        }
        self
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

/// The extent of the columns with many values, among the training rows on each side of each switch.
pub(crate) struct JointExtent {
    graded: Vec<usize>,
    /// A switch's column, one of its values, and the extent of the rows that have it.
    sides: Vec<(usize, f64, Extent)>,
}

fn select(features: &Features, columns: &[usize]) -> Features {
    let chosen = columns.iter().map(|&column| features.columns()[column].clone());
    Features::new(features.rows(), chosen.collect())
}

fn rows_with(column: &Feature, value: f64) -> Vec<u32> {
    (0..).zip(column.values()).filter(|&(_, own)| own == value).map(|(row, _)| row).collect()
}

impl JointExtent {
    pub fn new(training: &Features) -> Self {
        let present: Vec<_> = training.columns().iter().map(present_codes).collect();
        let graded: Vec<usize> = (0..present.len()).filter(|&at| present[at].len() > 2).collect();
        let (of_graded, mut sides) = (select(training, &graded), vec![]);
        for (at, column) in training.columns().iter().enumerate() {
            if present[at].len() == 2 && !graded.is_empty() {
                for value in present[at].iter().map(|&code| column.levels[code]) {
                    sides.push((
                        at,
                        value,
                        Extent::new(&of_graded.take(&rows_with(column, value))),
                    ));
                }
            }
        }
        Self { graded, sides }
    }

    /// For each row, whether a value of it lies beyond those measured with one of its switches.
    pub fn unseen(&self, features: &Features) -> Vec<bool> {
        let (of_graded, mut is_unseen) =
            (select(features, &self.graded), vec![false; features.rows()]);
        for (switch, value, extent) in &self.sides {
            let mut rows = rows_with(&features.columns()[*switch], *value);
            rows.retain(|&row| !is_unseen[row as usize]);
            for (&row, is_outside) in rows.iter().zip(extent.unseen(&of_graded.take(&rows))) {
                is_unseen[row as usize] = is_outside;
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
    fn a_value_is_unseen_with_a_switch_that_it_was_never_measured_near() {
        let table = |switch: &[f64], level: &[f64]| {
            let columns = [("on", switch), ("level", level)];
            Features::new(
                level.len(),
                columns.map(|(name, all)| Feature::from_values(name, all)).into(),
            )
        };
        let extent = JointExtent::new(&table(&[0.0, 0.0, 1.0, 1.0], &[1.0, 9.0, 1.0, 5.0]));
        assert_eq!(extent.unseen(&table(&[0.0, 1.0, 1.0], &[7.0, 3.0, 7.0])), [false, false, true]);
    }

    #[test]
    fn a_value_is_seen_between_those_of_the_training_and_just_beyond() {
        assert_eq!(unseen(&[1.0], &[0.0, 1.0]), [true, false]);
        assert_eq!(unseen(&[0.0, 8.0], &[-2.0, 5.0, 8.5, 16.0]), [true, false, false, true]);
        assert_eq!(unseen(&[10.0, 1000.0], &[0.0, 1.0, 9.0]), [true, true, false]);
    }
}

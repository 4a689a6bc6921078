//! What related contexts say of a configuration: a first guess, and further columns.

use std::sync::Arc;

use knobwise_numeric::{Feature, Features};

use super::Related;
use super::likeness::Likeness;
use crate::auto::{Scale, weighted_sum};
use crate::columns::deviation;
use crate::scaling::Affine;

/// Only so many contexts, the likeliest, get a column of their own.
const MOST_SINGLE: usize = 8;

pub(super) struct Guides {
    related: Arc<Related>,
    pub likeness: Likeness,
    /// The first column, as a weight for each context and their smoothed mean. They add up to 1.
    shares: Vec<f64>,
    /// The contexts whose departure from the first column is a column.
    singles: Vec<usize>,
    standards: Vec<Affine>,
}

impl Guides {
    /// `target` is on `scale`.
    pub fn new(related: Arc<Related>, features: &Features, target: &[f64], scale: Scale) -> Self {
        let typical = &related.typical()[..related.contexts.len()];
        let spreads: Vec<f64> = typical.iter().map(|values| deviation(values)).collect();
        let is_relative = scale.is_logged && related.is_logged;
        let likeness =
            Likeness::new(target, &related.with_smoothed(features), &spreads, is_relative);
        let sizes: Vec<f64> = likeness.slopes.iter().map(|slope| slope.abs() + 1e-100).collect();
        let total: f64 = sizes.iter().sum();
        let singles = likeness.order.iter().copied().filter(|_| spreads.len() > 1);
        let singles = singles.take(MOST_SINGLE).collect();
        let shares = sizes.iter().map(|size| size / total).collect();
        let mut guides = Self { related, likeness, shares, singles, standards: Vec::new() };
        let typical = guides.columns(guides.related.typical());
        guides.standards = typical.iter().map(|column| Affine::centring(column, true)).collect();
        guides
    }

    /// The context that counts most, unless many count alike.
    pub fn describe(&self) -> String {
        let contexts = &self.related.contexts;
        let shares = &self.shares[..contexts.len()];
        match shares.iter().position(|&share| 2.0 * share > shares.iter().sum()) {
            Some(leading) => contexts[leading].name.clone(),
            None => format!("{} related contexts", contexts.len()),
        }
    }

    pub fn count(&self) -> usize {
        self.standards.len()
    }

    fn columns(&self, values: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let first = weighted_sum(&self.shares, values);
        let departure = |&context: &usize| {
            Vec::from_iter(values[context].iter().zip(&first).map(|(own, first)| own - first))
        };
        let mut columns: Vec<Vec<f64>> = self.singles.iter().map(departure).collect();
        // The context that the first column nearly is departs from it only as the others do.
        let leading = self.singles.first().is_some_and(|&first| self.shares[first] > 0.9);
        if leading || columns.len() == 2 {
            columns.remove(0);
        }
        // Where the contexts disagree, the target may be unlike them all.
        if !columns.is_empty() {
            let sum = |row: usize| columns.iter().map(|column| column[row].abs()).sum::<f64>();
            columns.push((0..first.len()).map(|row| sum(row).sqrt()).collect());
        }
        columns.push(first);
        columns
    }

    /// The first guess for each row, but for a constant, and the rows with the further columns.
    pub fn of(&self, features: &Features) -> (Vec<f64>, Features) {
        let values = self.related.with_smoothed(features);
        let standard = |(column, standard): (Vec<f64>, &Affine)| {
            Feature::from_values(
                "guide",
                &Vec::from_iter(column.into_iter().map(|value| standard.apply(value))),
            )
        };
        let further = self.columns(&values).into_iter().zip(&self.standards).map(standard);
        let columns = features.columns().iter().cloned().chain(further).collect();
        (weighted_sum(&self.likeness.slopes, &values), Features::new(features.rows(), columns))
    }
}

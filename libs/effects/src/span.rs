//! Least squares on columns that are added one by one, beside a constant for each context.

use ndarray::Array1;

use crate::rows::Groups;

/// A column is in the span if less than this share of its squares lies outside.
const INSIDE: f64 = 1e-14;

#[derive(Clone)]
pub(crate) struct Span<'a> {
    contexts: &'a Groups,
    /// Orthonormal, and of mean 0 in each context.
    pub axes: Vec<Array1<f64>>,
    /// For each column, its coordinates on the axes up to its own.
    triangle: Vec<Vec<f64>>,
}

pub(crate) fn squares(column: &Array1<f64>) -> f64 {
    column.dot(column)
}

impl<'a> Span<'a> {
    pub fn new(contexts: &'a Groups) -> Self {
        Self { contexts, axes: Vec::new(), triangle: Vec::new() }
    }

    /// The rows less the constants and the columns.
    pub fn freedom(&self) -> usize {
        self.contexts.of_row.len().saturating_sub(self.contexts.sizes.len() + self.axes.len())
    }

    /// What lies outside of the span, and the coordinates of the remainder.
    fn split(&self, mut column: Array1<f64>) -> (Array1<f64>, Vec<f64>) {
        let Groups { of_row, sizes } = self.contexts;
        let sums = self.contexts.sums(column.iter().copied());
        let means: Vec<f64> =
            sums.iter().zip(sizes).map(|(sum, &size)| sum / size as f64).collect();
        column.iter_mut().zip(of_row).for_each(|(value, &context)| *value -= means[context]);
        let remove = |axis: &Array1<f64>| {
            let coordinate = axis.dot(&column);
            column.scaled_add(-coordinate, axis);
            coordinate
        };
        let coordinates = self.axes.iter().map(remove).collect();
        (column, coordinates)
    }

    pub fn residual(&self, column: Array1<f64>) -> Array1<f64> {
        self.split(column).0
    }

    /// The residual, unless it is only rounding error.
    pub fn outside(&self, column: Array1<f64>) -> Option<Array1<f64>> {
        let least = INSIDE * squares(&column);
        Some(self.residual(column)).filter(|rest| squares(rest) > least)
    }

    /// A column that lies in the span is refused, with the weights of the columns that make it.
    pub fn add(&mut self, column: Array1<f64>) -> Result<(), Vec<f64>> {
        let least = INSIDE * squares(&column);
        let (rest, mut coordinates) = self.split(column);
        if squares(&rest) <= least {
            return Err(self.weights(coordinates));
        }
        let length = squares(&rest).sqrt();
        coordinates.push(length);
        self.axes.push(rest / length);
        self.triangle.push(coordinates);
        Ok(())
    }

    fn weights(&self, mut coordinates: Vec<f64>) -> Vec<f64> {
        for (column, own) in self.triangle.iter().enumerate().rev() {
            coordinates[column] /= own[column];
            let weight = coordinates[column];
            coordinates[..column].iter_mut().zip(own).for_each(|(it, own)| *it -= weight * own);
        }
        coordinates
    }

    /// The weights of the rows whose sum over a target is the coefficient of `column`.
    pub fn estimator(&self, column: usize) -> Array1<f64> {
        let mut coordinates = vec![0.0; self.axes.len()];
        let mut weights = Array1::zeros(self.contexts.of_row.len());
        for (axis, own) in self.triangle.iter().enumerate().skip(column) {
            let earlier: f64 = (column..axis).map(|at| own[at] * coordinates[at]).sum();
            coordinates[axis] = (f64::from(axis == column) - earlier) / own[axis];
            weights.scaled_add(coordinates[axis], &self.axes[axis]);
        }
        weights
    }

    /// For each unit, the share of a shift of its rows that a fit would follow.
    pub fn leverages(&self, units: &Groups) -> Vec<f64> {
        let Groups { of_row, sizes } = self.contexts;
        let mut leverages = units.sums(of_row.iter().map(|&context| 1.0 / sizes[context] as f64));
        for axis in &self.axes {
            let sums = units.sums(axis.iter().copied());
            leverages.iter_mut().zip(sums).for_each(|(leverage, sum)| *leverage += sum * sum);
        }
        leverages.iter().zip(&units.sizes).map(|(sum, &size)| sum / size as f64).collect()
    }
}

//! What the chain and the predictions both compute from the trials.

use super::linear::{LANES, Triangle, dot};
use super::metric::Pairs;
use super::prior::Kernel;

/// The constant mean and the amplitude, by generalised least squares.
pub(super) struct Fit {
    pub mean: f64,
    pub precision: f64,
    pub variance: f64,
    /// Whitened for the given values. Each later row holds minus its predicted residual.
    pub residuals: Vec<f64>,
}

impl Fit {
    #[inline(always)]
    pub fn new(factor: &Triangle, values: &[f64]) -> Self {
        let count = values.len();
        let (mut ones, mut residuals) = (vec![1.0; count], values.to_vec());
        ones.resize(factor.size, 0.0);
        residuals.resize(factor.size, 0.0);
        factor.solve(&mut ones, 0..count);
        factor.solve(&mut residuals, 0..count);
        let precision = dot(&ones[..count], &ones);
        let mean = dot(&ones[..count], &residuals) / precision;
        residuals.iter_mut().zip(&ones).for_each(|(residual, one)| *residual -= mean * one);
        let squares = dot(&residuals[..count], &residuals);
        let variance = if squares > 0.0 { squares / (count - 1).max(1) as f64 } else { 1.0 };
        Self { mean, precision, variance, residuals }
    }
}

/// The Cholesky factor of the covariance of these pairs.
#[inline(always)]
pub(super) fn factor(pairs: &Pairs, kernel: Kernel, into: &mut Triangle) {
    for column in 0..into.size {
        let cells = column * into.blocks + column / LANES..(column + 1) * into.blocks;
        let distances = pairs.distances.cells[cells.clone()].as_flattened();
        let from = distances.iter().zip(pairs.effects.cells[cells.clone()].as_flattened());
        for (cell, (&distance, &effects)) in
            into.cells[cells].as_flattened_mut().iter_mut().zip(from)
        {
            *cell = kernel.at(distance, effects);
        }
    }
    into.factor(kernel.nugget);
}

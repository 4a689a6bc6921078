//! The covariance of two configurations: a constant plus the prior's terms, each with its own
//! length scales and an amplitude that may depend on the options.

use fearless_simd::{Simd, f64x8, prelude::*};

use super::inputs::{Axis, Inputs};
use super::prior::{Form, Hyperparameters, Term, Trend, size};
use super::warp::{Target, Warp};
use crate::dense::{self, Fused, Matrix, TALL, WIDE, load};

/// The prior variance of the mean.
pub(super) const CONSTANT: f64 = 1.0;
/// The least noise variance, as a share of a row's whole variance.
const JITTER: f64 = 1e-10;

/// The training rows.
pub(super) struct Observed {
    pub inputs: Inputs,
    pub target: Target,
}

impl Trend {
    pub fn logs(&self, inputs: &Inputs) -> Vec<f64> {
        let mut logs = vec![self.offset; inputs.rows];
        for (positions, slope) in inputs.positions.iter().zip(&self.slopes) {
            for (log, position) in logs.iter_mut().zip(positions) {
                *log += slope * position.rank;
            }
        }
        logs
    }
}

/// Rows as one term sees them.
pub(super) struct Embedding {
    pub form: Form,
    axes: usize,
    rows: usize,
    /// One axis in each row, with 0 midway between its outer knots.
    pub coordinates: Matrix,
    /// Per row, and 0 in the padding.
    amplitudes: Vec<f64>,
    pub gap_lengths: Vec<f64>,
}

impl Embedding {
    pub fn new(term: &Term, axes: &[Axis], inputs: &Inputs) -> Self {
        let mut coordinates = Matrix::zeros(axes.len(), inputs.rows);
        let gaps = term.stretch.len();
        let (mut gap_lengths, mut gap_starts) =
            (Vec::with_capacity(gaps), Vec::with_capacity(gaps));
        for (index, axis) in axes.iter().enumerate() {
            let mut span = 0.0;
            for gap in axis.gaps.clone() {
                gap_starts.push(span);
                gap_lengths
                    .push(size(term.relevance[index] + term.stretch[gap]) / axis.gaps.len() as f64);
                span += gap_lengths[gap];
            }
            for (coordinate, at) in
                coordinates.row_mut(index).iter_mut().zip(&inputs.positions[index])
            {
                *coordinate = gap_starts[at.gap] + at.along * gap_lengths[at.gap] - span / 2.0;
            }
        }
        let mut amplitudes = match term.form {
            Form::Linear => vec![size(term.amplitude.offset); inputs.rows],
            Form::Matern => term.amplitude.logs(inputs).into_iter().map(size).collect(),
        };
        amplitudes.resize(coordinates.width(), 0.0);
        Self {
            form: term.form,
            axes: axes.len(),
            rows: inputs.rows,
            coordinates,
            amplitudes,
            gap_lengths,
        }
    }

    pub fn variance(&self, row: usize) -> f64 {
        let shape = match self.form {
            Form::Linear => {
                (0..self.axes).map(|axis| self.coordinates.row(axis)[row]).map(|at| at * at).sum()
            }
            Form::Matern => 1.0,
        };
        self.amplitudes[row] * self.amplitudes[row] * shape
    }

    /// Calls `take(row, column, covariances, derivatives)` for each vector of a tile, but may
    /// skip the padding. The derivatives are by the product of the points if linear, else by their
    /// squared distance.
    #[inline(always)]
    pub fn covariances<S: Simd>(
        &self,
        simd: S,
        other: &Self,
        (row, column): (usize, usize),
        mut take: impl FnMut(usize, usize, f64x8<S>, f64x8<S>),
    ) {
        let (left, right) = (&self.coordinates, &other.coordinates);
        if self.form == Form::Linear {
            let tile = dense::product(simd, left, right, 0..self.axes, row, column);
            dense::visit(
                tile,
                row,
                column,
                #[inline(always)]
                |row, column, product| {
                    let amplitude = load(simd, &other.amplitudes, column) * self.amplitudes[row];
                    take(row, column, product * amplitude, amplitude);
                },
            );
        } else {
            let tile = dense::distances(simd, left, right, self.axes, row, column);
            dense::visit(
                tile,
                row,
                column,
                #[inline(always)]
                |row, column, squared| {
                    if row >= self.rows || column >= other.rows {
                        return;
                    }
                    let amplitude = load(simd, &other.amplitudes, column) * self.amplitudes[row];
                    let distance = squared.sqrt();
                    let (decay, linear) = (dense::exp(-distance) * amplitude, distance + 1.0);
                    take(
                        row,
                        column,
                        squared.fused(1.0 / 3.0, linear) * decay,
                        linear * decay * (-1.0 / 6.0),
                    );
                },
            );
        }
    }
}

/// The process conditioned on the training rows, for one choice of hyperparameters.
pub(super) struct Conditioned {
    pub embeddings: Vec<Embedding>,
    pub warp: Warp,
    pub warped: Vec<f64>,
    pub noise_variances: Vec<f64>,
    /// The inverse covariance times the warped targets, padded with zeros.
    pub weights: Vec<f64>,
}

impl Conditioned {
    /// Leaves the Cholesky factor of the covariance in `factor`, and passes each term's index and
    /// covariances to `keep`.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        hyper: &Hyperparameters,
        axes: &[Axis],
        Observed { inputs, target }: &Observed,
        factor: &mut Matrix,
        mut keep: impl FnMut(usize, usize, usize, f64x8<S>, f64x8<S>),
    ) -> Self {
        let (rows, padded) = (inputs.rows, factor.width());
        let embeddings: Vec<_> =
            hyper.terms.iter().map(|term| Embedding::new(term, axes, inputs)).collect();
        let (warp, warped) = target.warp(hyper.power);
        let noise_variances: Vec<f64> = (hyper.noise.logs(inputs).iter().enumerate())
            .map(|(row, log)| warp.noise_variance(log + hyper.outlying[row], target.offsets[row]))
            .collect();

        for first in (0..rows).step_by(TALL) {
            let stored = dense::diagonal_tile(first);
            for row in first..first + TALL {
                factor.row_mut(row)[stored..].fill(0.0);
                if row < rows {
                    factor.row_mut(row)[stored..rows].fill(CONSTANT);
                }
            }
            for (index, embedding) in embeddings.iter().enumerate() {
                for column in (stored..padded).step_by(WIDE) {
                    embedding.covariances(
                        simd,
                        embedding,
                        (first, column),
                        #[inline(always)]
                        |row, column, covariance, derivative| {
                            dense::add(covariance, factor.row_mut(row), column);
                            keep(index, row, column, covariance, derivative);
                        },
                    );
                }
            }
        }
        for row in 0..rows.next_multiple_of(TALL) {
            let variance = &mut factor.row_mut(row)[row];
            *variance += JITTER * *variance + noise_variances.get(row).unwrap_or(&1.0);
        }
        dense::cholesky(simd, factor, JITTER * CONSTANT);
        let mut weights = warped.clone();
        weights.resize(padded, 0.0);
        dense::solve(simd, factor, &mut weights);
        Self { embeddings, warp, warped, noise_variances, weights }
    }
}

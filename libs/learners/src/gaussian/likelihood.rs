//! The gradient of the negative log marginal likelihood.

use fearless_simd::{Level, Simd, dispatch};

use super::conditioned::Conditioned;
use super::kernel::dot;
use super::layout::{BEND, Form, POWER};
use super::strip::{Stored, Strip};
use crate::dense::{self, Matrix, TALL, WIDE};

/// The gradient by what one term makes of the rows.
struct Pulls {
    /// Per axis with one gap, half of that by the logarithm of its length, in parts that add up.
    /// Per other axis, nothing.
    by_length: Vec<Stored>,
    /// Per axis with several gaps, by each row's coordinate.
    by_coordinate: Matrix,
    /// By each row's log amplitude.
    by_amplitude: Vec<f64>,
}

pub(super) struct Likelihood<'a> {
    pub fit: Conditioned<'a>,
    inverse_factor: Matrix,
    /// One strip of the gradient by the covariances, down to the diagonal.
    sensitivities: Vec<Stored>,
    pulls: Vec<Pulls>,
}

impl<'a> Likelihood<'a> {
    pub fn new(fit: Conditioned<'a>) -> Self {
        let (rows, axes) = (fit.observed.inputs.rows, fit.axes.len());
        let pulls = |_| Pulls {
            by_length: vec![Stored::default(); axes],
            by_coordinate: Matrix::zeros(axes, rows),
            by_amplitude: vec![0.0; fit.factor.width()],
        };
        Self {
            inverse_factor: Matrix::zeros(rows, rows),
            sensitivities: vec![Stored::default(); fit.factor.width()],
            pulls: fit.points.iter().map(pulls).collect(),
            fit,
        }
    }

    pub fn gradient(&mut self, values: &[f64]) -> Vec<f64> {
        self.fit.update(values);
        dispatch!(Level::new(), simd => self.gradient_with(simd))
    }

    /// At the values of the last update.
    #[inline(always)]
    pub fn gradient_with<S: Simd>(&mut self, simd: S) -> Vec<f64> {
        dense::invert_transposed(simd, &self.fit.factor, &mut self.inverse_factor);
        let (layout, observed) = (self.fit.layout, self.fit.observed);
        let (rows, mut done) = (observed.inputs.rows, 0);
        let mut by_noise = vec![0.0; self.fit.factor.width()];
        for column in (0..rows).step_by(WIDE) {
            let end = rows.min(column + WIDE);
            self.set_sensitivities(simd, column, end);
            for (row, slope) in (column..).zip(&mut by_noise[column..end]) {
                *slope =
                    2.0 * self.sensitivities[row].0[row - column] * self.fit.noise_variances[row];
            }
            for term in 0..layout.terms.len() {
                self.gather(simd, term, column, done..done + end);
                self.pull(simd, term, column, end);
            }
            done += end;
        }

        let mut gradient = vec![0.0; layout.outlying + rows];
        for term in 0..layout.terms.len() {
            self.collect(simd, term, &mut gradient);
        }
        for (axis, slope) in gradient[layout.noise.clone()].iter_mut().enumerate() {
            *slope = dot(simd, observed.inputs.ranks.row(axis), &by_noise);
        }
        gradient[layout.outlying..].copy_from_slice(&by_noise[..rows]);
        let Conditioned { warp, warped, weights, .. } = &self.fit;
        [gradient[POWER], gradient[BEND]] =
            observed.target.slopes(*warp, warped, weights, &by_noise);
        gradient
    }

    /// The gradient by a symmetric pair of covariances is `K⁻¹ - weights weightsᵀ`. The tile on the
    /// diagonal holds both of each pair, so it is halved.
    #[inline(always)]
    fn set_sensitivities<S: Simd>(&mut self, simd: S, column: usize, end: usize) {
        let (inverse, weights) = (&self.inverse_factor, &self.fit.weights);
        let (across, inner) = (Strip::load(simd, weights, column), column..self.fit.warped.len());
        for first in (0..end).step_by(TALL) {
            let tile = dense::product(simd, inverse, inverse, inner.clone(), first, column);
            for (row, sums) in (first..).zip(tile) {
                let value = across.fused(Strip::splat(simd, -weights[row]), Strip(sums));
                (value * if row < column { 1.0 } else { 0.5 })
                    .store(&mut self.sensitivities[row].0, 0);
            }
        }
    }

    /// Fills the table with the gradient by each of its shares. `kept` is where the strip's
    /// covariances lie.
    #[inline(always)]
    fn gather<S: Simd>(
        &mut self,
        simd: S,
        term: usize,
        column: usize,
        kept: std::ops::Range<usize>,
    ) {
        let Conditioned { observed, table, points, covariances, .. } = &mut self.fit;
        for block in &observed.inputs.blocks {
            table[block.patterns(kept.len()).0].fill(Stored::default());
        }
        let (by_amplitude, mut down) =
            (&mut self.pulls[term].by_amplitude, Strip::splat(simd, 0.0));
        for (row, at) in kept.enumerate() {
            let mut by_share = Strip::of(simd, &self.sensitivities[row]);
            if points[term].form != Form::Linear {
                let [covariance, derivative] = &covariances[term][at];
                let weighted = by_share * Strip::of(simd, covariance);
                by_amplitude[row] += weighted.sum();
                (down, by_share) = (down + weighted, by_share * Strip::of(simd, derivative));
            }
            for &slot in observed.inputs.slots_of(row) {
                by_share.add_to(&mut table[slot as usize].0, 0);
            }
        }
        down.add_to(by_amplitude, column);
    }

    /// Passes the table's gradient on to the coordinates.
    #[inline(always)]
    fn pull<S: Simd>(&mut self, simd: S, term: usize, column: usize, end: usize) {
        let (points, pulls) = (&self.fit.points[term], &mut self.pulls[term]);
        let is_linear = points.form == Form::Linear;
        for block in &self.fit.observed.inputs.blocks {
            let (slots, first_rows) = block.patterns(end);
            let shares = &self.fit.table[slots];
            for axis in block.axes.clone() {
                let own = points.coordinates.row(axis);
                let (theirs, mut sum) = (Strip::load(simd, own, column), Strip::splat(simd, 0.0));
                if self.fit.axes[axis].gaps.len() == 1 {
                    for (share, &row) in shares.iter().zip(first_rows) {
                        let own = own[row as usize];
                        let part =
                            if is_linear { theirs * own } else { (theirs - own) * (theirs - own) };
                        sum = part.fused(Strip::of(simd, share), sum);
                    }
                    sum.add_to(&mut pulls.by_length[axis].0, 0);
                    continue;
                }
                let by_coordinate = pulls.by_coordinate.row_mut(axis);
                for (share, &row) in shares.iter().zip(first_rows) {
                    let (share, own) = (Strip::of(simd, share), own[row as usize]);
                    if is_linear {
                        by_coordinate[row as usize] += (share * theirs).sum();
                        sum = sum + share * own;
                    } else {
                        let pull = share * (theirs - own) * 2.0;
                        by_coordinate[row as usize] -= pull.sum();
                        sum = sum + pull;
                    }
                }
                sum.add_to(by_coordinate, column);
            }
        }
    }

    /// Turns a term's pulls into its part of the gradient, and clears them.
    #[inline(always)]
    fn collect<S: Simd>(&mut self, simd: S, index: usize, gradient: &mut [f64]) {
        let (term, pulls) = (&self.fit.layout.terms[index], &mut self.pulls[index]);
        let (inputs, lengths) = (&self.fit.observed.inputs, &self.fit.points[index].gap_lengths);
        if let [by_offset, by_slopes @ ..] = &mut gradient[term.amplitude.clone()] {
            *by_offset = dot(simd, inputs.ranks.row(0), &pulls.by_amplitude);
            let responses = &self.fit.points[index].responses;
            pulls.by_amplitude.iter_mut().zip(responses).for_each(|(pull, own)| *pull *= own);
            for (axis, slope) in by_slopes.iter_mut().enumerate() {
                *slope = dot(simd, inputs.ranks.row(1 + axis), &pulls.by_amplitude);
            }
        }
        pulls.by_amplitude.fill(0.0);
        let by_gap = &mut gradient[term.lengths.clone()];
        for (at, axis) in self.fit.axes.iter().enumerate() {
            if axis.gaps.len() == 1 {
                by_gap[axis.gaps.start] =
                    2.0 * Strip::of(simd, &std::mem::take(&mut pulls.by_length[at])).sum();
                continue;
            }
            for gap in axis.gaps.clone() {
                by_gap[gap] =
                    lengths[gap] * dot(simd, inputs.passed.row(gap), pulls.by_coordinate.row(at));
            }
            pulls.by_coordinate.row_mut(at).fill(0.0);
        }
    }
}

//! The covariance of two configurations: a constant plus the prior's terms, each with its own
//! length scales and an amplitude that may depend on the options.

use fearless_simd::{Simd, prelude::*};
use knobwise_numeric::Random;

use super::axes::Axis;
use super::inputs::Inputs;
use super::layout::{Form, Term};
use super::strip::{Stored, Strip};
use crate::dense::{self, Matrix, WIDE};

/// The prior variance of the mean.
pub(super) const CONSTANT: f64 = 1.0;

/// Options raise an amplitude by a factor of at most one more than this, but may lower it to
/// nothing. So they switch a term on and off, and several that raise it do not blow it up.
const HEADROOM: f64 = 3.0;

/// Replaces logarithms by their sizes, kept moderate however many options push the same way.
#[inline(always)]
pub(super) fn exponentiate<S: Simd>(simd: S, logs: &mut [f64]) {
    for at in (0..logs.len()).step_by(dense::LANES) {
        dense::store(dense::exp(dense::load(simd, logs, at).max(-24.0).min(12.0)), logs, at);
    }
}

/// Sets `sums` to the `rows` of `matrix` from `first` on, each times its factor.
#[inline(always)]
pub(super) fn combine<S: Simd>(
    simd: S,
    matrix: &Matrix,
    first: usize,
    factors: &[f64],
    sums: &mut [f64],
) {
    for column in (0..matrix.width()).step_by(WIDE) {
        let mut sum = Strip::splat(simd, 0.0);
        for (row, &factor) in (first..).zip(factors) {
            sum = Strip::load(simd, matrix.row(row), column).fused(Strip::splat(simd, factor), sum);
        }
        sum.store(sums, column);
    }
}

/// Of two rows whose length is a multiple of `WIDE`.
#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, left: &[f64], right: &[f64]) -> f64 {
    let mut sum = Strip::splat(simd, 0.0);
    for column in (0..left.len()).step_by(WIDE) {
        sum = Strip::load(simd, left, column).fused(Strip::load(simd, right, column), sum);
    }
    sum.sum()
}

/// Rows as one term sees them.
pub(super) struct Points {
    pub form: Form,
    /// One axis in each row, with 0 midway between its outer knots.
    pub coordinates: Matrix,
    /// Per row, and 0 in the padding. A linear term has none.
    pub amplitudes: Vec<f64>,
    /// Per row, the derivative of the log amplitude by the sum of its slopes.
    pub responses: Vec<f64>,
    pub gap_lengths: Vec<f64>,
}

impl Points {
    pub fn new(form: Form, axes: usize, rows: usize) -> Self {
        let coordinates = Matrix::zeros(axes, rows);
        let [amplitudes, responses] = [(); 2].map(|()| vec![0.0; coordinates.width()]);
        Self { form, amplitudes, responses, coordinates, gap_lengths: vec![] }
    }

    #[inline(always)]
    pub fn place<S: Simd>(
        &mut self,
        simd: S,
        term: &Term,
        values: &[f64],
        axes: &[Axis],
        inputs: &Inputs,
    ) {
        self.gap_lengths.clear();
        self.gap_lengths.extend(&values[term.lengths.clone()]);
        self.gap_lengths.resize(term.lengths.len().next_multiple_of(dense::LANES), 0.0);
        exponentiate(simd, &mut self.gap_lengths);
        for (index, axis) in axes.iter().enumerate() {
            let lengths = &self.gap_lengths[axis.gaps.clone()];
            combine(
                simd,
                &inputs.passed,
                axis.gaps.start,
                lengths,
                self.coordinates.row_mut(index),
            );
        }
        if self.form != Form::Linear {
            let trend = &values[term.amplitude.clone()];
            combine(simd, &inputs.ranks, 1, &trend[1..], &mut self.amplitudes);
            exponentiate(simd, &mut self.amplitudes);
            let size = libm::exp(trend[0]) * (1.0 + 1.0 / HEADROOM);
            for (amplitude, response) in self.amplitudes.iter_mut().zip(&mut self.responses) {
                *response = HEADROOM / (HEADROOM + *amplitude);
                *amplitude *= size * *response;
            }
            self.amplitudes[inputs.rows..].fill(0.0);
        }
    }

    /// For each pattern in the first `rows`, its block's share of the products (if linear) or the
    /// squared distances with the strip of `other` at `column`.
    #[inline(always)]
    pub fn tabulate<S: Simd>(
        &self,
        simd: S,
        (inputs, rows): (&Inputs, usize),
        (other, column): (&Self, usize),
        table: &mut [Stored],
    ) {
        for block in &inputs.blocks {
            let (slots, first_rows) = block.patterns(rows);
            let shares = &mut table[slots];
            shares.fill(Stored::default());
            for axis in block.axes.clone() {
                let (own, theirs) = (
                    self.coordinates.row(axis),
                    Strip::load(simd, other.coordinates.row(axis), column),
                );
                for (share, &row) in shares.iter_mut().zip(first_rows) {
                    let (own, sum) =
                        (Strip::splat(simd, own[row as usize]), Strip::of(simd, share));
                    let sum = match self.form {
                        Form::Linear => theirs.fused(own, sum),
                        Form::Curved => (theirs - own).fused(theirs - own, sum),
                    };
                    sum.store(&mut share.0, 0);
                }
            }
        }
    }
}

/// The sum of a row's shares.
#[inline(always)]
pub(super) fn look_up<S: Simd>(simd: S, table: &[Stored], slots: &[u32]) -> Strip<S> {
    let mut sum = Strip::splat(simd, 0.0);
    for &slot in slots {
        sum = sum + Strip::of(simd, &table[slot as usize]);
    }
    sum
}

/// The correlation at a squared distance, and its derivative by that.
#[inline(always)]
pub(super) fn correlation<S: Simd>(simd: S, squared: Strip<S>) -> (Strip<S>, Strip<S>) {
    let root = Strip::splat(simd, 12.0) / (squared + 12.0);
    let correlation = root * root;
    (correlation, correlation * root * (-1.0 / 6.0))
}

/// The deviation of a random wave's angular frequency along each axis. The [`correlation`] is a
/// mixture of Gaussians whose rates have a gamma distribution of shape 2.
pub(super) fn frequency(random: &mut Random) -> f64 {
    let rate = -libm::log((1.0 - random.unit()) * (1.0 - random.unit())) / 12.0;
    (2.0 * rate).sqrt()
}

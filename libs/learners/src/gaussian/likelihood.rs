//! The gradient of the negative log marginal likelihood.

use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};

use super::inputs::{Axis, Inputs};
use super::kernel::{Conditioned, Embedding, Observed};
use super::prior::{Form, Hyperparameters, TERMS, Term, Trend};
use crate::dense::{self, Fused, LANES, Matrix, TALL, WIDE, load, store};

pub(super) struct Likelihood<'a> {
    axes: &'a [Axis],
    observed: &'a Observed,
    factor: Matrix,
    inverse_factor: Matrix,
    /// Per term, its covariances and their derivatives.
    terms: [(Matrix, Matrix); TERMS.len()],
    /// One term's coordinates with one training row in each row, and then a column of ones.
    points: Matrix,
    /// Row after row, the gap on each axis and how far along it the row lies.
    places: Vec<(usize, f64)>,
}

fn set_trend_gradient(trend: &mut Trend, inputs: &Inputs, by_row: &[f64]) {
    trend.offset = by_row[..inputs.rows].iter().sum();
    for (slope, positions) in trend.slopes.iter_mut().zip(&inputs.positions) {
        *slope = positions.iter().zip(by_row).map(|(position, outer)| position.rank * outer).sum();
    }
}

impl<'a> Likelihood<'a> {
    pub fn new(axes: &'a [Axis], observed: &'a Observed) -> Self {
        let rows = observed.inputs.rows;
        let square = || Matrix::zeros(rows, rows);
        let mut points = Matrix::zeros(rows, axes.len() + 1);
        points.set_column(axes.len(), &vec![1.0; rows]);
        let places = |row: usize| {
            observed.inputs.positions.iter().map(move |all| (all[row].gap, all[row].along))
        };
        Self {
            axes,
            observed,
            factor: square(),
            inverse_factor: square(),
            terms: TERMS.map(|_| (square(), square())),
            points,
            places: (0..rows).flat_map(places).collect(),
        }
    }

    pub fn gradient(&mut self, hyper: &Hyperparameters) -> Hyperparameters {
        dispatch!(Level::new(), simd => self.gradient_with(simd, hyper))
    }

    #[inline(always)]
    fn gradient_with<S: Simd>(&mut self, simd: S, hyper: &Hyperparameters) -> Hyperparameters {
        let fit = Conditioned::new(
            simd,
            hyper,
            self.axes,
            self.observed,
            &mut self.factor,
            #[inline(always)]
            |index, row, column, covariance, derivative| {
                store(covariance, self.terms[index].0.row_mut(row), column);
                store(derivative, self.terms[index].1.row_mut(row), column);
            },
        );
        self.replace_factor_by_sensitivity(simd, &fit.weights);

        let mut gradient = hyper.clone();
        for (index, term) in gradient.terms.iter_mut().enumerate() {
            let by_amplitude = self.weigh_term(simd, index);
            set_trend_gradient(&mut term.amplitude, &self.observed.inputs, &by_amplitude);
            self.set_length_gradient(simd, index, &fit.embeddings[index], term);
        }
        let by_noise = fit.noise_variances.iter().enumerate();
        gradient.outlying =
            by_noise.map(|(row, variance)| self.factor.row(row)[row] * variance).collect();
        set_trend_gradient(&mut gradient.noise, &self.observed.inputs, &gradient.outlying);
        gradient.power = self.power_gradient(&fit, &gradient.outlying);
        gradient
    }

    /// The sensitivity `K⁻¹ - weights weightsᵀ` is twice the gradient by the covariance `K`.
    #[inline(always)]
    fn replace_factor_by_sensitivity<S: Simd>(&mut self, simd: S, weights: &[f64]) {
        let (inverse, rows) = (&mut self.inverse_factor, self.observed.inputs.rows);
        dense::invert_transposed(simd, &self.factor, inverse);
        for column in (0..rows).step_by(WIDE) {
            for first in (0..rows.min(column + WIDE)).step_by(TALL) {
                let tile = dense::product(simd, inverse, inverse, column..rows, first, column);
                dense::visit(
                    tile,
                    first,
                    column,
                    #[inline(always)]
                    |row, column, value| {
                        let value = load(simd, weights, column).fused(-weights[row], value);
                        store(value, self.factor.row_mut(row), column);
                    },
                );
            }
        }
    }

    /// Multiplies a term's derivatives by the sensitivity, and returns the gradient by each row's
    /// log amplitude.
    #[inline(always)]
    fn weigh_term<S: Simd>(&mut self, simd: S, index: usize) -> Vec<f64> {
        let ((covariances, derivatives), rows) =
            (&mut self.terms[index], self.observed.inputs.rows);
        let mut by_amplitude = vec![0.0; self.factor.width()];
        for row in 0..rows {
            let (stored, mut along_row) = (dense::diagonal_tile(row), f64x8::splat(simd, 0.0));
            let (sensitivities, covariances) = (self.factor.row(row), covariances.row(row));
            let derivatives = derivatives.row_mut(row);
            for column in (stored..rows).step_by(LANES) {
                let sensitivity = load(simd, sensitivities, column);
                store(sensitivity * load(simd, derivatives, column), derivatives, column);
                let weighted = sensitivity * load(simd, covariances, column);
                along_row += weighted;
                if column >= stored + WIDE {
                    dense::add(weighted, &mut by_amplitude, column);
                }
            }
            by_amplitude[row] += dense::sum(along_row);
        }
        by_amplitude
    }

    #[inline(always)]
    fn set_length_gradient<S: Simd>(
        &mut self,
        simd: S,
        index: usize,
        embedding: &Embedding,
        gradient: &mut Term,
    ) {
        let (axes, rows) = (self.axes.len(), self.observed.inputs.rows);
        for axis in 0..axes {
            self.points.set_column(axis, &embedding.coordinates.row(axis)[..rows]);
        }
        // Per gap, the gradient by the coordinates of its rows, and by its length through them.
        let mut by_gap = vec![[0.0; 2]; embedding.gap_lengths.len()];
        let mut pulls = Matrix::zeros(TALL, axes + 1);
        for first in (0..rows).step_by(TALL) {
            for column in (0..pulls.width()).step_by(WIDE) {
                let tile = dense::symmetric_product(
                    simd,
                    &self.terms[index].1,
                    &self.points,
                    first,
                    column,
                );
                dense::visit(
                    tile,
                    0,
                    column,
                    #[inline(always)]
                    |row, column, pull| store(pull, pulls.row_mut(row), column),
                );
            }
            for row in first..rows.min(first + TALL) {
                let (pull, point) = (pulls.row_mut(row - first), self.points.row(row));
                if embedding.form == Form::Matern {
                    let total = pull[axes];
                    for at in (0..axes).step_by(LANES) {
                        store(
                            (load(simd, point, at) * total - load(simd, pull, at)) * 2.0,
                            pull,
                            at,
                        );
                    }
                }
                for (&(gap, along), by_coordinate) in
                    self.places[row * axes..].iter().zip(&pull[..axes])
                {
                    let [by_shift, by_length] = by_gap[gap];
                    by_gap[gap] = [by_shift + by_coordinate, by_length + by_coordinate * along];
                }
            }
        }
        for (axis, relevance) in self.axes.iter().zip(&mut gradient.relevance) {
            // A longer gap moves the rows beyond it, and the origin by half as much.
            let mut beyond =
                -by_gap[axis.gaps.clone()].iter().map(|[by_shift, _]| by_shift).sum::<f64>() / 2.0;
            for gap in axis.gaps.clone().rev() {
                let [by_shift, by_length] = by_gap[gap];
                gradient.stretch[gap] = (by_length + beyond) * embedding.gap_lengths[gap];
                beyond += by_shift;
            }
            *relevance = gradient.stretch[axis.gaps.clone()].iter().sum();
        }
    }

    /// The power moves the warped targets, the Jacobian of their standardization, and the noise.
    fn power_gradient(&self, fit: &Conditioned, by_noise: &[f64]) -> f64 {
        const STEP: f64 = 1e-5;
        if !self.observed.target.is_logged {
            return 0.0;
        }
        let part = |power: f64| {
            let (warp, values) = self.observed.target.warp(power);
            let misfit: f64 =
                values.iter().zip(&fit.weights).map(|(value, weight)| value * weight).sum();
            misfit + values.len() as f64 * libm::log(warp.deviation)
        };
        let through_noise: f64 = by_noise
            .iter()
            .zip(&self.observed.target.offsets)
            .map(|(outer, inner)| outer * inner)
            .sum();
        (part(fit.warp.power + STEP) - part(fit.warp.power - STEP)) / (2.0 * STEP) + through_noise
    }
}

#[cfg(test)]
mod tests {
    use knobwise_numeric::Random;

    use super::super::{inputs, prior::Prior, warp::Target};
    use super::*;
    use crate::fixtures::{Table, rugged};

    #[test]
    fn the_gradient_matches_differences_and_every_instruction_set_gives_the_same_bits() {
        let rows = 37;
        let table = Table::random(0, rows, &[2, 4, 100, 2], rugged);
        let axes = inputs::axes(&table.features, 1);
        let observed = Observed {
            inputs: Inputs::new(&axes, &table.features, 0..rows),
            target: Target::new(&table.target),
        };
        let prior = Prior { axes: &axes, rows };
        let energy = |state: &[f64]| {
            let (mut factor, hyper) = (Matrix::zeros(rows, rows), prior.hyperparameters(state));
            let fit = dispatch!(Level::new(), simd => Conditioned::new(simd, &hyper, &axes, &observed, &mut factor, |_, _, _, _, _| {}));
            let of_row = |row: usize| {
                fit.warped[row] * fit.weights[row] / 2.0
                    + libm::log(factor.row(row)[row] * fit.warp.deviation)
            };
            (0..rows).map(of_row).sum::<f64>()
                + state.iter().map(|value| value * value / 2.0).sum::<f64>()
        };
        let mut random = Random::new(0, "state");
        let mut state: Vec<f64> = (0..prior.dimensions()).map(|_| 0.5 * random.normal()).collect();
        // Much noise keeps the covariance well conditioned, and so the differences accurate.
        state[1] = 1.5;
        let (mut likelihood, hyper) =
            (Likelihood::new(&axes, &observed), prior.hyperparameters(&state));
        let gradient = prior.gradient(&state, likelihood.gradient(&hyper));
        for (index, slope) in gradient.iter().enumerate() {
            let [before, after] = [-1e-5, 1e-5].map(|step| {
                let mut moved = state.clone();
                moved[index] += step;
                energy(&moved)
            });
            assert!(
                ((after - before) / 2e-5 - slope).abs() < 1e-4 * (1.0 + slope.abs()),
                "{index}: {slope}"
            );
        }
        let plain = dispatch!(Level::baseline(), simd => likelihood.gradient_with(simd, &hyper));
        assert_eq!(prior.gradient(&state, plain), gradient);
    }
}

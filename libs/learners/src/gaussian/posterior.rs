//! What one draw of the hyperparameters predicts.

use fearless_simd::{Level, Simd, dispatch};

use super::conditioned::Conditioned;
use super::inputs::Inputs;
use super::kernel::{CONSTANT, Points, combine, correlation, dot, exponentiate, look_up};
use super::layout::Form;
use super::links::MEDIAN_OUTLYING;
use super::process::Process;
use super::strip::{Stored, Strip};
use super::warp::Warp;
use crate::dense::{self, Matrix, TALL, WIDE};

/// All that a draw needs to predict, and would be slow to find again.
pub(super) struct Posterior {
    pub values: Vec<f64>,
    pub warp: Warp,
    pub weights: Vec<f64>,
}

/// Rows to predict, with room for the work on them.
pub(super) struct Asked<'a> {
    process: &'a Process,
    pub inputs: Inputs,
    points: Points,
    known: Points,
    table: Vec<Stored>,
    sums: Vec<Stored>,
}

impl<'a> Asked<'a> {
    pub fn new(process: &'a Process, inputs: Inputs) -> Self {
        let points = |rows| Points::new(Form::Linear, process.axes.len(), rows);
        Self {
            points: points(inputs.rows),
            known: points(process.observed.inputs.rows),
            table: vec![Stored::default(); inputs.slots],
            sums: vec![Stored::default(); inputs.rows],
            inputs,
            process,
        }
    }

    /// On the warped scale.
    pub fn means(&mut self, draw: &Posterior) -> Vec<f64> {
        dispatch!(Level::new(), simd => self.means_with(simd, draw))
    }

    #[inline(always)]
    pub fn means_with<S: Simd>(&mut self, simd: S, draw: &Posterior) -> Vec<f64> {
        let Self { process, inputs, points, known, table, sums } = self;
        let trained = &process.observed.inputs;
        let mut means = vec![CONSTANT * draw.weights.iter().sum::<f64>(); inputs.ranks.width()];
        for term in &process.layout.terms {
            (points.form, known.form) = (term.form, term.form);
            points.place(simd, term, &draw.values, &process.axes, inputs);
            known.place(simd, term, &draw.values, &process.axes, trained);
            if term.form == Form::Linear {
                let mut slopes = Vec::with_capacity(process.axes.len());
                for axis in 0..process.axes.len() {
                    slopes.push(dot(simd, known.coordinates.row(axis), &draw.weights));
                }
                combine(simd, &points.coordinates, 0, &slopes, &mut points.amplitudes);
                means.iter_mut().zip(&points.amplitudes).for_each(|(mean, part)| *mean += part);
                continue;
            }
            for column in (0..trained.rows).step_by(WIDE) {
                points.tabulate(simd, (inputs, inputs.rows), (known, column), table);
                let weights = Strip::load(simd, &draw.weights, column)
                    * Strip::load(simd, &known.amplitudes, column);
                for (row, sum) in sums.iter_mut().enumerate() {
                    let (shape, _) = correlation(simd, look_up(simd, table, inputs.slots_of(row)));
                    shape.fused(weights, Strip::of(simd, sum)).store(&mut sum.0, 0);
                }
            }
            for ((mean, sum), amplitude) in means.iter_mut().zip(&mut *sums).zip(&points.amplitudes)
            {
                *mean += amplitude * Strip::of(simd, &std::mem::take(sum)).sum();
            }
        }
        means.truncate(inputs.rows);
        means
    }
}

/// The variances of new measurements at `asked`, on the warped scale. `offsets` are predicted there.
pub(super) fn variances(
    fit: &mut Conditioned,
    values: &[f64],
    asked: &Inputs,
    offsets: &[f64],
) -> Vec<f64> {
    fit.update(values);
    dispatch!(Level::new(), simd => variances_with(simd, fit, values, asked, offsets))
}

/// Of one measurement at each of `asked`, on the warped scale.
#[inline(always)]
pub(super) fn noise_deviations<S: Simd>(
    simd: S,
    fit: &Conditioned,
    values: &[f64],
    asked: &Inputs,
    offsets: &[f64],
) -> Vec<f64> {
    let mut logs = vec![0.0; asked.ranks.width()];
    combine(simd, &asked.ranks, 0, &values[fit.layout.noise.clone()], &mut logs);
    for (log, &offset) in logs.iter_mut().zip(offsets) {
        *log += MEDIAN_OUTLYING + fit.warp.log_slope(offset);
    }
    exponentiate(simd, &mut logs);
    logs
}

#[inline(always)]
fn variances_with<S: Simd>(
    simd: S,
    fit: &mut Conditioned,
    values: &[f64],
    asked: &Inputs,
    offsets: &[f64],
) -> Vec<f64> {
    let trained = &fit.observed.inputs;
    let mut variances = noise_deviations(simd, fit, values, asked, offsets);
    let (mut priors, mut terms) = (vec![CONSTANT; variances.len()], vec![]);
    for term in &fit.layout.terms {
        let mut points = Points::new(term.form, fit.axes.len(), asked.rows);
        points.place(simd, term, values, fit.axes, asked);
        let own = match term.form {
            Form::Linear => points.coordinates.column_squares(fit.axes.len()),
            Form::Curved => {
                points.amplitudes.iter().map(|amplitude| amplitude * amplitude).collect()
            }
        };
        priors.iter_mut().zip(own).for_each(|(prior, own)| *prior += own);
        terms.push(points);
    }
    let mut cross = Matrix::zeros(trained.rows, WIDE);
    for column in (0..asked.rows).step_by(WIDE) {
        for row in 0..trained.rows.next_multiple_of(TALL) {
            cross.row_mut(row).fill(if row < trained.rows { CONSTANT } else { 0.0 });
        }
        for (known, points) in fit.points.iter().zip(&terms) {
            known.tabulate(simd, (trained, trained.rows), (points, column), &mut fit.table);
            let amplitudes = Strip::load(simd, &points.amplitudes, column);
            for row in 0..trained.rows {
                let mut covariance = look_up(simd, &fit.table, trained.slots_of(row));
                if known.form != Form::Linear {
                    covariance =
                        correlation(simd, covariance).0 * amplitudes * known.amplitudes[row];
                }
                covariance.add_to(cross.row_mut(row), 0);
            }
        }
        dense::solve_transposed(simd, &fit.factor, &mut cross, false);
        for (row, explained) in (column..).zip(cross.column_squares(trained.rows)) {
            variances[row] = variances[row] * variances[row] + (priors[row] - explained).max(0.0);
        }
    }
    variances
}

//! The process conditioned on the training rows, for one choice of hyperparameters.

use fearless_simd::{Level, Simd, dispatch};

use super::axes::Axis;
use super::inputs::Inputs;
use super::kernel::{CONSTANT, Points, combine, correlation, exponentiate, look_up};
use super::layout::{BEND, Form, Layout, POWER};
use super::strip::{Stored, Strip};
use super::warp::{Target, Warp};
use crate::dense::{self, Matrix, TALL, WIDE};

/// The least noise variance, as a share of a row's whole variance.
const JITTER: f64 = 1e-10;

/// The training rows.
pub(super) struct Observed {
    pub inputs: Inputs,
    pub target: Target,
}

pub(super) struct Conditioned<'a> {
    pub axes: &'a [Axis],
    pub layout: &'a Layout,
    pub observed: &'a Observed,
    /// Per term.
    pub points: Vec<Points>,
    /// Per term that is not linear, strip after strip down to the diagonal: the covariances, and
    /// their derivatives by the squared distance.
    pub covariances: Vec<Vec<[Stored; 2]>>,
    pub table: Vec<Stored>,
    /// The Cholesky factor of the covariance.
    pub factor: Matrix,
    pub warp: Warp,
    pub warped: Vec<f64>,
    pub noise_variances: Vec<f64>,
    /// The inverse covariance times the warped targets, padded with zeros.
    pub weights: Vec<f64>,
}

impl<'a> Conditioned<'a> {
    /// Only room; [`Self::update`] fills it.
    pub fn new(axes: &'a [Axis], layout: &'a Layout, observed: &'a Observed) -> Self {
        let rows = observed.inputs.rows;
        let factor = Matrix::zeros(rows, rows);
        Self {
            axes,
            layout,
            observed,
            points: layout
                .terms
                .iter()
                .map(|term| Points::new(term.form, axes.len(), rows))
                .collect(),
            covariances: vec![vec![]; layout.terms.len()],
            table: vec![Stored::default(); observed.inputs.slots],
            warp: Warp::default(),
            warped: vec![],
            noise_variances: vec![0.0; factor.width()],
            weights: vec![],
            factor,
        }
    }

    pub fn update(&mut self, values: &[f64]) {
        dispatch!(Level::new(), simd => self.update_with(simd, values));
    }

    #[inline(always)]
    pub fn update_with<S: Simd>(&mut self, simd: S, values: &[f64]) {
        let Observed { inputs, target } = self.observed;
        (self.warp, self.warped) = target.warp(values[POWER], values[BEND]);
        self.set_noise(simd, values);
        for (points, term) in self.points.iter_mut().zip(&self.layout.terms) {
            points.place(simd, term, values, self.axes, inputs);
        }
        self.set_covariances(simd);
        for row in 0..inputs.rows.next_multiple_of(TALL) {
            let noise = if row < inputs.rows { self.noise_variances[row] } else { 1.0 };
            let variance = &mut self.factor.row_mut(row)[row];
            *variance += JITTER * *variance + noise;
        }
        dense::cholesky(simd, &mut self.factor, JITTER * CONSTANT);
        self.weights.clone_from(&self.warped);
        self.weights.resize(self.factor.width(), 0.0);
        dense::solve(simd, &self.factor, &mut self.weights);
    }

    #[inline(always)]
    fn set_noise<S: Simd>(&mut self, simd: S, values: &[f64]) {
        let Observed { inputs, target } = self.observed;
        let logs = &mut self.noise_variances;
        combine(simd, &inputs.ranks, 0, &values[self.layout.noise.clone()], logs);
        let rows = target.offsets.iter().zip(&values[self.layout.outlying..]);
        for (log, (&offset, outlying)) in logs.iter_mut().zip(rows) {
            // Noise is a share of the measurement, so on the warped scale it depends on the offset.
            *log += outlying + self.warp.log_slope(offset);
        }
        exponentiate(simd, logs);
        logs.iter_mut().for_each(|deviation| *deviation *= *deviation);
    }

    #[inline(always)]
    fn set_covariances<S: Simd>(&mut self, simd: S) {
        let inputs = &self.observed.inputs;
        self.covariances.iter_mut().for_each(Vec::clear);
        for column in (0..inputs.rows).step_by(WIDE) {
            let end = inputs.rows.min(column + WIDE);
            let constant = Strip::load(simd, inputs.ranks.row(0), column) * CONSTANT;
            for row in 0..end.next_multiple_of(TALL) {
                (constant * f64::from(row < end)).store(self.factor.row_mut(row), column);
            }
            for (points, kept) in self.points.iter().zip(&mut self.covariances) {
                points.tabulate(simd, (inputs, end), (points, column), &mut self.table);
                let amplitudes = Strip::load(simd, &points.amplitudes, column);
                for row in 0..end {
                    let mut covariance = look_up(simd, &self.table, inputs.slots_of(row));
                    if points.form != Form::Linear {
                        let (shape, slope) = correlation(simd, covariance);
                        let amplitude = amplitudes * points.amplitudes[row];
                        covariance = shape * amplitude;
                        let mut both = [Stored::default(); 2];
                        covariance.store(&mut both[0].0, 0);
                        (slope * amplitude).store(&mut both[1].0, 0);
                        kept.push(both);
                    }
                    covariance.add_to(self.factor.row_mut(row), column);
                }
            }
        }
    }
}

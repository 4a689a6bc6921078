//! One process: draws of the hyperparameters, each conditioned on the same training rows.

use fearless_simd::{Level, Simd, dispatch};
use knobwise_numeric::{Features, Random};

use super::effort::{CLIMBING_STEPS, Effort};
use super::inputs::{Axis, Inputs, axes};
use super::kernel::{CONSTANT, Conditioned, Embedding, Observed};
use super::likelihood::Likelihood;
use super::prior::{Hyperparameters, MEDIAN_OUTLYING, Prior};
use super::sampler::Chain;
use super::warp::Target;
use crate::Interval;
use crate::columns::{mean, middle_mean};
use crate::dense::{self, Matrix, TALL, WIDE};

/// Rows are predicted this many at a time, to stay in the cache.
const BATCH: usize = 64;
/// Positions for about this many rows times axes are held at once.
const MOST_POSITIONS: usize = 1 << 20;

/// States of the prior. Single precision halves what is stored.
pub(crate) type Draws = Vec<Vec<f32>>;

pub(super) struct Process {
    axes: Vec<Axis>,
    observed: Observed,
    pub draws: Draws,
}

impl Process {
    /// The rows must be in random order, since chains start on the first of them.
    pub fn new(features: &Features, target: &[f64], guides: usize) -> Self {
        let axes = axes(features, guides);
        let inputs = Inputs::new(&axes, features, 0..target.len());
        Self { axes, observed: Observed { inputs, target: Target::new(target) }, draws: vec![] }
    }

    pub fn sample(&mut self, share: f64, random: &mut Random) {
        let Effort { chains, stages, draws } =
            Effort::new(self.observed.inputs.rows, self.axes.len(), share);
        let mut chains: Vec<_> = (0..chains).map(|_| Chain::default()).collect();
        for (stage, &(rows, steps)) in stages.iter().enumerate() {
            let prior = Prior { axes: &self.axes, rows };
            let Observed { inputs, target } = &self.observed;
            let observed = Observed { inputs: inputs.first(rows), target: target.first(rows) };
            let mut likelihood = Likelihood::new(&self.axes, &observed);
            let mut slopes = |state: &[f64]| {
                prior.gradient(state, likelihood.gradient(&prior.hyperparameters(state)))
            };
            for chain in &mut chains {
                chain.extend(prior.dimensions(), random);
                if stage == 0 {
                    (0..CLIMBING_STEPS).for_each(|_| chain.climb(&slopes(&chain.state)));
                    chain.extend(prior.dimensions(), random);
                }
                for to_go in (0..steps).rev() {
                    chain.walk(&slopes(&chain.state), random);
                    let spacing = steps / (draws + 1);
                    if stage + 1 == stages.len() && to_go % spacing == 0 && to_go / spacing < draws
                    {
                        self.draws.push(chain.state.iter().map(|&value| value as f32).collect());
                    }
                }
            }
        }
    }

    pub fn hyperparameters(&self) -> impl Iterator<Item = Hyperparameters> + '_ {
        let prior = Prior { axes: &self.axes, rows: self.observed.inputs.rows };
        let widen =
            |draw: &Vec<f32>| draw.iter().map(|&value| f64::from(value)).collect::<Vec<_>>();
        self.draws.iter().map(move |draw| prior.hyperparameters(&widen(draw)))
    }

    pub fn is_logged(&self) -> bool {
        self.observed.target.is_logged
    }

    /// Predictions, with bounds `deviations` standard deviations away; 0 saves most of the work.
    pub fn predict(&self, features: &Features, deviations: f64) -> Vec<Interval> {
        let mut predictions = Vec::with_capacity(features.rows());
        let chunk = (MOST_POSITIONS / self.axes.len().max(32)).max(16 * BATCH);
        for start in (0..features.rows()).step_by(chunk) {
            let end = features.rows().min(start + chunk);
            let batch =
                |start: usize| Inputs::new(&self.axes, features, start..end.min(start + BATCH));
            let batches: Vec<_> = (start..end).step_by(BATCH).map(batch).collect();
            let by_draw = self.hyperparameters().map(
                |hyper| dispatch!(Level::new(), simd => self.predict_offsets(simd, &hyper, &batches, deviations)),
            );
            predictions.extend(self.consensus(&by_draw.collect::<Vec<_>>(), deviations));
        }
        predictions
    }

    /// What the process predicts for each training row from the other rows.
    pub fn leave_one_out(&self) -> Vec<f64> {
        let by_draw = self
            .hyperparameters()
            .map(|hyper| dispatch!(Level::new(), simd => self.left_out_offsets(simd, &hyper)));
        self.consensus(&by_draw.collect::<Vec<_>>(), 0.0).map(|row| row.predicted).collect()
    }

    /// Joins the draws' offsets. Their disagreement widens the interval.
    fn consensus(
        &self,
        by_draw: &[Vec<Interval>],
        deviations: f64,
    ) -> impl Iterator<Item = Interval> {
        let mut offsets = vec![];
        (0..by_draw[0].len()).map(move |row| {
            offsets.clear();
            offsets.extend(by_draw.iter().map(|draw| draw[row].predicted));
            let centre = middle_mean(&mut offsets);
            let predicted = self.observed.target.value(centre);
            if deviations == 0.0 {
                return Interval::exactly(predicted);
            }
            offsets.iter_mut().for_each(|offset| *offset = (*offset - centre) * (*offset - centre));
            let disagreement = deviations * mean(&offsets).sqrt();
            let reach = |of: fn(Interval) -> f64| {
                let own =
                    by_draw.iter().map(|draw| of(draw[row])).sum::<f64>() / by_draw.len() as f64;
                libm::hypot(own, disagreement)
            };
            let low = self.observed.target.value(centre - reach(|own| own.predicted - own.low));
            let high = self.observed.target.value(centre + reach(|own| own.high - own.predicted));
            Interval { low, predicted, high }
        })
    }

    fn condition(&self, hyper: &Hyperparameters) -> (Conditioned, Matrix) {
        let mut factor = Matrix::zeros(self.observed.inputs.rows, self.observed.inputs.rows);
        let fit = dispatch!(Level::new(), simd => Conditioned::new(
            simd,
            hyper,
            &self.axes,
            &self.observed,
            &mut factor,
            |_, _, _, _, _| {},
        ));
        (fit, factor)
    }

    #[inline(always)]
    fn left_out_offsets<S: Simd>(&self, simd: S, hyper: &Hyperparameters) -> Vec<Interval> {
        let (fit, factor) = self.condition(hyper);
        let mut inverse = Matrix::zeros(factor.width(), factor.width());
        dense::invert_transposed(simd, &factor, &mut inverse);
        let precisions = inverse.column_squares(fit.warped.len());
        let offset = |(row, warped): (usize, &f64)| {
            let predicted =
                self.observed.target.unwarp(fit.warp, warped - fit.weights[row] / precisions[row]);
            Interval::exactly(predicted)
        };
        fit.warped.iter().enumerate().map(offset).collect()
    }

    #[inline(always)]
    fn predict_offsets<S: Simd>(
        &self,
        simd: S,
        hyper: &Hyperparameters,
        batches: &[Inputs],
        deviations: f64,
    ) -> Vec<Interval> {
        let (rows, target) = (self.observed.inputs.rows, &self.observed.target);
        let (fit, factor) = self.condition(hyper);
        let mut cross = Matrix::zeros(rows, BATCH);
        let mut offsets = vec![];
        for batch in batches {
            let embeddings: Vec<_> =
                hyper.terms.iter().map(|term| Embedding::new(term, &self.axes, batch)).collect();
            let mut means = [0.0; BATCH];
            for first in (0..rows).step_by(TALL) {
                for row in first..first + TALL {
                    cross.row_mut(row).fill(if row < rows { CONSTANT } else { 0.0 });
                }
                for (trained, asked) in fit.embeddings.iter().zip(&embeddings) {
                    for column in (0..batch.rows).step_by(WIDE) {
                        trained.covariances(
                            simd,
                            asked,
                            (first, column),
                            #[inline(always)]
                            |row, column, covariance, _| {
                                dense::add(covariance, cross.row_mut(row), column);
                            },
                        );
                    }
                }
                for row in first..first + TALL {
                    for (mean, covariance) in means.iter_mut().zip(cross.row(row)) {
                        *mean += covariance * fit.weights[row];
                    }
                }
            }
            let predicted = means[..batch.rows].iter().map(|&mean| target.unwarp(fit.warp, mean));
            if deviations == 0.0 {
                offsets.extend(predicted.map(Interval::exactly));
                continue;
            }
            dense::solve_transposed(simd, &factor, &mut cross, false);
            let (explained, noise_logs) = (cross.column_squares(rows), hyper.noise.logs(batch));
            for (row, predicted) in predicted.enumerate() {
                let prior =
                    CONSTANT + embeddings.iter().map(|term| term.variance(row)).sum::<f64>();
                let noise = fit.warp.noise_variance(noise_logs[row] + MEDIAN_OUTLYING, predicted);
                let reach = deviations * ((prior - explained[row]).max(0.0) + noise).sqrt();
                let [low, high] =
                    [-reach, reach].map(|reach| target.unwarp(fit.warp, means[row] + reach));
                offsets.push(Interval { low, predicted, high });
            }
        }
        offsets
    }
}

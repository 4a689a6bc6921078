//! One process: draws of the hyperparameters, each conditioned on the same training rows.

use std::ops::Range;
use std::sync::OnceLock;

use fearless_simd::{Level, dispatch};
use knobwise_cores::map;
use knobwise_numeric::{Features, Random};

use super::Regional;
use super::axes::{Axis, axes};
use super::conditioned::{Conditioned, Observed};
use super::consensus::Opinions;
use super::effort::Effort;
use super::groups::groups;
use super::inputs::{Inputs, blocks};
use super::layout::{Layout, POWER};
use super::likelihood::Likelihood;
use super::links::Links;
use super::posterior::{Asked, Posterior, variances};
use super::prior::prior;
use super::sampler::Chain;
use super::warp::Target;
use crate::columns::{deviation, mean};
use crate::dense::{self, Matrix};
use crate::{Interval, Plausible};

/// Rows are predicted this many at a time, to stay in the cache.
const BATCH: usize = 512;
/// A variance costs far more than a mean, and differs little between draws.
const MOST_DRAWS_FOR_VARIANCES: usize = 6;

/// States of the prior. Single precision halves what is stored.
pub(crate) type Draws = Vec<Vec<f32>>;

pub(super) struct Process {
    pub axes: Vec<Axis>,
    blocks: Vec<Range<usize>>,
    pub layout: Layout,
    pub observed: Observed,
    pub draws: Draws,
    posteriors: OnceLock<Vec<Posterior>>,
}

impl Process {
    /// The last `guides` columns are guides.
    pub fn new(features: &Features, target: &[f64], guides: usize) -> Self {
        let options = features.columns().len() - guides;
        let axes = axes(features, options, groups(&features.columns()[..options]));
        let (blocks, layout) = (blocks(&axes, features), Layout::new(&axes));
        let inputs = Inputs::new(&axes, &blocks, features, 0..target.len());
        let observed = Observed { inputs, target: Target::new(target) };
        Self { axes, blocks, layout, observed, draws: vec![], posteriors: OnceLock::new() }
    }

    /// `features` are those of `new`. They must be in random order, since chains start on the first.
    pub fn sample(&mut self, features: &Features, share: f64, seed: u64) {
        let effort = Effort::new(features.rows(), self.axes.len(), share);
        let prior = self.prior();
        let first = |&(rows, _): &(usize, usize)| Observed {
            inputs: self.inputs(features, 0..rows),
            target: self.observed.target.first(rows),
        };
        let observed: Vec<_> = effort.stages.iter().map(first).collect();
        let run = |index: usize| {
            let (mut chain, mut draws) =
                (Chain::new(Random::new(seed, &index.to_string())), vec![]);
            for (&(rows, steps), observed) in effort.stages.iter().zip(&observed) {
                let mut likelihood =
                    Likelihood::new(Conditioned::new(&self.axes, &self.layout, observed));
                draws = chain.run(prior.dimensions(rows), steps, effort.draws, |state| {
                    let values = prior.values(state);
                    prior.gradient(state, &values, &likelihood.gradient(&values))
                });
            }
            draws
        };
        self.draws = map("learning", 0..effort.chains, run).concat();
    }

    pub fn inputs(&self, features: &Features, rows: Range<usize>) -> Inputs {
        Inputs::new(&self.axes, &self.blocks, features, rows)
    }

    pub fn prior(&self) -> Links {
        prior(&self.axes, &self.layout, deviation(&self.observed.target.offsets))
    }

    pub fn conditioned(&self) -> Conditioned<'_> {
        Conditioned::new(&self.axes, &self.layout, &self.observed)
    }

    pub fn posteriors(&self) -> &[Posterior] {
        self.posteriors.get_or_init(|| {
            let (prior, mut fit) = (self.prior(), self.conditioned());
            let posterior = |draw: &Vec<f32>| {
                let values = prior.values(&Vec::from_iter(draw.iter().copied().map(f64::from)));
                fit.update(&values);
                Posterior { values, warp: fit.warp, weights: fit.weights.clone() }
            };
            self.draws.iter().map(posterior).collect()
        })
    }

    fn predict_batch(&self, inputs: Inputs, deviations: f64) -> Vec<Interval> {
        let (draws, target) = (self.posteriors(), &self.observed.target);
        let (mut asked, mut opinions) = (Asked::new(self, inputs), Opinions::default());
        let mut fit = (deviations > 0.0).then(|| self.conditioned());
        for (index, draw) in draws.iter().enumerate() {
            let means = asked.means(draw);
            let offsets = Vec::from_iter(means.iter().map(|&mean| target.unwarp(draw.warp, mean)));
            if let Some(fit) = &mut fit
                && index % draws.len().div_ceil(MOST_DRAWS_FOR_VARIANCES) == 0
            {
                let variances = variances(fit, &draw.values, &asked.inputs, &offsets);
                let reaches = |(&mean, variance): (&f64, f64)| {
                    target.reaches(draw.warp, mean, deviations * variance.sqrt())
                };
                opinions.reaches.push(means.iter().zip(variances).map(reaches).collect());
            }
            opinions.offsets.push(offsets);
        }
        opinions.consensus(target, deviations)
    }
}

impl Regional for Process {
    fn predict(&self, features: &Features, deviations: f64) -> Vec<Interval> {
        let batch = |rows| self.predict_batch(self.inputs(features, rows), deviations);
        map("predicting", knobwise_cores::blocks(features.rows(), BATCH), batch).concat()
    }

    fn plausible(&self, features: &Features, count: usize, seed: u64) -> Option<Plausible> {
        Some(self.draw_values(features, count, seed))
    }

    fn leave_one_out(&self) -> Vec<f64> {
        let (mut fit, target) = (self.conditioned(), &self.observed.target);
        let mut inverse = Matrix::zeros(fit.factor.width(), fit.factor.width());
        let offsets = |draw: &Posterior| {
            fit.update(&draw.values);
            dispatch!(Level::new(), simd => dense::invert_transposed(simd, &fit.factor, &mut inverse));
            let precisions = inverse.column_squares(fit.warped.len());
            let offset = |(row, warped): (usize, &f64)| {
                target.unwarp(fit.warp, warped - fit.weights[row] / precisions[row])
            };
            fit.warped.iter().enumerate().map(offset).collect()
        };
        let offsets = self.posteriors().iter().map(offsets).collect();
        let consensus = Opinions { offsets, reaches: vec![] }.consensus(target, 0.0);
        consensus.iter().map(|row| row.predicted).collect()
    }

    fn draws(&self) -> &Draws {
        &self.draws
    }

    fn power(&self) -> Option<f64> {
        let powers = || Vec::from_iter(self.posteriors().iter().map(|draw| draw.values[POWER]));
        self.observed.target.is_logged.then(|| mean(&powers()))
    }
}

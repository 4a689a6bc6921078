//! Values that measuring some rows might give, drawn jointly.
//!
//! A function is drawn from the prior, and corrected by what the process makes of its misfit at the
//! training rows (Matheron's rule). That spares the covariance of all asked rows.

use std::f64::consts::TAU;

use fearless_simd::{Level, Simd, dispatch};
use knobwise_cores::map;
use knobwise_numeric::{Features, Random};

use super::conditioned::Conditioned;
use super::inputs::Inputs;
use super::kernel::{CONSTANT, Points, combine, frequency};
use super::layout::Form;
use super::posterior::{Asked, Posterior, noise_deviations};
use super::process::Process;
use crate::{Plausible, dense};

/// A curved term is a sum of so many waves. Any number gives the right covariance.
const WAVES: usize = 32;

/// The sine of so many turns to within 0.002, in a form that vectorises.
#[inline(always)]
fn sine(turns: f64) -> f64 {
    let phase = turns - turns.round_ties_even();
    let parabola = 8.0 * phase * (1.0 - 2.0 * phase.abs());
    parabola * (0.775 + 0.225 * parabola.abs())
}

/// One function of the prior, at the training rows and at the asked ones.
#[inline(always)]
fn from_prior<S: Simd>(
    simd: S,
    fit: &Conditioned,
    values: &[f64],
    asked: &Inputs,
    random: &mut Random,
) -> [Vec<f64>; 2] {
    let (level, axes) = (random.normal() * CONSTANT.sqrt(), fit.axes.len());
    let mut sums = [fit.factor.width(), asked.ranks.width()].map(|width| vec![level; width]);
    let mut along = sums.clone();
    for (term, known) in fit.layout.terms.iter().zip(&fit.points) {
        let mut points = Points::new(term.form, axes, asked.rows);
        points.place(simd, term, values, fit.axes, asked);
        let (is_linear, height) = (term.form == Form::Linear, (2.0 / WAVES as f64).sqrt());
        for _ in 0..if is_linear { 1 } else { WAVES } {
            let scale = if is_linear { 1.0 } else { frequency(random) / TAU };
            let direction = Vec::from_iter((0..axes).map(|_| scale * random.normal()));
            let phase = random.unit();
            for (side, points) in [known, &points].into_iter().enumerate() {
                combine(simd, &points.coordinates, 0, &direction, &mut along[side]);
                let rows = along[side].iter().zip(&points.amplitudes);
                for (sum, (&along, amplitude)) in sums[side].iter_mut().zip(rows) {
                    *sum +=
                        if is_linear { along } else { height * amplitude * sine(along + phase) };
                }
            }
        }
    }
    sums
}

impl Process {
    /// So many lists of values, with noise. Its draws of the hyperparameters take turns.
    pub(super) fn draw_values(&self, features: &Features, count: usize, seed: u64) -> Plausible {
        let draws = self.posteriors();
        let of_draw = |(first, draw): (usize, &Posterior)| {
            let mut fit = self.conditioned();
            let mut asked = Asked::new(self, self.inputs(features, 0..features.rows()));
            fit.update(&draw.values);
            let mut random = Random::new(seed, &format!("plausible values {first}"));
            let turns = (first..count).step_by(draws.len());
            Vec::from_iter(turns.map(|_| measured(&fit, draw, &mut asked, &mut random)))
        };
        map("drawing plausible values", draws.iter().enumerate().take(count), of_draw).concat()
    }
}

fn measured(
    fit: &Conditioned,
    Posterior { values, warp, .. }: &Posterior,
    asked: &mut Asked,
    random: &mut Random,
) -> Vec<f64> {
    let [known, prior] =
        dispatch!(Level::new(), simd => from_prior(simd, fit, values, &asked.inputs, random));
    let (target, mut weights) = (&fit.observed.target, vec![0.0; known.len()]);
    for (row, warped) in fit.warped.iter().enumerate() {
        weights[row] = warped - known[row] - fit.noise_variances[row].sqrt() * random.normal();
    }
    dispatch!(Level::new(), simd => dense::solve(simd, &fit.factor, &mut weights));

    let mut drawn = asked.means(&Posterior { values: values.clone(), warp: *warp, weights });
    drawn.iter_mut().zip(prior).for_each(|(correction, prior)| *correction += prior);
    let offsets = Vec::from_iter(drawn.iter().map(|&value| target.unwarp(*warp, value)));
    let noise = dispatch!(Level::new(), simd => {
        noise_deviations(simd, fit, values, &asked.inputs, &offsets)
    });
    let with_noise = |(value, noise): (f64, f64)| {
        target.value(target.unwarp(*warp, value + noise * random.normal()))
    };
    drawn.into_iter().zip(noise).map(with_noise).collect()
}

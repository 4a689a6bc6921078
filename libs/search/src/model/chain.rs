//! A Markov chain over a model's settings, which moves on with each trial.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use knobwise_numeric::Random;

use super::Evidence;
use super::fit::{Fit, factor};
use super::guess::Guess;
use super::linear::Triangle;
use super::metric::{Pairs, Placed};
use super::posterior::Posterior;
use super::prior::{Draw, Kernel, metric};
use super::warp::Warp;
use crate::Dimension;

/// States kept for predictions.
const DRAWS: usize = 4;
/// Bounds the steps from one kept state to the next, times the cube of the trials.
const WORK: usize = 10_000_000;

#[derive(Clone)]
pub(crate) struct Chain {
    /// The latest states, the current one last.
    draws: Vec<Draw>,
}

/// The chain's current state, with what its likelihood was computed from.
struct Walk<'a> {
    dimensions: &'a [Dimension],
    points: Vec<&'a [f64]>,
    values: Vec<f64>,
    draw: Draw,
    warped: (Vec<f64>, f64),
    placed: Vec<Vec<Placed>>,
    pairs: Pairs,
    spare: Pairs,
    factor: Triangle,
    likelihood: f64,
}

impl Chain {
    pub fn new(dimensions: &[Dimension], is_noisy: bool, hints: Range<usize>) -> Self {
        Self { draws: vec![Draw::central(dimensions, is_noisy, hints)] }
    }

    /// `effort` is 1 after a single trial, and more after many at once.
    pub fn advance(
        &mut self,
        dimensions: &[Dimension],
        evidence: &Evidence,
        effort: usize,
        random: &mut Random,
    ) {
        let (points, values): (Vec<&[f64]>, Vec<f64>) = evidence.exact.iter().copied().unzip();
        if values.iter().all(|&value| value == values[0]) {
            return;
        }
        // A step costs the cube of the trials, while each further trial changes less.
        let affordable = WORK / points.len().pow(3);
        let steps = effort
            * (2 * (dimensions.len() + 4 + guess_steps(&self.draws[0]))).min(affordable).max(2);
        let draw = self.draws.pop().expect("a chain has a state");
        self.draws.clear();
        dispatch!(Level::new(), _ => {
            let mut walk = Walk::new(dimensions, points, values, draw);
            for _ in 0..DRAWS {
                for _ in 0..steps {
                    walk.step(random);
                }
                self.draws.push(walk.draw.clone());
            }
        });
    }

    /// A model for each of the latest states. There is none before the first exact value.
    pub fn posteriors(&self, dimensions: &[Dimension], evidence: &Evidence) -> Vec<Posterior> {
        let draws = self.draws.iter().filter(|_| !evidence.exact.is_empty());
        knobwise_cores::map("fitting draws", draws, |draw| {
            Posterior::new(dimensions, draw, evidence)
        })
    }
}

impl<'a> Walk<'a> {
    #[inline(always)]
    fn new(
        dimensions: &'a [Dimension],
        points: Vec<&'a [f64]>,
        values: Vec<f64>,
        draw: Draw,
    ) -> Self {
        let mut pairs = Pairs::zeros(points.len());
        let mut placed = Vec::new();
        for (index, dimension) in dimensions.iter().enumerate() {
            placed.push(metric(dimension, &draw.dimensions[index]).place_all(&points, index));
            pairs.add(&placed[index], 1.0);
        }
        let warped = unexplained(&points, &values, &draw.hints, draw.warp, &draw.guess);
        let (spare, mut factor) = (pairs.clone(), Triangle::zeros(points.len()));
        let kernel = Kernel::new(draw.kernel, &draw);
        let likelihood = likelihood(&pairs, kernel, &warped, &mut factor);
        Self { dimensions, points, values, draw, warped, placed, pairs, spare, factor, likelihood }
    }

    fn rewarped(&self, warp: f64, guess: Vec<f64>) -> (f64, Vec<f64>, (Vec<f64>, f64)) {
        let warped = unexplained(&self.points, &self.values, &self.draw.hints, warp, &guess);
        (warp, guess, warped)
    }

    /// One step of Metropolis. Proposals leave the prior as it is, so only likelihoods are compared.
    #[inline(always)]
    fn step(&mut self, random: &mut Random) {
        let count = self.dimensions.len();
        let (mut kernel, mut warped, mut moved) = (self.draw.kernel, None, None);
        // A quarter of the steps, or more, go to the settings that all dimensions share.
        let choice = random.below(count + guess_steps(&self.draw) + count.max(12) / 3);
        if choice < count {
            let mut numbers = self.draw.dimensions[choice].clone();
            let width = 0.2 + 0.8 * random.unit();
            if numbers.len() == 1 || random.below(2) == 0 {
                numbers[0] = nudge(numbers[0], width, random);
            } else {
                for number in &mut numbers[1..] {
                    if random.below(2) == 0 {
                        *number = nudge(*number, width, random);
                    }
                }
            }
            let placed = metric(&self.dimensions[choice], &numbers).place_all(&self.points, choice);
            self.spare.copy_from(&self.pairs);
            self.spare.add(&self.placed[choice], -1.0);
            self.spare.add(&placed, 1.0);
            moved = Some((numbers, placed));
        } else if choice < count + guess_steps(&self.draw) {
            let (mut guess, width) = (self.draw.guess.clone(), 0.1 + 0.9 * random.unit());
            let (shape, contexts) = guess.split_at_mut(2);
            let part = if random.below(2) == 0 { shape } else { contexts };
            for _ in 0..1 + random.below(2) {
                let number = &mut part[random.below(part.len())];
                *number = nudge(*number, width, random);
            }
            warped = Some(self.rewarped(self.draw.warp, guess));
        } else if let Some(number) = kernel.get_mut(random.below(6)) {
            *number = nudge(*number, 0.1 + 0.6 * random.unit(), random);
        } else {
            let number = nudge(self.draw.warp, 0.1 + 0.4 * random.unit(), random);
            warped = Some(self.rewarped(number, self.draw.guess.clone()));
        }
        let likelihood = likelihood(
            if moved.is_some() { &self.spare } else { &self.pairs },
            Kernel::new(kernel, &self.draw),
            warped.as_ref().map_or(&self.warped, |(.., warped)| warped),
            &mut self.factor,
        );
        if likelihood - self.likelihood > libm::log(random.unit()) {
            (self.likelihood, self.draw.kernel) = (likelihood, kernel);
            if let Some(moved) = moved {
                (self.draw.dimensions[choice], self.placed[choice]) = moved;
                std::mem::swap(&mut self.pairs, &mut self.spare);
            }
            if let Some(warped) = warped {
                (self.draw.warp, self.draw.guess, self.warped) = warped;
            }
        }
    }
}

/// The guess takes as many of the steps as this many dimensions.
fn guess_steps(draw: &Draw) -> usize {
    (2 * draw.guess.len()).min(24)
}

/// As [`Warp::apply_all`], less the guess.
fn unexplained(
    points: &[&[f64]],
    values: &[f64],
    hints: &Range<usize>,
    warp: f64,
    guess: &[f64],
) -> (Vec<f64>, f64) {
    let mut warped = Warp::new(values, warp).apply_all(values);
    Guess::new(hints, guess, warp, points).subtract(points, &mut warped.0);
    warped
}

/// Keeps a standard normal number standard normal. A `width` of 1 draws it afresh.
fn nudge(number: f64, width: f64, random: &mut Random) -> f64 {
    (1.0 - width * width).sqrt() * number + width * random.normal()
}

/// The log likelihood, with the mean and the amplitude integrated out.
#[inline(always)]
fn likelihood(
    pairs: &Pairs,
    kernel: Kernel,
    (warped, log_slopes): &(Vec<f64>, f64),
    into: &mut Triangle,
) -> f64 {
    factor(pairs, kernel, into);
    let fit = Fit::new(into, warped);
    let pivots: f64 = (0..into.size).map(|row| libm::log(into.at(row, row))).sum();
    let free = (into.size - 1) as f64;
    log_slopes - pivots - 0.5 * (libm::log(fit.precision) + free * libm::log(fit.variance))
}

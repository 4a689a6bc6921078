//! A model for each objective, for each limit and for failing, and the trials that they see.

use std::ops::Range;
use std::sync::OnceLock;

use knobwise_numeric::Random;

use super::{Method, Search, Settings};
use crate::candidates::Candidate;
use crate::model::{Chain, Evidence, Posterior};
use crate::{Dimension, Outcome, Trial};

/// A model costs the cube of its trials, so it sees no more than these.
const MOST_TRIALS: usize = 256;
/// After so many trials, one more hardly moves a model's settings. They then follow one trial late,
/// so that a second core can find them while the first chooses. Predictions still see every trial.
const SETTLED_TRIALS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Objective(usize),
    /// Minus a margin.
    Excess(usize),
    /// 1 for a trial without values, and -1 for the others.
    Failure,
}

#[derive(Clone)]
pub(super) struct Models(Vec<(Quantity, Chain)>);

/// Several draws of each model.
pub(super) struct Forecast {
    /// Empty for an objective that has no value yet.
    pub objectives: Vec<Vec<Posterior>>,
    /// For each limit and for failing, each draw with the warped value that must not be exceeded.
    pub hazards: Vec<Vec<(Posterior, f64)>>,
    /// The trials that the models have seen.
    pub seen: Vec<usize>,
}

impl Models {
    /// `hints` are the places of a [`Guidance`](crate::guide::Guidance), if there is one.
    pub fn new(dimensions: &[Dimension], settings: &Settings, hints: &[Range<usize>]) -> Self {
        let quantities = (0..settings.objectives)
            .map(Quantity::Objective)
            .chain((0..settings.limits).map(Quantity::Excess))
            .chain([Quantity::Failure]);
        let chain = |at: usize| {
            Chain::new(dimensions, settings.is_noisy, hints.get(at).cloned().unwrap_or_default())
        };
        Self(quantities.enumerate().map(|(at, quantity)| (quantity, chain(at))).collect())
    }
}

impl Forecast {
    /// The objectives expected of each point.
    pub fn medians(&self, points: &[&[f64]]) -> Vec<Vec<f64>> {
        let mut medians = vec![vec![0.0; self.objectives.len()]; points.len()];
        for (objective, draws) in self.objectives.iter().enumerate() {
            for draw in draws {
                for (median, belief) in medians.iter_mut().zip(draw.predict(points, false)) {
                    median[objective] += draw.median(belief) / draws.len() as f64;
                }
            }
        }
        medians
    }
}

impl Search {
    /// Records trials, of which `told` are the points.
    pub(super) fn learn_from(&mut self, told: Vec<Candidate>, trials: Vec<Trial>) {
        let count = told.len();
        let learns = count > 0 && self.settings.method == Method::Model;
        if learns && let Some(next) = self.next_models.take() {
            self.models = next.into_inner().unwrap_or_else(|| self.learn(1));
        }
        self.tried.extend(told);
        self.trials.extend(trials);
        if learns && count == 1 && self.trials.len() > SETTLED_TRIALS {
            self.next_models = Some(OnceLock::new());
        } else if learns {
            self.models = self.learn(count);
        }
    }

    /// Does `work`, and beside it finds the models that have the latest trial.
    pub(super) fn while_learning<T: Send>(
        &self,
        work: impl FnOnce() -> Option<T> + Send,
    ) -> Option<T> {
        let Some(next) = &self.next_models else { return work() };
        let done = knobwise_cores::map("choosing a trial", [Some(work), None], |work| {
            if work.is_none() {
                next.get_or_init(|| self.learn(1));
            }
            work?()
        });
        done.into_iter().flatten().next()
    }

    /// The models after `count` further trials.
    fn learn(&self, count: usize) -> Models {
        let random = &mut Random::new(self.settings.seed, &format!("learn {}", self.trials.len()));
        let (seen, mut models) = (self.seen(), self.models.clone());
        for (quantity, chain) in &mut models.0 {
            let evidence = self.evidence(*quantity, &seen);
            chain.advance(self.candidates.dimensions(), &evidence, count.min(128), random);
        }
        models
    }

    pub(super) fn forecast(&self) -> Forecast {
        let mut forecast =
            Forecast { objectives: Vec::new(), hazards: Vec::new(), seen: self.seen() };
        for (quantity, chain) in &self.models.0 {
            let evidence = self.evidence(*quantity, &forecast.seen);
            let draws = || chain.posteriors(self.candidates.dimensions(), &evidence);
            let limit = |draw: Posterior| {
                let limit = match quantity {
                    Quantity::Failure => (draw.warped(-1.0) + draw.warped(1.0)) / 2.0,
                    _ => draw.warped(0.0),
                };
                (draw, limit)
            };
            // One value throughout, and that on the safe side, gives no cause for concern.
            let is_safe = |&(_, value): &(_, f64)| value <= 0.0 && value == evidence.exact[0].1;
            if let Quantity::Objective(_) = quantity {
                forecast.objectives.push(draws());
            } else if !evidence.exact.iter().all(is_safe) {
                forecast.hazards.push(draws().into_iter().map(limit).collect());
            }
        }
        forecast
    }

    /// The feasible trials, with their objectives freed of noise as far as the models can.
    pub(super) fn believed(&self, forecast: &Forecast) -> (Vec<usize>, Vec<Vec<f64>>) {
        if !self.settings.is_noisy {
            return self.feasible();
        }
        let is_feasible = |&index: &usize| self.trials[index].outcome.feasible().is_some();
        let indices: Vec<usize> = forecast.seen.iter().copied().filter(is_feasible).collect();
        let points: Vec<&[f64]> = indices.iter().map(|&i| &self.tried[i].coordinates[..]).collect();
        (indices, forecast.medians(&points))
    }

    fn evidence(&self, quantity: Quantity, seen: &[usize]) -> Evidence<'_> {
        let mut evidence = Evidence::default();
        for &index in seen {
            let point = &self.tried[index].coordinates[..];
            match (quantity, &self.trials[index].outcome) {
                (Quantity::Objective(which), Outcome::Measured { objectives, .. }) => {
                    evidence.exact.push((point, objectives[which]));
                }
                (Quantity::Objective(which), Outcome::TimedOut { at_least })
                    if let Some(bound) = at_least[which] =>
                {
                    evidence.bounded.push((point, bound));
                }
                // A failure says nothing of the values near it, and has a model of its own.
                (Quantity::Objective(_), Outcome::Failed) => {}
                (Quantity::Objective(_), _) => evidence.spent.push(point),
                (Quantity::Excess(which), Outcome::Measured { margins, .. }) => {
                    evidence.exact.push((point, -margins[which]));
                }
                (Quantity::Excess(_), _) => {}
                (Quantity::Failure, Outcome::Measured { .. }) => evidence.exact.push((point, -1.0)),
                (Quantity::Failure, _) => evidence.exact.push((point, 1.0)),
            }
        }
        if let Quantity::Objective(_) = quantity {
            let latest = self.pending.iter().rev().take(MOST_TRIALS / 4);
            evidence.spent.extend(latest.map(|pending| &pending.coordinates[..]));
        }
        evidence
    }

    /// The trials for the models, ascending. Of too many, these are the best, the latest, and a
    /// sample of the rest that changes little from one trial to the next.
    fn seen(&self) -> Vec<usize> {
        let count = self.trials.len();
        if count <= MOST_TRIALS {
            return (0..count).collect();
        }
        let mut is_seen = vec![false; count];
        let (indices, values) = self.feasible();
        let random = &mut Random::new(self.settings.seed, "seen");
        let lots: Vec<u64> = (0..count).map(|_| random.bits()).collect();
        let mut best = self.front();
        best.sort_by_key(|&index| lots[index]);
        best.truncate(MOST_TRIALS / 4);
        let share = (MOST_TRIALS / 2 - best.len()) / self.settings.objectives;
        for objective in 0..self.settings.objectives {
            let mut order: Vec<_> = values.iter().map(|v| v[objective]).zip(&indices).collect();
            order.sort_by(|a, b| a.0.total_cmp(&b.0));
            best.extend(order.iter().take(share).map(|&(_, &index)| index));
        }
        best.into_iter().chain(count - MOST_TRIALS / 4..count).for_each(|i| is_seen[i] = true);
        // Even if it broke a limit, since no model can be made of failures alone.
        if let Some(index) = self.trials.iter().position(|trial| trial.outcome.is_measured()) {
            is_seen[index] = true;
        }
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_key(|&index| (!is_seen[index], lots[index]));
        order.truncate(MOST_TRIALS);
        order.sort_unstable();
        order
    }
}

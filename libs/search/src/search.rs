//! Ask and tell.

mod climb;
mod cover;
mod explore;
mod follow;
mod models;
mod promise;
mod strategy;

use std::collections::HashSet;
use std::sync::OnceLock;

use knobwise_numeric::Random;
use models::Models;

use crate::candidates::{Candidate, Key, Origin};
use crate::dimension::{check, locate};
use crate::guide::Guidance;
use crate::{Candidates, Error, Guide, Outcome, Point, Proposal, Reason, Trial, front};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    Model,
    Random,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub method: Method,
    pub seed: u64,
    pub objectives: usize,
    /// How many margins an outcome has.
    pub limits: usize,
    /// Whether measuring a point again could give other values. A replayed table is not noisy.
    pub is_noisy: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { method: Method::Model, seed: 0, objectives: 1, limits: 0, is_noisy: false }
    }
}

/// What it proposes depends only on the candidates, the settings, and the calls so far. To resume a
/// search, tell a new one the same trials in the same calls; they need not be asked for again.
pub struct Search {
    candidates: Candidates,
    settings: Settings,
    trials: Vec<Trial>,
    /// The point of each trial.
    tried: Vec<Candidate>,
    /// Proposed, and not told yet.
    pending: Vec<Candidate>,
    taken: HashSet<Key>,
    models: Models,
    /// While `models` lack the latest trial, a place for those that have it.
    next_models: Option<OnceLock<Models>>,
    guidance: Option<Guidance>,
}

impl Search {
    pub fn new(candidates: Candidates, settings: Settings) -> Result<Self, Error> {
        check(candidates.dimensions())?;
        if settings.objectives == 0 {
            return Err(Error::NoObjective);
        }
        let models = Models::new(candidates.dimensions(), &settings, &[]);
        let (trials, tried, pending, taken, next_models, guidance) = Default::default();
        Ok(Self {
            candidates,
            settings,
            trials,
            tried,
            pending,
            taken,
            models,
            next_models,
            guidance,
        })
    }

    /// A search that learns from related contexts. `known` are valid points that they found good,
    /// which drawing from a [`Space`](crate::Space) may miss.
    pub fn guided(
        candidates: Candidates,
        settings: Settings,
        guide: Box<dyn Guide>,
        known: Vec<Point>,
    ) -> Result<Self, Error> {
        let mut search = Self::new(candidates, settings)?;
        if settings.method == Method::Model {
            let known =
                known.into_iter().filter_map(|point| search.candidate(point).ok()).collect();
            let (random, candidates) =
                (&mut Random::new(settings.seed, "guide"), &search.candidates);
            search.guidance = Guidance::new(guide, candidates, known, settings.objectives, random);
            if let Some(guidance) = &search.guidance {
                search.models = Models::new(candidates.dimensions(), &settings, &guidance.places);
            }
        }
        Ok(search)
    }

    fn candidate(&self, point: Point) -> Result<Candidate, Error> {
        Ok(Candidate::new(locate(self.candidates.dimensions(), &point)?, Origin::Point(point)))
    }

    /// The next point to try, or `None` if none is left. A [`Space`](crate::Space) counts as used
    /// up once ten thousand draws or more give nothing new.
    ///
    /// Asking again before telling gives another point, away from those that are still out.
    pub fn ask(&mut self) -> Option<Proposal> {
        let label = format!("search {} {}", self.trials.len(), self.pending.len());
        let random = &mut Random::new(self.settings.seed, &label);
        let (candidate, reason, predicted) = match self.settings.method {
            Method::Model => self.while_learning(|| self.choose(random))?,
            Method::Random => {
                (self.candidates.draw(1, &self.taken, random).pop()?, Reason::Random, Vec::new())
            }
        };
        let row = if let Origin::Row(row) = candidate.origin { Some(row) } else { None };
        let point = self.candidates.point(&candidate);
        self.taken.insert(candidate.key);
        self.pending.push(candidate);
        Some(Proposal { point, row, reason, predicted })
    }

    /// Records a trial. The point need not have been proposed, and may have been told before.
    pub fn tell(&mut self, point: &[Option<f64>], outcome: Outcome) -> Result<(), Error> {
        self.tell_all(vec![Trial { point: point.to_vec(), outcome }])
    }

    /// Records many trials at about the cost of a few, as for a warm start from earlier
    /// measurements. If one is refused, none is recorded.
    pub fn tell_all(&mut self, trials: Vec<Trial>) -> Result<(), Error> {
        let mut told = Vec::with_capacity(trials.len());
        for Trial { point, outcome } in &trials {
            outcome.check(&self.settings)?;
            told.push(self.candidate(point.clone())?);
        }
        let told = self.hinted(told);
        self.pending.retain(|pending| told.iter().all(|told| told.key != pending.key));
        self.taken.extend(told.iter().map(|told| told.key));
        self.learn_from(told, trials);
        Ok(())
    }

    /// All that was told, in order.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The trials that met the limits and that no other such trial beats as measured. With one
    /// objective, these have the lowest value.
    pub fn front(&self) -> Vec<usize> {
        let (indices, values) = self.feasible();
        front(&values).into_iter().map(|index| indices[index]).collect()
    }

    /// The trial that met the limits and is believed best in the first objective.
    ///
    /// The lowest of noisy values is partly luck. So under noise the model decides, which also
    /// weighs what similar trials measured.
    pub fn best(&self) -> Option<usize> {
        let (indices, values) = match self.settings {
            Settings { method: Method::Model, is_noisy: true, .. } => {
                self.believed(&self.forecast())
            }
            _ => self.feasible(),
        };
        let best = (0..values.len()).min_by(|&a, &b| values[a][0].total_cmp(&values[b][0]))?;
        Some(indices[best])
    }

    fn feasible(&self) -> (Vec<usize>, Vec<Vec<f64>>) {
        let trials = self.trials.iter().enumerate();
        trials
            .filter_map(|(index, trial)| Some((index, trial.outcome.feasible()?.to_vec())))
            .unzip()
    }
}

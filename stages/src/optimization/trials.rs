//! The loop of a search: ask for a configuration, try it, and tell what came out.

use std::sync::Arc;

use anyhow::{Context, Result};
use itertools::Itertools;
use knobwise_process::Measured;
use knobwise_search::{Candidates, Outcome, Reason, Search, Settings};

use super::candidates::Axes;
use super::guide::Advice;
use super::problem::{Assessment, Configuration, Problem};

pub(super) struct Trial {
    pub configuration: Configuration,
    /// For each context.
    pub measured: Vec<Measured>,
    pub assessment: Assessment,
    /// Why it was chosen.
    pub reason: String,
    /// What the search expected of the first objective.
    pub expected: Option<f64>,
    /// False for a baseline that breaks a condition on options.
    is_admitted: bool,
}

impl Trial {
    /// Its objectives, lower being better, if it has them and meets every condition.
    pub fn feasible(&self) -> Option<&[f64]> {
        self.assessment.outcome.feasible().filter(|_| self.is_admitted)
    }
}

pub(super) struct Trials {
    problem: Arc<Problem>,
    axes: Axes,
    search: Search,
    /// The earlier measurements, then the search's own trials.
    pub all: Vec<Trial>,
    pub earlier: usize,
}

impl Trials {
    /// `earlier` are measurements that cost nothing.
    pub fn new(
        problem: &Arc<Problem>,
        axes: &Axes,
        candidates: Candidates,
        advice: Option<&Advice>,
        settings: Settings,
        earlier: Vec<(Configuration, Vec<Measured>)>,
    ) -> Result<Self> {
        let settings = Settings {
            objectives: problem.objectives.len(),
            limits: problem.limits.len(),
            ..settings
        };
        let search = match advice {
            Some(advice) => advice.search(candidates, settings)?,
            None => Search::new(candidates, settings)?,
        };
        let (problem, axes) = (problem.clone(), axes.clone());
        let mut trials = Self { problem, axes, search, all: Vec::new(), earlier: earlier.len() };
        trials.record(earlier, "measured before", None)?;
        Ok(trials)
    }

    pub fn own(&self) -> &[Trial] {
        &self.all[self.earlier..]
    }

    /// Tries each of `given` that is new, then what the search proposes, until there are `budget`
    /// trials, no candidate is left, or `try_out` gives nothing.
    pub fn run(
        &mut self,
        budget: usize,
        given: &[(Configuration, &str)],
        mut try_out: impl FnMut(&Configuration, usize) -> Result<Option<Vec<Measured>>>,
    ) -> Result<()> {
        let mut given = given.iter();
        while self.own().len() < budget {
            let is_new = |(next, _): &&(Configuration, &str)| {
                self.all.iter().all(|trial| trial.configuration != *next)
            };
            let (configuration, reason, expected) = match given.find(is_new) {
                Some((configuration, reason)) => {
                    (configuration.clone(), (*reason).to_owned(), None)
                }
                None => {
                    let Some(proposal) = self.propose()? else { break };
                    proposal
                }
            };
            let Some(measured) = try_out(&configuration, self.own().len())? else { break };
            self.record(vec![(configuration, measured)], &reason, expected)?;
        }
        Ok(())
    }

    /// The next configuration, with the reason for it and the first objective that is expected.
    pub fn propose(&mut self) -> Result<Option<(Configuration, String, Option<f64>)>> {
        let Some(proposal) = self.search.ask() else { return Ok(None) };
        let configuration =
            self.axes.configuration(&proposal.point).context("the search left its space")?;
        let expected =
            proposal.predicted.first().map(|value| value * self.problem.objectives[0].sign);
        Ok(Some((configuration, self.worded(proposal.reason), expected)))
    }

    fn worded(&self, reason: Reason) -> String {
        match reason {
            Reason::Challenge { trial } if trial >= self.earlier => {
                format!("{reason} ({})", trial - self.earlier + 1)
            }
            _ => reason.to_string(),
        }
    }

    pub fn record(
        &mut self,
        tried: Vec<(Configuration, Vec<Measured>)>,
        reason: &str,
        expected: Option<f64>,
    ) -> Result<()> {
        let admitted =
            self.problem.admitted(&self.problem.ground.rows(tried.iter().map(|(row, _)| row)))?;
        let mut told = Vec::new();
        for (position, (configuration, measured)) in (0..).zip(tried) {
            let assessment = self.problem.assess(&configuration, &measured)?;
            let is_admitted = admitted.binary_search(&position).is_ok();
            // As a failure it is never the best, and its surroundings are no candidates anyway.
            let outcome = if is_admitted { assessment.outcome.clone() } else { Outcome::Failed };
            told.push(knobwise_search::Trial { point: self.axes.point(&configuration), outcome });
            let reason = reason.to_owned();
            self.all.push(Trial {
                configuration,
                measured,
                assessment,
                reason,
                expected,
                is_admitted,
            });
        }
        Ok(self.search.tell_all(told)?)
    }

    /// The position in [`Self::all`] of the best, if there is one objective. The search's model,
    /// which weighs similar trials too, overrules the measurements only within their noise.
    pub fn winner(&self) -> Option<usize> {
        let [objective] = &self.problem.objectives[..] else { return None };
        let (lowest, believed) = (*self.front().first()?, self.search.best()?);
        let position = self.problem.ground.position(&objective.property);
        let values = |measured: &Measured| {
            measured.runs.iter().map(|run| objective.sign * run.values[position]).collect_vec()
        };
        let is_within_noise = |(lowest, believed)| {
            values(lowest)
                .into_iter()
                .cartesian_product(values(believed))
                .any(|(one, other)| other <= one)
        };
        let mut contexts = self.all[lowest].measured.iter().zip(&self.all[believed].measured);
        Some(if contexts.all(is_within_noise) { believed } else { lowest })
    }

    /// Ascending positions in [`Self::all`].
    pub fn front(&self) -> Vec<usize> {
        self.search.front().into_iter().sorted().collect()
    }
}

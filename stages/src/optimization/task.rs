//! One cell's search, from its parameters to its result.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use knobwise_data::Duplicates;
use knobwise_engine::{Cell, Handle, Output, Take};
use knobwise_process::{Campaign, Measured};
use knobwise_search::{Method as Strategy, Settings, front};
use knobwise_wording::{counted, message, refuse, require};

use super::answer;
use super::candidates::Axes;
use super::confirmation::{Confirmation, confirm};
use super::guide::Advice;
use super::live::{self, Bench};
use super::problem::{Configuration, Ground, Problem};
use super::recorded::recorded;
use super::table;
use super::trials::Trials;
use crate::contexts::Contexts;
use crate::data::dataset::{Dataset, SearchSummary, Truth};
use crate::outside::{Measuring, stand_in};
use crate::related;
use crate::shared_parameters::Reach;

use super::parameters::Optimizing;

/// A cell's search, before its first trial.
pub(super) struct Task {
    pub input: Handle<Dataset>,
    pub parameters: Optimizing,
    problem: Arc<Problem>,
    axes: Axes,
    pub settings: Settings,
    baseline: Option<Configuration>,
    advice: Option<Advice>,
}

impl Task {
    pub fn new(cell: &Cell, method: Strategy, parameters: Optimizing) -> Result<Self> {
        let input = cell.input::<Dataset>(0)?;
        let ground = match &parameters.measure.0 {
            Some(measuring) => live::ground(cell, &input, measuring)?.1,
            None => {
                let data = input.data();
                require!(
                    data.target().is_some(),
                    "there is nothing to try configurations on"; "add `measure` to run a program, or give `load` the `measurements` to replay"
                );
                Ground {
                    space: data.space().clone(),
                    encoding: input.encoding().clone(),
                    contexts: Contexts::of(data),
                    properties: data.properties().map(|property| property.name.clone()).collect(),
                    average: Duplicates::First,
                }
            }
        };
        let baseline =
            parameters.baseline.as_ref().map(|given| ground.baseline(given)).transpose()?;
        let (axes, is_noisy) = (Axes::of(&ground), parameters.measure.0.is_some());
        let problem = Arc::new(Problem::new(ground, &parameters.goals, parameters.combine)?);
        table::check_names(&problem)?;
        let settings = Settings { method, seed: parameters.seed, is_noisy, ..Settings::default() };
        let advice = Advice::new(&input, &related::inputs(cell)?, &problem, &axes, !is_noisy)?;
        Ok(Self { input, parameters, problem, axes, settings, baseline, advice })
    }

    pub fn bench<'a>(&'a self, cell: &'a Cell<'a>, measuring: &Measuring) -> Result<Bench<'a>> {
        Bench::new(cell, measuring.campaign(cell.folder())?, &self.problem.ground, measuring)
    }

    /// The baseline, then the rows of a sample of a space.
    pub fn given(&self) -> Result<Vec<(Configuration, &'static str)>> {
        let mut given =
            self.baseline.iter().map(|baseline| (baseline.clone(), "the baseline")).collect_vec();
        if !self.input.is_whole() && self.parameters.measure.0.is_some() {
            let ground = &self.problem.ground;
            let rows = ground.space.in_each_context(&*self.input.complete_configurations()?)?;
            let rows = rows.take(&self.problem.admitted(&rows)?);
            given.extend(rows.iter().map(|row| (ground.contexts.place(row, 0), "in the sample")));
        }
        Ok(given)
    }

    /// A live search, which knows the input's measurements if they have its objectives.
    pub fn start(&self, settings: Settings) -> Result<Trials> {
        let Self { problem, axes, .. } = self;
        let has = |name: &str| self.input.data().properties().any(|property| property.name == name);
        let limited =
            self.parameters.goals.subject_to.iter().flat_map(|condition| condition.names());
        let limited =
            limited.filter(|name| problem.ground.properties.iter().any(|known| known == name));
        let is_warm = problem
            .objectives
            .iter()
            .map(|objective| objective.property.as_str())
            .chain(limited)
            .all(has);
        let earlier = if is_warm {
            recorded(&self.input, &problem.ground)?.into_iter().collect()
        } else {
            Vec::new()
        };
        let candidates = axes.valid(problem, settings.seed)?;
        Trials::new(problem, axes, candidates, self.advice.as_ref(), settings, earlier)
    }

    /// Those of so many trials, and of the confirmation after them.
    pub fn runs_of(&self, trials: usize, campaign: &Campaign) -> usize {
        let confirmed =
            usize::from(self.problem.objectives.len() == 1) * (1 + self.baseline.iter().len());
        (trials * campaign.repeat + confirmed * self.parameters.confirm)
            * self.problem.ground.contexts.count()
    }

    pub fn measure(&self, mut bench: Bench, reach: Reach) -> Result<Output> {
        let (budget, given) = (self.parameters.budget, self.given()?);
        let trials = loop {
            let mut trials = self.start(self.settings)?;
            trials.run(budget, &given, |configuration, done| {
                let later = self.runs_of(budget - done - 1, &bench.campaign);
                bench.measure(configuration, later).map(Some)
            })?;
            // When nothing worked, the fault was not with the configurations, and may be gone by now.
            if bench.has_made_runs || bench.retries_failures || !all_failed(&trials) {
                break trials;
            }
            bench.retries_failures = true;
        };
        let winner = trials.winner().map(|at| &trials.all[at].configuration);
        let confirmation = match (winner, self.parameters.confirm) {
            (Some(winner), rounds @ 2..) => {
                confirm(&self.problem, &mut bench, winner, self.baseline.as_ref(), rounds)?
            }
            _ => None,
        };
        let files = winner.map(|winner| answer::files(&self.problem, &bench.campaign, winner));
        self.output(&trials, reach, confirmation, None, files.unwrap_or_default())
    }

    /// Each take tries other configurations, since the real ones are not known either.
    pub fn rehearse(&self, take: Take, campaign: &Campaign, reach: Reach) -> Result<Output> {
        let (budget, contexts) = (self.parameters.budget, self.problem.ground.contexts.count());
        let made_up = stand_in::runs(take, campaign, (budget + 1) * contexts);
        let mut trials =
            self.start(Settings { method: Strategy::Random, seed: take as u64, ..self.settings })?;
        trials.run(budget, &self.given()?, |configuration, done| {
            for row in self.problem.ground.contexts.each(configuration) {
                campaign
                    .procedure
                    .filing(&crate::outside::settings(self.problem.ground.space.options(), &row))?;
            }
            Ok(Some(made_up[done * contexts..][..contexts].to_vec()))
        })?;
        self.output(&trials, reach, Some(Confirmation::made_up(take as u8)), None, Vec::new())
    }

    pub fn replay(&self, cell: &Cell) -> Result<Output> {
        let Self { problem, axes, .. } = self;
        let rows = recorded(&self.input, &problem.ground)?;
        let admitted = problem.admitted(&problem.ground.rows(rows.keys()))?;
        let admitted: Vec<(&Configuration, &Vec<Measured>)> =
            admitted.iter().filter_map(|&at| rows.get_index(at as usize)).collect();
        require!(!admitted.is_empty(), "subject_to" => "no configuration is measured in every context and satisfies `subject_to`");
        let candidates = axes.listed(admitted.iter().map(|(row, _)| &row[..]))?;
        let mut trials = Trials::new(
            problem,
            axes,
            candidates,
            self.advice.as_ref(),
            self.settings,
            Vec::new(),
        )?;
        trials.run(self.parameters.budget, &self.given()?, |configuration, _| {
            cell.surroundings().cancellation.check()?;
            let Some(measured) = rows.get(configuration) else {
                refuse!("baseline" => "the table has no row for the baseline"; "give the values of one of its rows");
            };
            Ok(Some(measured.clone()))
        })?;

        let mut values = Vec::new();
        for (row, measured) in admitted {
            values.extend(problem.assess(row, measured)?.outcome.feasible().map(<[f64]>::to_vec));
        }
        let worst = |at: usize| values.iter().map(|row| row[at]).fold(f64::NEG_INFINITY, f64::max);
        let truth = Truth {
            front: front(&values).into_iter().map(|at| values[at].clone()).collect(),
            worst: (0..problem.objectives.len()).map(worst).collect(),
        };
        self.output(&trials, Reach::Model, None, Some(truth), Vec::new())
    }

    fn output(
        &self,
        trials: &Trials,
        reach: Reach,
        confirmation: Option<Confirmation>,
        truth: Option<Truth>,
        files: Vec<(String, String)>,
    ) -> Result<Output> {
        let Self { problem, parameters, .. } = self;
        let Some(first) = trials.own().first() else {
            refuse!("every valid configuration is measured already"; "give `load` a `model` with more of them, or remove `measure` to replay the table");
        };
        if let Some(failure) = first
            .measured
            .iter()
            .find_map(|one| one.failure.as_ref())
            .filter(|_| all_failed(trials))
        {
            refuse!(
                "every trial failed, such as the first: {}\n{}",
                failure.reason,
                failure.errors
            );
        }
        let baseline = self.baseline.as_ref();
        let mut findings = answer::findings(problem, trials, baseline, confirmation.as_ref());
        let given = baseline.zip(parameters.baseline.as_ref());
        findings
            .extend(given.and_then(|(baseline, given)| {
                answer::completed_baseline(problem, baseline, given)
            }));
        let summary = SearchSummary {
            objectives: problem
                .objectives
                .iter()
                .map(|objective| (objective.property.clone(), objective.sign))
                .collect(),
            feasible: trials
                .own()
                .iter()
                .map(|trial| trial.feasible().map(<[f64]>::to_vec))
                .collect(),
            findings: findings.iter().map(|finding| finding.fact.clone()).collect(),
            truth,
            files,
        };
        let tried = trials.own().len();
        let exhausted = (tried < parameters.budget)
            .then(|| message!("no configuration was left after {}", counted(tried, "trial")));
        let is_cold =
            summary.truth.is_none() && trials.earlier == 0 && self.input.data().target().is_some();
        let cold = is_cold.then(|| message!("the input's measurements are not used, since they lack an objective, a limited property or a context"));
        // The findings themselves are the step's statement. A replay leaves nothing to act on.
        let told = findings.into_iter().filter(|it| it.advice.is_some() && summary.truth.is_none());
        let of_related = self.advice.iter().flat_map(|advice| advice.notes.clone());
        let notes = of_related.chain(exhausted).chain(cold).chain(told).collect_vec();
        let columns = table::columns(problem, trials, confirmation.as_ref());
        Ok(Output::new(Dataset::searched(table::data(problem, trials, reach), columns, summary))
            .with_notes(notes))
    }
}

fn all_failed(trials: &Trials) -> bool {
    trials.own().iter().all(|trial| trial.assessment.values.is_err())
}

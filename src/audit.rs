//! Asking what a study would do, and what it has done. None of it computes into the cache.

use anyhow::Result;
use knobwise_cache::Access;
use knobwise_frame::Frame;
use knobwise_runner::diff::{Diff, diff};
use knobwise_runner::lineage::{Origin, lineage};
use knobwise_runner::plan::{StepPlan, plan};
use knobwise_runner::{Filter, picture, rows_behind};
use serde::Serialize;

use crate::study::Study;

/// The totals of its steps.
pub struct Plan {
    pub cached: usize,
    pub will_run: usize,
    pub depends_on_upstream: usize,
    /// On one core. Unknown if a step has never run.
    pub estimated_seconds: Option<f64>,
    pub steps: Vec<StepPlan>,
}

/// Where one cell's result comes from.
pub struct Trace {
    /// How many cells satisfy the condition. The first is traced.
    pub matching_cells: usize,
    /// The row that the condition means, if that is one row.
    pub row: Option<Frame>,
    /// For a row of a gather: each step that it reads, and the condition that picks its rows there.
    pub rows_behind: Vec<(String, String)>,
    /// The cell, then what it read, down to the files.
    pub lineage: Vec<Origin>,
}

/// The steps, with their cell counts and cache state.
#[derive(Serialize)]
pub struct Picture {
    steps: Vec<picture::Node>,
}

impl Picture {
    pub fn svg(&self) -> String {
        picture::svg(&self.steps)
    }

    pub fn dot(&self) -> String {
        picture::dot(&self.steps)
    }

    pub fn mermaid(&self) -> String {
        picture::mermaid(&self.steps)
    }
}

impl Study {
    /// What a run of `steps` would compute, and why. No steps stand for all.
    pub fn plan(&self, steps: &[String]) -> Result<Plan> {
        let targets = self.project.targets(steps)?;
        self.cancellable(move |Self { project, settings }| {
            let (cells, cache) = (project.cells_for(&targets), project.cache(Access::Read)?);
            let mut evaluation = project.evaluation(&cache);
            evaluation.look_up(cells.iter().copied());
            let steps = plan(project, &evaluation, &cells);
            settings.cancellation.check()?;
            settings.observer.report_damage(&cache);
            let total = |count: fn(&StepPlan) -> usize| steps.iter().map(count).sum();
            Ok(Plan {
                cached: total(|step| step.cached),
                will_run: total(|step| step.will_run),
                depends_on_upstream: total(|step| step.depends_on_upstream),
                estimated_seconds: steps.iter().map(|step| step.estimated_seconds).sum(),
                steps,
            })
        })
    }

    /// Traces the first cell of `step` that has a row which satisfies `condition`.
    pub fn why(&self, step: &str, condition: Option<&str>) -> Result<Trace> {
        let filter = Filter::new(&self.project.graph.steps()[self.project.step(step)?], condition)?;
        self.cancellable(move |study @ Self { project, settings }| {
            let cache = project.cache(Access::Inspect)?;
            study.note_other_overrides(&cache);
            let cells = filter.matching_cells(project, &cache)?;
            let (cell, evaluation) = (cells[0], project.as_last_run(&cache, &cells[..1]));
            let (lineage, row) = (lineage(&evaluation, cell), filter.only_row(&evaluation, cell));
            settings.observer.report_damage(&cache);
            let behind = row.iter().flat_map(|row| rows_behind(&project.graph, cell, row));
            let rows_behind =
                behind.map(|(step, test)| (step.to_owned(), test.to_string())).collect();
            Ok(Trace { matching_cells: cells.len(), row, rows_behind, lineage })
        })
    }

    /// What changed between two runs. They count from 1, or back from -1. Each step lists at most
    /// `entries` of those that differ.
    pub fn diff(&self, before: i64, after: i64, entries: usize) -> Result<Diff> {
        self.cancellable(move |study @ Self { project, settings }| {
            let cache = project.cache(Access::Inspect)?;
            let evaluation = project.evaluation(&cache);
            let found =
                diff(&evaluation, &settings.registry, study.name(), [before, after], entries);
            let met_damage = settings.observer.report_damage(&cache);
            Ok(Diff { met_damage, ..found? })
        })
    }

    pub fn graph(&self) -> Result<Picture> {
        self.cancellable(|Self { project, .. }| {
            let cache = project.cache(Access::Read)?;
            let mut evaluation = project.evaluation(&cache);
            evaluation.look_up_rest();
            Ok(Picture { steps: picture::nodes(&evaluation, true) })
        })
    }
}

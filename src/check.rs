//! Finding what is wrong with a study before it runs.

use anyhow::Result;
use knobwise_cache::Access;
use knobwise_engine::Step;

use crate::notice::{Notice, Status};
use crate::remarks;
use crate::study::Study;

pub struct Checked {
    /// [`Status::BadInput`] if a cell would fail.
    pub status: Status,
    pub notices: Vec<Notice>,
    pub steps: Vec<CheckedStep>,
}

pub struct CheckedStep {
    pub name: String,
    pub stage: &'static str,
    pub cells: usize,
    /// For a step that reads files: its first cell, and what that read them as.
    pub overview: Option<String>,
}

impl Study {
    /// Reads the study's files and rehearses its commands. It writes nothing and starts no program.
    pub fn check(&self) -> Result<Checked> {
        self.cancellable(|Self { project, .. }| {
            let (graph, cache) = (&project.graph, project.cache(Access::Read)?);
            let mut evaluation = project.evaluation(&cache);
            let cells = evaluation.check()?;
            let (status, notices) = remarks::review(project, &evaluation, &cells);
            let checked = |step: &Step| {
                let first = step.cells.start;
                let is_read = graph.is_source(first) && evaluation.done(first).is_some();
                let overview = if is_read { evaluation.artifact(first)?.overview() } else { None };
                Ok(CheckedStep {
                    name: step.name.clone(),
                    stage: step.stage,
                    cells: step.cells.len(),
                    overview: overview.map(|text| format!("{}: {text}", graph.describe(first))),
                })
            };
            Ok(Checked {
                status: if status == Status::Success { status } else { Status::BadInput },
                notices,
                steps: graph.steps().iter().map(checked).collect::<Result<_>>()?,
            })
        })
    }
}

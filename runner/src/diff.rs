//! What changed between two runs of a study: parameters, then results.

mod entries;

use std::collections::BTreeMap;

use anyhow::Result;
use knobwise_engine::{Digest, Evaluation, Registry};
use serde::Serialize;

use crate::history::{CellState, Comparison, History, Manifest, Run};

pub use self::entries::Change;
use crate::plan::Cause;
use crate::runs;

#[derive(Serialize)]
pub struct Diff {
    pub before: RunSummary,
    pub after: RunSummary,
    /// Only those that differ.
    pub steps: Vec<StepDiff>,
    /// Whether the cache proved damaged, so that entries may be missing.
    #[serde(skip)]
    pub met_damage: bool,
}

#[derive(Serialize)]
pub struct RunSummary {
    pub run: usize,
    pub time: String,
    #[serde(rename = "settings")]
    pub overrides: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct StepDiff {
    pub step: String,
    pub parameters: Vec<Cause>,
    pub added: usize,
    pub removed: usize,
    /// Cells of both runs whose results differ, and those whose results do not.
    pub changed: usize,
    pub same: usize,
    /// Cells of both runs that either did not get to.
    pub not_run: usize,
    pub examples: Vec<Change>,
    /// Whether more entries differ than those.
    pub has_more: bool,
}

/// Runs count from 1, or back from -1. Each step gets at most `examples` of them.
pub fn diff(
    evaluation: &Evaluation,
    registry: &Registry,
    study: &str,
    [before, after]: [i64; 2],
    examples: usize,
) -> Result<Diff> {
    let history = History::load(evaluation.cache);
    let (before, after) =
        (runs::find(&history, study, before)?, runs::find(&history, study, after)?);
    let summary = |(number, run): (usize, &Run)| RunSummary {
        run: number,
        time: runs::started(run.id),
        overrides: run.overrides.clone(),
    };
    let removed = before.1.steps.iter().filter(|entry| after.1.step(&entry.name).is_none());
    let mut steps = Vec::new();
    for name in after.1.steps.iter().chain(removed).map(|entry| &entry.name) {
        let mut diff = StepDiff { step: name.clone(), ..StepDiff::default() };
        match [before.1, after.1].map(|run| run.step(name)) {
            [Some(old), Some(new)] if old.manifest == new.manifest => continue,
            [Some(old), Some(new)] => {
                let load = |key| {
                    Manifest::load(evaluation.cache, key).ok_or_else(|| {
                        anyhow::anyhow!(
                            "the record of step `{name}` in one of these runs is damaged"
                        )
                    })
                };
                compare(
                    evaluation,
                    registry,
                    &load(&old.manifest)?,
                    &load(&new.manifest)?,
                    examples,
                    &mut diff,
                );
            }
            [old, new] => {
                [diff.removed, diff.added] =
                    [old, new].map(|entry| entry.map_or(0, |entry| entry.counts.cells))
            }
        }
        if diff.added + diff.removed + diff.changed + diff.not_run + diff.parameters.len() > 0 {
            steps.push(diff);
        }
    }
    Ok(Diff { before: summary(before), after: summary(after), steps, met_damage: false })
}

fn compare(
    evaluation: &Evaluation,
    registry: &Registry,
    before: &Manifest,
    after: &Manifest,
    examples: usize,
    diff: &mut StepDiff,
) {
    let comparison = Comparison::new(&after.labels, before);
    let output = |manifest: &Manifest, cell| {
        evaluation.cache.with_record(&manifest.key(cell)?, |record| record.output)
    };
    let frame = |manifest: &Manifest, output: Option<Digest>| {
        evaluation.frame_of(output?, registry.kind(&manifest.kind)?).ok()
    };
    let mut parameters = BTreeMap::new();
    for cell in 0..after.labels.cells {
        let changes = comparison.changes(cell, after.recipe(cell)).into_iter();
        for reason in changes.filter(|reason| reason.lies_in(&after.name)) {
            *parameters.entry(reason).or_insert(0) += 1;
        }
        let Some(earlier) = comparison.earlier(cell) else {
            diff.added += 1;
            continue;
        };
        let (old, new) = (output(before, earlier), output(after, cell));
        if [before.state(earlier), after.state(cell)]
            .iter()
            .any(|state| matches!(state, CellState::NotRun))
        {
            diff.not_run += 1;
            continue;
        }
        if old == new {
            diff.same += 1;
            continue;
        }
        diff.changed += 1;
        let room = examples - diff.examples.len();
        if room == 0 {
            diff.has_more = true;
            continue;
        }
        let results = [frame(before, old), frame(after, new)];
        let (changes, has_more) = entries::changes(&after.labels.describe(cell), results, room);
        diff.examples.extend(changes);
        diff.has_more |= has_more;
    }
    diff.removed = before.labels.cells.saturating_sub(diff.changed + diff.same + diff.not_run);
    diff.parameters = parameters
        .into_iter()
        .map(|(reason, cells)| Cause { reason: reason.to_string(), cells })
        .collect();
}

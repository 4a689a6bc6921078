//! What is printed at the end of a run.

use std::time::Instant;

use anyhow::Result;
use knobwise_cache::Cache;
use knobwise_engine::{CellId, Completeness, Evaluation, Step};
use knobwise_frame::Frame;
use knobwise_runner::history::Counts;
use knobwise_runner::{Project, SetAside, Written};
use knobwise_wording::counted;
use serde_json::{Map, Value, json};

use crate::{Status, print};

/// How much of a final table is printed. Its file has all of it.
const ROWS_PRINTED: usize = 60;

/// Prints the notes and failures of `cells`.
pub fn report(project: &Project, evaluation: &Evaluation, cells: &[CellId]) -> Status {
    let graph = evaluation.graph;
    for (_, cells) in graph.by_step(cells) {
        print::notes(project, &knobwise_runner::notes(evaluation, cells.iter().copied()));
    }
    if let lost @ 1.. = evaluation.measured_anew() {
        let [was, is] = if lost == 1 { ["was", "is"] } else { ["were", "are"] };
        print::message(format_args!(
            "warning: {} {was} lost and {is} measured anew",
            counted(lost, "measurement")
        ));
    }
    let failures: Vec<_> = graph
        .steps()
        .iter()
        .map(|step| knobwise_runner::failures(evaluation, step.cells.clone()))
        .collect();
    failures.iter().for_each(|failures| print::failures(project, failures));
    if failures.iter().all(Vec::is_empty) { Status::Success } else { failure_status(evaluation) }
}

/// A step that can read none of its files means bad input, rather than cells that failed.
fn failure_status(evaluation: &Evaluation) -> Status {
    let is_unreadable = |step: &Step| {
        step.from.is_empty()
            && Counts::of(evaluation, step.cells.clone()).failed == step.cells.len()
    };
    if evaluation.graph.steps().iter().any(is_unreadable) {
        Status::BadInput
    } else {
        Status::Faults
    }
}

/// The start of a step's table, and whether there is more.
pub struct Preview<'a> {
    step: &'a Step,
    head: Frame,
    is_cut: bool,
    /// Of its own cells or, for a gather, of those that it reads.
    coverage: Completeness,
}

pub fn previews<'a>(evaluation: &Evaluation<'a>, steps: &[usize]) -> Result<Vec<Preview<'a>>> {
    let steps = steps.iter().map(|&step| &evaluation.graph.steps()[step]);
    let preview = |step: &'a Step| {
        let (head, is_cut) = evaluation.table_head(step.cells.clone(), ROWS_PRINTED)?;
        let read = if step.gathers {
            step.from.iter().map(|&input| &evaluation.graph.steps()[input]).collect()
        } else {
            vec![step]
        };
        let coverage = evaluation.coverage(read.into_iter().flat_map(|step| step.cells.clone()));
        Ok(Preview { step, head, is_cut, coverage })
    };
    // Figures and the like are for their files, not for a terminal.
    steps
        .filter(|step| step.kind.is_printed && evaluation.coverage(step.cells.clone()).present > 0)
        .map(preview)
        .collect()
}

pub fn print_tables(previews: &[Preview]) -> Result<()> {
    for Preview { step, head, is_cut, coverage } in previews {
        print::line(format_args!(
            "{} (rests on {}/{} cells)",
            step.name, coverage.present, coverage.expected
        ))?;
        print::table(head)?;
        print::line(if *is_cut {
            format!("… the rest is in {}.csv\n", step.name)
        } else {
            String::new()
        })?;
    }
    Ok(())
}

pub fn print_totals(counts: Counts, start: Instant) {
    let Counts { cells, ran, cached, failed, blocked, .. } = counts;
    let faults =
        if failed > 0 { format!(", {failed} failed, {blocked} blocked") } else { String::new() };
    let left = cells - ran - cached - failed - blocked;
    let left = if left > 0 { format!(", {left} not run") } else { String::new() };
    let time = print::seconds(start.elapsed().as_secs_f64());
    print::message(format_args!(
        "{}: {ran} ran, {cached} cached{faults}{left}, in {time}",
        counted(cells, "cell")
    ));
}

/// The result files may then hold other numbers than `show` and `why` speak of.
pub fn note_other_overrides(project: &Project, cache: &Cache) {
    if let Some(overrides) = project.other_overrides(cache) {
        let flags = if overrides.is_empty() {
            "no --set".to_owned()
        } else {
            format!("--set {}", overrides.join(" --set "))
        };
        print::message(format_args!(
            "note: the last run had {flags}; do the same here to see its results"
        ));
    }
}

pub fn warn_about_files(project: &Project, written: &Written) {
    for file in &written.set_aside {
        print::message(match file {
            SetAside::Edited(path) => {
                format!("warning: a result file had been edited; it is kept as {}", path.display())
            }
            SetAside::LastCopy(path) => format!(
                "warning: a result file rests on measurements that the cache has lost; it is kept as {}",
                path.display()
            ),
        });
    }
    for name in &written.withheld {
        print::message(format_args!(
            "warning: {name} is not written, since the study reads {}; move that file, rename the step, or choose another folder with --out",
            project.out_folder.join(name).display()
        ));
    }
    for (step, reason) in &written.unlisted {
        print::message(format_args!(
            "warning: {}.csv is not written: {reason}",
            project.graph.steps()[*step].name
        ));
    }
}

pub fn print_files(project: &Project, Written { files, .. }: &Written) {
    let files = if files.len() <= 6 { files.join(", ") } else { counted(files.len(), "file") };
    print::message(format_args!("results in {}: {files}", project.out_folder.display()));
}

pub fn as_json(evaluation: &Evaluation, cells: &[CellId]) -> Value {
    let with_blocked = |mut summary: Value, counts: Counts| {
        if counts.blocked > 0 {
            summary["blocked"] = counts.blocked.into();
        }
        summary
    };
    let step = |(step, cells): (&Step, &[CellId])| {
        let counts @ Counts { cells, ran, cached, failed, cpu_seconds, .. } =
            Counts::of(evaluation, cells.iter().copied());
        let summary = json!({"cells": cells, "ran": ran, "cached": cached, "failed": failed, "cpu_seconds": cpu_seconds});
        (step.name.clone(), with_blocked(summary, counts))
    };
    let steps: Map<_, _> = evaluation.graph.by_step(cells).map(step).collect();
    let total @ Counts { ran, cached, failed, .. } = Counts::of(evaluation, cells.iter().copied());
    with_blocked(json!({"ran": ran, "cached": cached, "failed": failed, "steps": steps}), total)
}

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use knobwise_cache::Access;
use knobwise_engine::history::Counts;
use knobwise_engine::{CellId, Evaluation, Step};
use knobwise_frame::Frame;
use knobwise_runner::{Project, Written, write_results};
use serde_json::{Map, Value, json};

use crate::arguments::Shared;
use crate::progress::Progress;
use crate::{Status, print, signals};

/// How much of a final table is printed. Its file has all of it.
const ROWS_PRINTED: usize = 100;

#[derive(clap::Args)]
pub struct Run {
    study: PathBuf,
    /// Run only these steps and what they need
    steps: Vec<String>,
}

impl Run {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        let start = Instant::now();
        let project = shared.open(&self.study)?;
        let targets = project.targets(&self.steps)?;
        let cells = project.cells_for(&targets);
        let cache = project.cache(Access::Write)?;
        let _flush = signals::flush_on_stop(&cache);
        let mut run = project.start_run(&cache)?;
        let mut evaluation = Evaluation::new(&project.graph, &cache, shared.jobs());
        let results = loop {
            let progress = Progress::new(&project.graph);
            evaluation.run(&cells, run.id, &|event| progress.observe(event))?;
            drop(progress);
            evaluation.look_up_rest();
            let losses = cache.losses();
            let results = write_results(&project, &evaluation, &targets).and_then(|written| {
                Ok((written, previews(&evaluation, if shared.json { &[] } else { &targets })?))
            });
            // A result that proved damaged on reading is now a miss.
            if cache.losses() == losses {
                break results;
            }
        };
        print::damage(&cache);
        run.finish(&evaluation)?;
        cache.seal()?;
        let has_failures = report_findings(&evaluation, &cells);
        let (written, previews) = results?;
        for path in &written.set_aside {
            print::message(format_args!(
                "warning: a result file had been edited; it is kept as {}",
                path.display()
            ));
        }
        if shared.json {
            print::json(&summary(&evaluation, &cells))?;
        } else {
            print_tables(&previews)?;
            print_summary(&project, Counts::of(&evaluation, cells), &written, start);
        }
        Ok(if has_failures { failure_status(&evaluation) } else { Status::Success })
    }
}

/// Prints the notes and failures of `cells`, and says whether any failed.
pub fn report_findings(evaluation: &Evaluation, cells: &[CellId]) -> bool {
    let graph = evaluation.graph;
    for (_, cells) in graph.by_step(cells) {
        print::findings(graph, "note", &knobwise_runner::notes(evaluation, cells.iter().copied()));
    }
    let failures: Vec<_> = graph
        .steps()
        .iter()
        .map(|step| knobwise_runner::failures(evaluation, step.cells.clone()))
        .collect();
    failures.iter().for_each(|failures| print::findings(graph, "error", failures));
    failures.iter().any(|failures| !failures.is_empty())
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
struct Preview<'a> {
    step: &'a Step,
    head: Frame,
    is_cut: bool,
}

fn previews<'a>(evaluation: &Evaluation<'a>, steps: &[usize]) -> Result<Vec<Preview<'a>>> {
    let steps = steps.iter().map(|&step| &evaluation.graph.steps()[step]);
    let preview = |step: &'a Step| {
        let (head, is_cut) = evaluation.table_head(step.cells.clone(), ROWS_PRINTED)?;
        Ok(Preview { step, head, is_cut })
    };
    // Figures and the like are for their files, not for a terminal.
    steps
        .filter(|step| step.kind.is_printed && evaluation.coverage(step.cells.clone()).present > 0)
        .map(preview)
        .collect()
}

fn print_tables(previews: &[Preview]) -> Result<()> {
    for Preview { step, head, is_cut } in previews {
        print::line(&step.name)?;
        print::table(head)?;
        print::line(if *is_cut {
            format!("… the rest is in {}.csv\n", step.name)
        } else {
            String::new()
        })?;
    }
    Ok(())
}

fn print_summary(project: &Project, counts: Counts, written: &Written, start: Instant) {
    let Counts { cells, ran, cached, failed, blocked, .. } = counts;
    let faults =
        if failed > 0 { format!(", {failed} failed, {blocked} blocked") } else { String::new() };
    let time = print::seconds(start.elapsed().as_secs_f64());
    print::message(format_args!(
        "{}: {ran} ran, {cached} cached{faults}, in {time}",
        print::count(cells, "cell")
    ));
    let files = if written.files.len() <= 6 {
        written.files.join(", ")
    } else {
        print::count(written.files.len(), "file")
    };
    print::message(format_args!("results in {}: {files}", project.out_folder.display()));
}

fn summary(evaluation: &Evaluation, cells: &[CellId]) -> Value {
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

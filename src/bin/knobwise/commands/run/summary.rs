//! What is printed at the end of a run.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use knobwise::{Completeness, Counts, Level, Preview, Statement, Status, Study, Summary, counted};
use serde_json::{Map, Value, json};

use crate::print;

/// Errors come last, where they are seen.
pub fn print(summary: &Summary, study: &Study, as_json: bool, start: Instant) -> Result<()> {
    let (errors, others): (Vec<_>, Vec<_>) =
        summary.notices.iter().partition(|notice| notice.level == Level::Error);
    if !as_json {
        summary.steps.keys().try_for_each(|step| print_result(summary, step, study.about(step)))?;
    }
    others.into_iter().for_each(print::message);
    if as_json && !summary.is_refused {
        print::json(&to_json(summary))?;
    } else if !summary.is_refused {
        print_totals(summary.total, start);
        print_files(summary, study.out_folder());
    }
    errors.into_iter().for_each(print::message);
    Ok(())
}

/// What a step has found, and then its table.
fn print_result(summary: &Summary, step: &str, about: Option<&str>) -> Result<()> {
    let statements: Vec<_> = summary.statements.iter().filter(|it| it.step == step).collect();
    print::statements(statements.iter().copied(), about)?;
    let is_told = !statements.is_empty();
    let preview = summary.previews.iter().find(|preview| preview.step == step);
    let Some(Preview { head, is_cut, completeness, .. }) =
        preview.filter(|_| !is_told || !statements.iter().all(|it| it.says_all))
    else {
        return if is_told { print::line("") } else { Ok(()) };
    };
    print::line(match completeness {
        _ if is_told => String::new(),
        _ if completeness.is_whole() => print::heading(step, about),
        Completeness { present, expected } => {
            format!("{step} (rests on only {present} of {expected} cells)")
        }
    })?;
    print::table(head)?;
    print::line(if *is_cut { format!("… the rest is in {step}.csv\n") } else { String::new() })
}

fn print_files(summary: &Summary, folder: &Path) {
    let files = match summary.files.len() {
        0 => return,
        1..=6 => summary.files.join(", "),
        many => counted(many, "file"),
    };
    let (folder, Counts { ran, cached, .. }) = (folder.display(), summary.total);
    match summary.status {
        Status::Success => print::message(format_args!("results in {folder}: {files}")),
        Status::Unmet => print::message(format_args!("details in {folder}: {files}")),
        _ if ran + cached == 0 => {}
        _ => print::message(format_args!("the files in {folder} are incomplete")),
    }
}

fn print_totals(counts: Counts, start: Instant) {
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

fn to_json(summary: &Summary) -> Value {
    let with_blocked = |mut object: Value, counts: Counts| {
        if counts.blocked > 0 {
            object["blocked"] = counts.blocked.into();
        }
        object
    };
    let step = |(name, &counts): (&String, &Counts)| {
        let Counts { cells, ran, cached, failed, cpu_seconds, .. } = counts;
        let object = json!({"cells": cells, "ran": ran, "cached": cached, "failed": failed, "cpu_seconds": cpu_seconds});
        (name.clone(), with_blocked(object, counts))
    };
    let steps: Map<_, _> = summary.steps.iter().map(step).collect();
    let Counts { ran, cached, failed, .. } = summary.total;
    let mut object = json!({"ran": ran, "cached": cached, "failed": failed, "steps": steps});
    if !summary.statements.is_empty() {
        let statement = |statement: &Statement| {
            let Statement { step, cell, lines, is_unmet, .. } = statement;
            json!({"step": step, "cell": cell, "lines": lines, "unmet": is_unmet})
        };
        object["statements"] = summary.statements.iter().map(statement).collect();
    }
    with_blocked(object, summary.total)
}

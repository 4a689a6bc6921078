//! What is printed at the end of a run.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use knobwise::{Counts, Preview, Statement, Summary, counted};
use serde_json::{Map, Value, json};

use crate::print;

pub fn print(summary: &Summary, folder: &Path, as_json: bool, start: Instant) -> Result<()> {
    summary.previews.iter().try_for_each(print_preview)?;
    summary.statements.iter().filter(|_| !as_json).try_for_each(print_statement)?;
    print::notices(&summary.notices);
    if summary.is_refused {
        return Ok(());
    }
    if as_json {
        return print::json(&to_json(summary));
    }
    print_totals(summary.total, start);
    let files = match summary.files.len() {
        0 => return Ok(()),
        1..=6 => summary.files.join(", "),
        many => counted(many, "file"),
    };
    print::message(format_args!("results in {}: {files}", folder.display()));
    Ok(())
}

fn print_preview(Preview { step, head, is_cut, completeness }: &Preview) -> Result<()> {
    print::line(format_args!(
        "{step} (rests on {}/{} cells)",
        completeness.present, completeness.expected
    ))?;
    print::table(head)?;
    print::line(if *is_cut { format!("… the rest is in {step}.csv\n") } else { String::new() })
}

fn print_statement(Statement { cell, lines, .. }: &Statement) -> Result<()> {
    print::line(format_args!("{cell}\n  {}\n", lines.join("\n  ")))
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
            let Statement { step, cell, lines, is_unmet } = statement;
            json!({"step": step, "cell": cell, "lines": lines, "unmet": is_unmet})
        };
        object["statements"] = summary.statements.iter().map(statement).collect();
    }
    with_blocked(object, summary.total)
}

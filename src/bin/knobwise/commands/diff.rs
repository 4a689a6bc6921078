use std::path::PathBuf;

use anyhow::Result;
use knobwise::{Change, RunSummary, Scalar, Status, StepDiff, counted};
use serde_json::Value;

use crate::print;
use crate::shared::Shared;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Diff {
    study: PathBuf,
    /// A run's number as `cache ls` shows it, or counted back from -1 for the last
    #[arg(default_value_t = -2)]
    before: i64,
    #[arg(default_value_t = -1)]
    after: i64,
    /// The most differing entries to list for each step
    #[arg(long, default_value_t = 10, value_name = "N")]
    entries: usize,
}

impl Diff {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        let diff = shared.open(&self.study)?.diff(self.before, self.after, self.entries)?;
        let status = if diff.met_damage { Status::Faults } else { Status::Success };
        if shared.json {
            return print::json(&diff).map(|()| status);
        }
        print::line(format_args!("{} → {}", title(&diff.before), title(&diff.after)))?;
        let parameters = |step: &StepDiff| {
            let lines = step.parameters.iter().map(|cause| {
                format!("  {}: {}, {}", step.step, cause.reason, counted(cause.cells, "cell"))
            });
            lines.collect::<Vec<_>>()
        };
        for (heading, lines) in [
            ("parameters", diff.steps.iter().flat_map(parameters).collect::<Vec<_>>()),
            ("results", diff.steps.iter().flat_map(results).collect()),
        ] {
            print::line(if lines.is_empty() {
                format!("\n{heading}: no change")
            } else {
                format!("\n{heading}\n{}", lines.join("\n"))
            })?;
        }
        Ok(status)
    }
}

fn title(RunSummary { run, time, overrides }: &RunSummary) -> String {
    format!(
        "run {run} ({time}{})",
        overrides.iter().map(|text| format!(", --set {text}")).collect::<String>()
    )
}

fn results(step: &StepDiff) -> Vec<String> {
    let counts = [
        (step.changed, "changed"),
        (step.added, "added"),
        (step.removed, "removed"),
        (step.same, "the same"),
        (step.not_run, "not reached in one run"),
    ];
    let counts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    let more = step.has_more.then(|| "    … and more; raise --entries to see them".to_owned());
    let title = format!("  {}: cells {}", step.step, counts.join(", "));
    [title].into_iter().chain(step.examples.iter().map(entry)).chain(more).collect()
}

fn entry(Change { cell, row, labels, column, before, after }: &Change) -> String {
    let row = row.filter(|_| labels.is_empty()).map_or(labels.clone(), |row| format!("row {row}"));
    let place: Vec<_> = [cell.as_str(), &row].into_iter().filter(|part| !part.is_empty()).collect();
    let rounded = |entry: &Value| match entry.as_f64().filter(|_| entry.is_f64()) {
        Some(number) => print::rounded(Scalar::Float(number)),
        None => entry.to_string(),
    };
    let change = match [before, after].map(rounded) {
        _ if column == "(row)" => if *after == true { "added" } else { "removed" }.to_owned(),
        _ if column == "(order)" => "the same rows in another order".to_owned(),
        [old, new] if old != new => format!("{column} {old} → {new}"),
        _ => format!("{column} {before} → {after}"),
    };
    format!("    {}{}{change}", place.join(", "), if place.is_empty() { "" } else { ": " })
}

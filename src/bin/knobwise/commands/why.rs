use std::path::PathBuf;

use anyhow::Result;
use knobwise::{Origin, Status, Trace, counted};
use serde_json::json;

use crate::print;
use crate::shared::Shared;

#[derive(clap::Args)]
pub struct Why {
    study: PathBuf,
    step: String,
    /// Picks the cell, such as 'data.system == "x264" and drawn.seed == 3' [default: the first]
    #[arg(long = "where", allow_hyphen_values = true, value_name = "EXPRESSION")]
    condition: Option<String>,
}

impl Why {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        let Trace { matching_cells, row, rows_behind, lineage } =
            shared.open(&self.study)?.why(&self.step, self.condition.as_deref())?;
        if matching_cells > 1 {
            print::message(format_args!(
                "note: this is the first of {matching_cells} cells; pick another with --where"
            ));
        }
        if shared.json {
            let row = row.and_then(|row| row.to_json().pop());
            print::json(
                &json!({"matching_cells": matching_cells, "row": row, "lineage": lineage}),
            )?;
            return Ok(Status::Success);
        }
        if let Some(row) = row {
            print::table(&row)?;
            for (step, condition) in rows_behind {
                let study = self.study.to_string_lossy();
                let command =
                    shlex::try_join(["knobwise", "show", &study, &step, "--where", &condition])?;
                print::line(format_args!("the rows behind it: {command}"))?;
            }
            print::line("")?;
        }
        let cells: Vec<_> = lineage.iter().map(|origin| describe(origin, &lineage)).collect();
        print::line(cells.join("\n\n")).map(|()| Status::Success)
    }
}

fn describe(origin: &Origin, lineage: &[Origin]) -> String {
    let method = origin.method.map(|method| format!(": {method}")).unwrap_or_default();
    let mut facts =
        vec![("method", format!("{}{method}, version {}", origin.stage, origin.version))];
    let is_shown = |(name, value): &(&String, &serde_json::Value)| {
        !value.is_null() && !origin.files.iter().any(|file| file.parameter == *name)
    };
    let arguments = origin.arguments.iter().filter(is_shown).map(|(name, value)| {
        format!("{name}={}", value.as_str().map_or(value.to_string(), str::to_owned))
    });
    facts.push(("params", arguments.collect::<Vec<_>>().join(", ")));
    facts.extend(origin.files.iter().map(|file| {
        ("file", format!("{}: {} (blake3 {})", file.parameter, file.path, file.digest))
    }));
    facts.extend(
        origin
            .gathers
            .iter()
            .map(|(step, &cells)| ("reads", format!("{} of {step}", counted(cells, "cell")))),
    );
    let relation = if origin.gathers.is_empty() { "reads" } else { "rests on" };
    facts.extend(origin.inputs.iter().map(|&input| (relation, lineage[input].title.clone())));
    match origin.digest.as_ref().zip(origin.key.as_ref()) {
        Some((digest, key)) => {
            facts.push(("result", format!("digest {digest:.16}, key {key:.16}")))
        }
        None => facts.push(("result", origin.status.clone())),
    }
    if let Some(computed) = &origin.computed {
        let run = computed
            .run
            .zip(computed.study.as_ref())
            .map(|(run, study)| format!(", in run {run} of {study}"));
        let place = computed
            .host
            .as_ref()
            .zip(computed.knobwise.as_ref())
            .map(|(host, version)| format!(" on {host}, knobwise {version}"));
        facts.push((
            "ran",
            format!("{}{}{}", computed.time, run.unwrap_or_default(), place.unwrap_or_default()),
        ));
        facts.push((
            "took",
            format!(
                "{}, with {} of CPU time",
                print::seconds(computed.wall_seconds),
                print::seconds(computed.cpu_seconds)
            ),
        ));
        facts.push(("because", computed.reasons.join("; ")));
    }
    facts.extend(origin.notes.iter().map(|note| ("note", note.clone())));
    let lines = facts
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(label, text)| format!("\n  {label:<9}{text}"));
    origin.title.clone() + &lines.collect::<String>()
}

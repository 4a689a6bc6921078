//! What the methods of `command` share: tables go to a program as files, and one comes back.

use std::path::Path;

use anyhow::{Context, Error, Result, bail};
use knobwise_engine::{Arguments, Cell, Declaration, Message, Param, Type};
use knobwise_frame::{Column, Frame};
use knobwise_numeric::{Features, is_whole};
use knobwise_process::{Ending, Runner, SCRATCH, Setting, Settings};

use super::{program, program_params};
use crate::data::sheets::read_frame;

const OUTPUT: &str = "output";
const SEED: &str = "seed";
/// The largest table that is read back.
const MAX_OUTPUT: u64 = 1 << 30;

pub(super) fn declaration(
    method: &'static str,
    about: &'static str,
    command: &'static str,
) -> Declaration {
    let format = "The format of the tables that the program gets. It may answer in either.";
    Declaration::new(
        "command",
        "Uses an outside program as a method. It is keyed on its arguments and its `files`.",
    )
    .method(method, about)
    .params(program_params(command))
    .params([
        Param::new("format", Type::Choice(&["csv", "parquet"]), format).default("csv"),
        Param::seed(),
    ])
}

/// `tables` must be mentioned by the command, and `texts` may be.
pub(super) fn check(params: &Arguments, tables: &[&str], texts: &[&str]) -> Result<(), Message> {
    let program = program(params, "command", Path::new(""))?;
    let known = [tables, &[OUTPUT], texts, &[SEED, SCRATCH]].concat();
    program.check_names(&known).map_err(|message| Message::new(message).about("command"))?;
    match tables.iter().chain([&OUTPUT]).find(|name| !program.uses(name)) {
        Some(name) => Err(Message::new(format!(
            "the command never gets the file `{{{name}}}`; add it as an argument, in quotes"
        ))
        .about("command")),
        None => Ok(()),
    }
}

/// Runs the cell's command on `tables`, and reads the table that it writes.
pub(super) fn run(cell: &Cell, tables: &[(&str, Frame)], texts: &[(&str, &str)]) -> Result<Frame> {
    let program = program(cell.params, "command", cell.folder())?;
    let mut runner = Runner::default();
    let (folder, format) =
        (runner.folder().map_err(Error::msg)?, cell.params.get::<String>("format"));
    let file = |name: &str| folder.join(format!("{name}.{format}"));
    let scratch = folder.join(SCRATCH);
    fs_err::create_dir(&scratch)?;
    let mut values = vec![
        (OUTPUT, file(OUTPUT).display().to_string()),
        (SCRATCH, scratch.display().to_string()),
        (SEED, cell.params.value(SEED).to_string()),
    ];
    for (name, table) in tables {
        let bytes = if format == "csv" { table.to_plain_csv() } else { table.to_parquet()? };
        fs_err::write(file(name), bytes)?;
        values.push((name, file(name).display().to_string()));
    }
    values.extend(texts.iter().map(|&(name, text)| (name, text.to_owned())));
    let settings: Settings =
        values.into_iter().map(|(name, text)| (name, Setting { text, on: true })).collect();

    let filled = program.fill(&settings);
    program.check_declared(&filled).map_err(Error::msg)?;
    let outcome = program.invocation(filled, 4 << 10).and_then(|invocation| runner.run(invocation));
    let outcome = outcome.map_err(Error::msg)?;
    if outcome.ending != Ending::Exited(0) {
        bail!("the command failed: {}\n{}", outcome.ending, outcome.errors.last_words());
    }
    let written = file(OUTPUT).metadata().ok().filter(std::fs::Metadata::is_file);
    if written.context("the command wrote no table; have it write one to `{output}`")?.len()
        > MAX_OUTPUT
    {
        bail!("the command wrote more than 1 GiB to `{{output}}`; have it write less, or Parquet");
    }
    read_frame("the command's `{output}`", &fs_err::read(file(OUTPUT))?)
}

/// The features as numbers, and then the target if there is one.
pub(super) fn frame_of(features: &Features, target: Option<(&str, &[f64])>) -> Result<Frame> {
    let column = |feature: &knobwise_numeric::Feature| {
        if feature.levels.iter().copied().all(is_whole) {
            Column::new(&feature.name, feature.values().map(|value| value as i64))
        } else {
            Column::new(&feature.name, feature.values())
        }
    };
    let target = target.map(|(name, values)| Column::new(name, values.iter().copied()));
    Ok(Frame::with_rows(
        features.rows(),
        features.columns().iter().map(column).chain(target).collect(),
    )?)
}

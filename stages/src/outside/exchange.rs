//! What the methods of `command` share: tables go to a program as files, and one comes back.

use std::path::Path;

use anyhow::Result;
use knobwise_engine::{Cell, Declaration, Message, Param, choice, parameters};
use knobwise_frame::{Column, Frame};
use knobwise_numeric::{Features, is_whole};
use knobwise_process::{Ending, Program, SCRATCH, Setting, Settings};
use knobwise_wording::{refuse, require};

use super::program::Launch;
use crate::data::sheets::read_frame;

const OUTPUT: &str = "output";
pub(super) const ANSWER: &str = "the command's `{output}`";
const SEED: &str = "seed";
/// The largest table that is read back.
const MAX_OUTPUT: u64 = 1 << 30;

choice! {
    enum Format { Csv = "csv", Parquet = "parquet" }
}

parameters! {
    pub(super) struct Exchange {
        launch: Launch = Launch::declared(),
        format: Format = Format::TYPE
            .about("The format of the tables that the program gets. It may answer in either.")
            .default("csv"),
        seed: u64 = Param::seed(),
    }
}

pub(super) fn declaration(method: &'static str, about: &'static str) -> Declaration {
    Declaration::new(
        "command",
        "Uses an outside program as a method. It is keyed on its arguments and its `files`.",
    )
    .method(method, about)
}

impl Exchange {
    fn program(&self, directory: &Path) -> Result<Program, Message> {
        self.launch.program("command", &self.launch.command, directory)
    }

    pub fn shown(&self) -> Option<String> {
        Some(self.launch.shown(&self.launch.command))
    }

    pub fn uses(&self, name: &str) -> Result<bool, Message> {
        Ok(self.program(Path::new(""))?.uses(name))
    }

    /// `tables` must be mentioned by the command, and `texts` may be.
    pub fn check(&self, tables: &[&str], texts: &[&str]) -> Result<(), Message> {
        let program = self.program(Path::new(""))?;
        program.check_names(&[tables, &[OUTPUT], texts, &[SEED, SCRATCH]].concat())?;
        if let Some(name) = tables.iter().chain([&OUTPUT]).find(|name| !program.uses(name)) {
            refuse!("command" => "the command never gets the file `{{{name}}}`"; "add it as an argument, in quotes");
        }
        Ok(())
    }

    /// Runs the command on `tables`, and reads the table that it writes.
    pub fn run(
        &self,
        cell: &Cell,
        tables: &[(&str, Frame)],
        texts: &[(&str, &str)],
    ) -> Result<Frame> {
        read_frame(ANSWER, &self.run_for_bytes(cell, tables, texts)?)
    }

    pub fn run_for_bytes(
        &self,
        cell: &Cell,
        tables: &[(&str, Frame)],
        texts: &[(&str, &str)],
    ) -> Result<Vec<u8>> {
        let (program, mut runner) = (self.program(cell.folder())?, super::runner_for(cell));
        let folder = runner.folder()?;
        let file = |name: &str| folder.join(format!("{name}.{}", self.format.word()));
        let scratch = folder.join(SCRATCH);
        runner.fill_folder(|| fs_err::create_dir(&scratch))??;
        let mut values = vec![
            (OUTPUT, file(OUTPUT).display().to_string()),
            (SCRATCH, scratch.display().to_string()),
            (SEED, self.seed.to_string()),
        ];
        for (name, table) in tables {
            let bytes = match self.format {
                Format::Csv => table.to_plain_csv(),
                Format::Parquet => table.to_parquet()?,
            };
            runner.fill_folder(|| fs_err::write(file(name), bytes))??;
            values.push((name, file(name).display().to_string()));
        }
        values.extend(texts.iter().map(|&(name, text)| (name, text.to_owned())));
        let settings: Settings =
            values.into_iter().map(|(name, text)| (name, Setting { text, on: true })).collect();

        let filled = program.fill(&settings);
        program.check_declared(&filled)?;
        let outcome = runner.run(program.invocation(filled, 4 << 10)?)?;
        require!(
            outcome.ending == Ending::Exited(0),
            "the command failed: {}\n{}",
            outcome.ending,
            outcome.errors.last_words()
        );
        match file(OUTPUT).metadata().ok().filter(std::fs::Metadata::is_file) {
            None => refuse!("the command wrote no table"; "have it write one to `{{output}}`"),
            Some(written) if written.len() > MAX_OUTPUT => {
                refuse!("the command wrote more than 1 GiB to `{{output}}`"; "have it write less, or Parquet")
            }
            Some(_) => Ok(fs_err::read(file(OUTPUT))?),
        }
    }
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

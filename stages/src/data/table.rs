//! `table`: results that were made elsewhere.

use anyhow::Result;
use knobwise_data::MemoryClaim;
use knobwise_engine::{Cell, Declaration, Files, Method, Output, Type, parameters};
use knobwise_wording::require;

use super::sheets::read_results;

parameters! {
    pub(super) struct Source {
        file: Files = Type::File
            .about("A table as CSV, TSV, xlsx or Parquet, plain or in `.gz` or `.tar.gz`.")
            .required(),
    }
}

pub(super) struct Table;

impl Method for Table {
    type Parameters = Source;

    fn declaration(&self) -> Declaration {
        Declaration::new("table", "Reads results that were made elsewhere, to rank, test or plot.")
            .version(2)
            .more_columns("those of the file")
    }

    fn run(&self, _: &Cell, Source { file }: Source) -> Result<Output> {
        let (file, _claim) = (&file[0], MemoryClaim::begin());
        let (frame, notes) = read_results(&file.name, &file.read()?)?;
        require!(
            frame.rows() > 0,
            "file" => "{}: found no rows of data", file.name;
            "check that the file was saved whole"
        );
        Ok(Output::new(frame).with_notes(notes))
    }
}

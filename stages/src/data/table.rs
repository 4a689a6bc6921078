//! `table`: results that were made elsewhere.

use anyhow::{Result, ensure};
use knobwise_engine::{Arguments, Cell, Declaration, Method, Output, Param, Registry, Type};

use crate::data::sheets::read_results;

pub fn register(registry: &mut Registry) {
    registry.add(Table);
}

struct Table;

impl Method for Table {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let file = "A table as CSV, TSV, xlsx or Parquet, plain or in `.gz` or `.tar.gz`.";
        Declaration::new("table", "Reads results that were made elsewhere, to rank, test or plot.")
            .version(2)
            .params([Param::new("file", Type::File, file).required()])
            .more_columns("those of the file")
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let file = &cell.params.files("file")[0];
        let (frame, notes) = read_results(&file.name, &file.read()?)?;
        ensure!(
            frame.rows() > 0,
            "{}: found no rows of data; check that the file was saved whole",
            file.name
        );
        Ok(Output::new(frame).with_notes(notes))
    }
}

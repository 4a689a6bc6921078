//! `table`: results that were made elsewhere.

use anyhow::{Result, ensure};
use knobwise_engine::{Cell, Declaration, Output, Param, Registry, Stage, Type};

use crate::sheets::read_results;

pub fn register(registry: &mut Registry) {
    registry.add(Table);
}

struct Table;

impl Stage for Table {
    fn declaration(&self) -> Declaration {
        let file = "A table as CSV, TSV, xlsx or Parquet, plain or in `.gz` or `.tar.gz`.";
        Declaration::new("table", "Reads results that were made elsewhere, to rank, test or plot.")
            .version(2)
            .params([Param::new("file", Type::File, file).required()])
            .more_columns("those of the file")
    }

    fn run(&self, cell: &Cell) -> Result<Output> {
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

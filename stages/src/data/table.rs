//! `table`: results that were made elsewhere.

use std::collections::BTreeMap;

use anyhow::Result;
use knobwise_data::MemoryClaim;
use knobwise_engine::{Cell, Declaration, Files, Method, Output, Type, parameters};
use knobwise_wording::{message, require, suggestion};

use super::sheets::read_results;

parameters! {
    pub(super) struct Source {
        file: Files = Type::File
            .about("A table as CSV, TSV, xlsx or Parquet, plain or in `.gz` or `.tar.gz`.")
            .required(),
        rename: Option<BTreeMap<String, String>> = Type::map(Type::Text)
            .about("New names for columns of the file, such as `{strategy: drawn.method}`."),
        text: Option<Vec<String>> = Type::list(Type::Text)
            .about("Columns of the file that stay as they are written, so that `3.10` does not become 3.1."),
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

    fn run(&self, _: &Cell, Source { file, rename, text }: Source) -> Result<Output> {
        let (file, _claim) = (&file[0], MemoryClaim::begin());
        let text = text.unwrap_or_default();
        let (frame, notes) = read_results(&file.name, &file.read()?, &text)?;
        require!(
            frame.rows() > 0,
            "file" => "{}: found no rows of data", file.name;
            "check that the file was saved whole"
        );
        let rename = rename.unwrap_or_default();
        let mut named =
            rename.keys().map(|old| ("rename", old)).chain(text.iter().map(|name| ("text", name)));
        if let Some((parameter, absent)) = named.find(|(_, name)| !frame.has(name)) {
            let error = message!("{} has no column `{absent}`", file.name).about(parameter);
            return Err(error.advise(suggestion(absent, frame.names())).into());
        }
        let frame = frame
            .renamed(&|old| rename.get(old).map_or(old, String::as_str).into())
            .map_err(|error| error.about("rename"))?;
        Ok(Output::new(frame).with_notes(notes))
    }
}

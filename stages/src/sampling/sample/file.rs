//! The method that reads a sample that was drawn elsewhere.

use std::collections::BTreeMap;

use anyhow::Result;
use knobwise_data::{Load, MemoryClaim};
use knobwise_engine::{
    Cell, Declaration, Files, Method, Output, Registry, Type, choice, parameters,
};
use knobwise_space::Sample;
use serde_json::json;

use crate::data::dataset::DATA;
use crate::data::sheets::read_sheet;
use crate::sampling::method::{Request, WithShared, stage, with_shared_version};

pub fn register(registry: &mut Registry) {
    registry.add(FromFile);
}

choice! {
    enum Faulty { Invalid = "invalid" }
}

parameters! {
    pub(crate) struct Reading {
        rename: Option<BTreeMap<String, String>> = Type::map(Type::Text)
            .about("The names of options, by the names that the table has for them."),
        ignore: Vec<String> = Type::list(Type::Text)
            .about("Names that are no options, although the table uses them so.")
            .default(json!([])),
        drop: Option<Faulty> = Faulty::TYPE
            .about("Leaves out the rows that are no valid configuration, where they would be an error."),
    }

    struct Source {
        file: Files = Type::File
            .about("A table with a column for each option, as values or one-hot, or SPL Conqueror's list of configurations. Other columns are not read.")
            .required(),
        reading: Reading = Reading::declared(),
    }
}

impl Reading {
    /// `name` is for messages.
    pub(crate) fn sample(self, request: &Request<'_>, name: &str, bytes: &[u8]) -> Result<Sample> {
        let load = Load {
            rename: self.rename.into_iter().flatten().collect(),
            ignore: self.ignore,
            drop_invalid: self.drop.is_some(),
            ..Load::default()
        };
        let _claim = MemoryClaim::begin();
        Ok(load.configurations(
            request.sampler.space(),
            request.options,
            read_sheet(name, bytes)?,
        )?)
    }
}

struct FromFile;

impl Method for FromFile {
    type Parameters = WithShared<Source>;

    fn declaration(&self) -> Declaration {
        let about = "The configurations that a file lists, checked against the model.";
        with_shared_version(stage().method("file", about).input(&const { [&DATA] }).quick())
    }

    fn run(&self, cell: &Cell, parameters: WithShared<Source>) -> Result<Output> {
        parameters.draw(cell, |request, Source { file, reading }| {
            reading.sample(request, &file[0].name, &file[0].read()?)
        })
    }
}

//! `load`: a feature model, measurements, or both.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use knobwise_data::{Duplicates, Load};
use knobwise_engine::{
    Arguments, Cell, Declaration, Message, Method, Output, Param, Registry, Type,
};
use knobwise_space::FeatureModel;
use serde_json::Value;

use crate::data::dataset::{DATA, Dataset};
use crate::data::sheets::read_sheet;
use crate::data::synthesize::BuiltIn;
use crate::params::{space_param, wants_only_measured};

pub fn register(registry: &mut Registry) {
    registry.add(LoadStage).add(BuiltIn::Loaded);
}

pub(crate) const ABOUT: &str = "Reads a feature model, measurements, or both.";

struct LoadStage;

/// The order of its options is part of a model, so it stays as written.
fn inline_model(value: &Value) -> Result<Value, String> {
    FeatureModel::from_native(value).map(|_| value.clone()).map_err(|error| error.to_string())
}

impl Method for LoadStage {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let names = |name, about| {
            Param::new(name, Type::list(Type::Text), about).default(Value::Array(Vec::new()))
        };
        let inline = Type::Custom { description: "a model in YAML", normalize: inline_model };
        Declaration::new("load", ABOUT)
            .version(3)
            .output(&DATA)
            .params([
                Param::new("model", Type::File.or(inline), "The options and their constraints, as SPL Conqueror XML, UVL, FeatureIDE XML, SXFM, DIMACS or YAML, which may stand right here. Without it, the measured rows are the space."),
                Param::new("measurements", Type::list(Type::File), "A table as CSV, TSV, xlsx, Parquet or SPL Conqueror XML, plain or in `.gz` or `.tar.gz`; or two, configurations and measurements, which are joined on `key`."),
                Param::new("target", Type::Text, "The measured column. It may be left out if only one column can be meant."),
                Param::new("where", Type::Expression, "Keeps the rows that pass. A test on options restricts the space too."),
                Param::new("options", Type::list(Type::Text), "Without a model, the columns that are options. By default all but the target are."),
                names("ignore", "Columns that are no options."),
                Param::new("rename", Type::map(Type::Text), "New names for columns, by their names in the file. The other parameters use the new ones."),
                names("keep_binary", "Groups that stay binary options although their names differ only in a number, each named by its parent or a member."),
                names("key", "The columns that two files are joined on. By default, those they share."),
                Param::new("duplicates", Type::Choice(&Duplicates::NAMES), "How the rows of one configuration become one. By default plain repetitions are averaged, and rows that another column tells apart are an error."),
                Param::new("drop", Type::list(Type::Choice(&["invalid", "missing"])), "Which faulty rows to leave out, where they would be an error: `invalid` configurations, and those whose target is `missing`, NaN or infinite, which count as failures.").default(Value::Array(Vec::new())),
                space_param(),
                Param::new("name", Type::Text, "Changes nothing. In a sweep that lists files, it gives the results a column to tell the systems by."),
            ])
            .more_columns("the options and the target")
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        let files = params.value("measurements").as_array().map_or(0, Vec::len);
        if files == 0 && params.value("model").is_null() {
            return Err(Message::new(
                "there is nothing to load; give `model`, `measurements` or both",
            )
            .about("measurements"));
        }
        if files > 2 {
            let message = "`measurements` takes one file, or two that are joined side by side; to load several in turn, put them under `sweep`";
            return Err(Message::new(message).about("measurements"));
        }
        Ok(())
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let params = cell.params;
        let model = match (params.files("model"), params.value("model")) {
            ([file], _) => {
                Some(FeatureModel::read(&file.read()?).with_context(|| file.name.clone())?)
            }
            (_, Value::Null) => None,
            (_, inline) => Some(FeatureModel::from_native(inline)?),
        };
        let sheets =
            params.files("measurements").iter().map(|file| read_sheet(&file.name, &file.read()?));
        let drop: Vec<String> = params.get("drop");
        let load = Load {
            target: params.get("target"),
            filter: params.expression("where"),
            options: params.get("options"),
            ignore: params.get("ignore"),
            rename: params.get::<Option<BTreeMap<_, _>>>("rename").into_iter().flatten().collect(),
            keep_binary: params.get("keep_binary"),
            key: params.get("key"),
            duplicates: params.get("duplicates"),
            drop_invalid: drop.iter().any(|kind| kind == "invalid"),
            drop_missing: drop.iter().any(|kind| kind == "missing"),
            only_measured: wants_only_measured(params),
        };
        let (data, notes) = load.run(model.as_ref(), sheets.collect::<Result<_>>()?)?;
        Ok(Output::new(Dataset::new(data)).with_notes(notes))
    }
}

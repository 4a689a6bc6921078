//! `load`: a feature model, measurements, or both.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use knobwise_data::{Duplicates, Load, MemoryClaim};
use knobwise_engine::{
    Argument, Cell, Condition, Declaration, Files, InputFile, Method, Output, Param, Type, choice,
    parameters,
};
use knobwise_space::FeatureModel;
use knobwise_wording::{Message, require};
use serde::Deserialize;
use serde_json::Value;

use super::dataset::{DATA, Dataset};
use super::sheets::read_sheet;
use crate::shared_parameters::{Reach, space_param};

pub(super) const ABOUT: &str = "Reads a feature model, measurements, or both.";

choice! {
    enum Faulty { Invalid = "invalid", Missing = "missing" }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ValueOrder {
    OfOnly(Vec<String>),
    ByColumn(BTreeMap<String, Vec<String>>),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Where {
    Column(String),
    OfFiles(BTreeMap<String, Vec<String>>),
}

fn names(context: &[Where]) -> Vec<String> {
    let names = context.iter().flat_map(|part| match part {
        Where::Column(name) => vec![name],
        Where::OfFiles(values) => values.keys().collect(),
    });
    names.cloned().collect()
}

parameters! {
    pub(super) struct Loading {
        model: Argument = Type::File
            .or(Type::Custom { description: "a model in YAML", normalize: inline_model })
            .about("The options and their constraints, as SPL Conqueror XML, UVL, FeatureIDE XML, SXFM, DIMACS or YAML, which may stand right here. Without it, the measured rows are the space."),
        measurements: Files = Type::list(Type::File)
            .about("A table as CSV, TSV, xlsx, Parquet, JSON Lines or SPL Conqueror XML, or the JSON of hyperfine, Google Benchmark, JMH or pytest-benchmark; plain or in `.gz` or `.tar.gz`. Two files, configurations and measurements, are joined on `key`. Files that each have the target are one table, with a `context`."),
        target: Option<String> = Type::Text
            .about("The measured column. It may be left out if only one column can be meant."),
        properties: Vec<String> = list(Type::Text, "Further measured columns, which may have empty entries. Without `target`, the first is the target."),
        context: Vec<Where> = list(Type::Text.or(Type::map(Type::list(Type::Text))), "The columns that say where a row was measured, such as a release or a workload. They are no settings. `{NAME: [VALUES]}` gives each file of `measurements` one value.")
            .yielding_to_variable(),
        order: Option<ValueOrder> = Type::list(Type::Text)
            .or(Type::map(Type::list(Type::Text)))
            .about("All values of the context in the order that they are to have; for several columns, by column. By default, as the file first has them.")
            .yielding_to_variable(),
        deviations: Files = Type::File
            .about("A table of the same rows, with each value's standard deviation as a share of it. A column `NAME_sd` of the measurements holds absolute ones.")
            .yielding_to_variable(),
        r#where: Option<Condition> = Type::Expression
            .about("Keeps the rows that pass. A test on options restricts the space too."),
        options: Option<Vec<String>> = Type::list(Type::Text)
            .about("Without a model, the columns that are options. By default all but the target and `properties` are."),
        ignore: Vec<String> = list(Type::Text, "Columns that are no options."),
        rename: Option<BTreeMap<String, String>> = Type::map(Type::Text)
            .about("New names for columns, by their names in the file. The other parameters use the new ones."),
        replace: Option<BTreeMap<String, BTreeMap<String, String>>> = Type::map(Type::map(Type::Text))
            .about("For a column, fields and what to read in their place, as in `{codec: {LZ4: lz4, '?': ''}}`.")
            .yielding_to_variable(),
        units: Option<BTreeMap<String, String>> = Type::map(Type::Text)
            .about("For a column with fields such as `12 ms` and `1.5 s`, the unit to read them in as numbers.")
            .yielding_to_variable(),
        keep_binary: Vec<String> = list(Type::Text, "Groups that stay binary options although their names differ only in a number, each named by its parent or a member."),
        key: Vec<String> = list(Type::Text, "The columns that two files are joined on. By default, those they share."),
        duplicates: Option<Duplicates> = Type::Choice(&Duplicates::NAMES)
            .about("How the rows of one configuration become one. By default plain repetitions are averaged, and rows that another column tells apart are an error."),
        drop: Vec<Faulty> = list(Faulty::TYPE, "Which faulty rows to leave out, where they would be an error: `invalid` configurations, and those whose target is `missing`, NaN or infinite, which count as failures."),
        space: Reach = space_param(),
        name: serde::de::IgnoredAny = Type::Text
            .about("Changes nothing. In a sweep that lists files, it gives the results a column to tell the systems by."),
    }
}

/// A list that is empty by default.
fn list(of: Type, about: &'static str) -> Param {
    Type::list(of).about(about).default(Value::Array(Vec::new()))
}

/// The order of its options is part of a model, so it stays as written.
fn inline_model(value: &Value) -> Result<Value, String> {
    FeatureModel::from_native(value).map(|_| value.clone()).map_err(|error| error.to_string())
}

pub(super) struct LoadFiles;

impl Method for LoadFiles {
    type Parameters = Loading;

    fn declaration(&self) -> Declaration {
        Declaration::new("load", ABOUT)
            .reported(&crate::sections::LOADED)
            .version(5)
            .output(&DATA)
            .more_columns(
                "the options, the `context`, the target, further `properties` and their deviations",
            )
    }

    fn check(&self, parameters: &Loading) -> Result<(), Message> {
        let Loading { model, measurements, context, order, .. } = parameters;
        let context = names(context);
        require!(
            order.is_none() || !context.is_empty(),
            "order" => "`order` is that of a context's values, but there is no `context`";
            "add it, or remove `order`"
        );
        require!(
            context.len() == 1 || !matches!(order, Some(ValueOrder::OfOnly(_))),
            "order" => "with several columns of context, `order` must say whose it is";
            "write `order: {{{}: [...]}}`", context[0]
        );
        require!(
            !measurements.is_empty() || !model.value.is_null(),
            "measurements" => "there is nothing to load";
            "give `model`, `measurements` or both"
        );
        require!(
            measurements.len() <= 2 || !context.is_empty(),
            "measurements" => "`measurements` takes one file, or two that are joined side by side";
            "to load several in turn, put them under `sweep`; to load them as one table, give each a value, as in `context: {{build: [a, b, c]}}`"
        );
        Ok(())
    }

    fn run(&self, _: &Cell, parameters: Loading) -> Result<Output> {
        let model = match (&parameters.model.files[..], &parameters.model.value) {
            ([file], _) => {
                Some(FeatureModel::read(&file.read()?).with_context(|| file.name.clone())?)
            }
            (_, Value::Null) => None,
            (_, inline) => Some(FeatureModel::from_native(inline)?),
        };
        let _claim = MemoryClaim::begin();
        let read = |file: &InputFile| read_sheet(&file.name, &file.read()?);
        let sheets = || parameters.measurements.iter().map(read).collect::<Result<Vec<_>>>();
        let context = names(&parameters.context);
        let of_files = parameters.context.into_iter().flat_map(|part| match part {
            Where::Column(_) => BTreeMap::new(),
            Where::OfFiles(values) => values,
        });
        let load = Load {
            target: parameters.target,
            properties: parameters.properties,
            order: match parameters.order {
                None => Vec::new(),
                Some(ValueOrder::OfOnly(values)) => vec![(context[0].clone(), values)],
                Some(ValueOrder::ByColumn(orders)) => orders.into_iter().collect(),
            },
            context,
            context_of_files: of_files.collect(),
            deviations: parameters.deviations.first().map(read).transpose()?,
            filter: parameters.r#where.map(|condition| condition.0),
            options: parameters.options,
            ignore: parameters.ignore,
            rename: parameters.rename.into_iter().flatten().collect(),
            replace: (parameters.replace.into_iter().flatten())
                .map(|(column, pairs)| (column, pairs.into_iter().collect()))
                .collect(),
            units: parameters.units.into_iter().flatten().collect(),
            keep_binary: parameters.keep_binary,
            key: parameters.key,
            duplicates: parameters.duplicates,
            drop_invalid: parameters.drop.contains(&Faulty::Invalid),
            drop_missing: parameters.drop.contains(&Faulty::Missing),
            only_measured: parameters.space == Reach::Measured,
        };
        match load.run(model.as_ref(), sheets()?) {
            Ok((data, notes)) => Ok(Output::new(Dataset::new(data)).with_notes(notes)),
            // Read anew, so that a table which loads is never copied.
            Err(error) => Err(load.diagnose(error, model.as_ref(), &sheets()?).into()),
        }
    }
}

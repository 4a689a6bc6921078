//! `compare`: how the same configurations fare in two contexts.

use anyhow::Result;
use itertools::Itertools;
use knobwise_data::Data;
use knobwise_engine::{Cell, Declaration, Kind, Method, Output, Type, parameters};
use knobwise_wording::{Message, counted, listed, message, quoted, refuse, require, suggestion};

use super::comparison::{COMPARISON, Comparison, Pair, Per};
use super::pairing::Contexts;
use super::tables;
use crate::data::dataset::{DATA, Dataset, SAMPLE};

static INPUT: [&Kind; 2] = [&DATA, &SAMPLE];

parameters! {
    pub(super) struct Comparing {
        along: Option<String> = Type::Text
            .about("The context whose values are compared, each with the one before it. It may be left out if there is only one. Any other context counts as part of the configuration."),
        against: Option<String> = Type::Text
            .about("One of those values. Each other value is then compared with it."),
        threshold: Option<f64> = Type::number(0.0..=1e6)
            .about("A change of at most so many percent counts as none. It is needed if the measurements have neither repetitions nor deviations."),
        per: Per = Per::TYPE
            .about("What the table has a row for: each pair of values, or each configuration of each pair.")
            .default("pair"),
    }
}

pub(super) struct Compare;

impl Method for Compare {
    type Parameters = Comparing;

    fn declaration(&self) -> Declaration {
        let about = "Compares each configuration between releases, builds or other contexts. Changes are in percent.";
        Declaration::new("compare", about)
            .reported(&crate::sections::COMPARISONS)
            .told(crate::statements::COMPARISON)
            .input(&INPUT)
            .output(&COMPARISON)
            .quick()
            .columns(&tables::PAIR_COLUMNS)
            .more_columns("with `per: configuration`, after the first two: the options, the target as `NAME_before` and `NAME_after`, `change` and `direction`")
    }

    fn run(&self, cell: &Cell, parameters: Comparing) -> Result<Output> {
        let dataset = cell.input::<Dataset>(0)?;
        dataset.target()?;
        let along = context_named(dataset.data(), parameters.along.as_deref())?;
        let contexts = Contexts::new(&dataset, along)?;
        let levels = level_pairs(dataset.data(), along, &contexts.levels(), parameters.against)?;
        let pairs = levels.into_iter().map(|levels| contexts.pair(levels, parameters.threshold));
        let pairs = pairs.try_collect()?;
        let comparison = Comparison::new(dataset.clone(), along, parameters.per, pairs);
        tables::check_names(&comparison)?;
        let notes = notes(&comparison);
        Ok(Output::new(comparison).with_notes(notes))
    }
}

fn context_named(data: &Data, name: Option<&str>) -> Result<u32, Message> {
    let options = data.space().options();
    let names = data.context().iter().map(|&at| options[at as usize].name.as_str()).collect_vec();
    let position = name.and_then(|name| names.iter().position(|own| *own == name));
    match (name, position) {
        (_, Some(position)) => Ok(data.context()[position]),
        (None, _) if names.len() == 1 => Ok(data.context()[0]),
        (Some(name), _) if options.iter().any(|option| option.name == name) => refuse!(
            "along" => "{} is an option, and no context", quoted(name);
            "name it under `context` in the step that loads or measures the data"
        ),
        _ if names.is_empty() => refuse!(
            "along" => "the data have no context to compare along";
            "name the releases or builds under `context` in the step that loads or measures them"
        ),
        (Some(name), _) => Err(message!("along" => "the data have no context {}", quoted(name))
            .advise(suggestion(name, &names))),
        (None, _) => {
            refuse!("along" => "the data have the contexts {}", listed(names); "choose one with `along`")
        }
    }
}

/// Each an earlier and a later one of the `levels`.
fn level_pairs(
    data: &Data,
    along: u32,
    levels: &[u32],
    against: Option<String>,
) -> Result<Vec<[u32; 2]>, Message> {
    let option = &data.space().options()[along as usize];
    let (name, texts) =
        (quoted(&option.name), levels.iter().map(|&it| option.text(it)).collect_vec());
    require!(
        levels.len() > 1,
        "along" => "there is nothing to compare: {name} has only the value {}", listed(&texts);
        "load or measure at least two"
    );
    let Some(against) = against else {
        return Ok(levels
            .iter()
            .tuple_windows()
            .map(|(&before, &after)| [before, after])
            .collect());
    };
    let Some(base) = texts.iter().position(|text| *text == against).map(|at| levels[at]) else {
        let error = message!("against" => "{name} is never {}", quoted(&against));
        return Err(error.advise(suggestion(&against, &texts)));
    };
    Ok(levels.iter().filter(|&&level| level != base).map(|&level| [base, level]).collect())
}

fn notes(comparison: &Comparison) -> Vec<Message> {
    let of_pair = |pair: &Pair| {
        let failing = (!pair.failing.is_empty()).then(|| {
            message!(
                "{}: newly failing: {}", comparison.title(pair), counted(pair.failing.len(), "configuration");
                "`per: configuration` lists them"
            )
        });
        failing.into_iter().chain(comparison.gap(pair).map(Message::new))
    };
    comparison.pairs().iter().flat_map(of_pair).collect()
}

//! `sample`: draws configurations. Each file declares one family of methods.

mod coverage;
mod designs;
mod drawn;
mod union;

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use itertools::Itertools;
use knobwise_engine::{
    Arguments, Cell, Declaration, Handle, Method, Output, Param, Registry, Type,
};
use knobwise_space::{Encoding, Sample, Sampler, Size, Space};
use serde_json::Value;

use crate::data::dataset::{DATA, Dataset, SAMPLE};
use crate::params::chosen;
pub(crate) use union::combine;

pub fn register(registry: &mut Registry) {
    for method in [&drawn::METHODS[..], &coverage::METHODS, &designs::METHODS].concat() {
        registry.add(method);
    }
    registry.add(union::Union);
}

/// One method of sampling.
#[derive(Clone, Copy)]
struct SamplerMethod {
    /// Adds its name, version and own parameters to what all methods share.
    declare: fn(Declaration) -> Declaration,
    draw: fn(&Sampler<'_>, &Request<'_>) -> Result<Sample>,
}

/// A cell's parameters.
struct Request<'a> {
    params: &'a Arguments,
    /// The sample that `size: {as: STEP}` names.
    referenced: Option<Handle<Dataset>>,
}

impl Request<'_> {
    fn seed(&self) -> u64 {
        self.params.get("seed")
    }

    fn size(&self) -> Result<Size> {
        Ok(match &self.referenced {
            Some(other) => Size::rows(other.configurations()?.len()),
            None => parse_size(self.params.value("size")).expect("the normal form parses"),
        })
    }

    fn choice<T, const N: usize>(&self, param: &str, names: &[&str; N], meanings: [T; N]) -> T {
        chosen(self.params.value(param), names, meanings).expect("a declared choice")
    }
}

fn parse_size(value: &Value) -> Result<Size, String> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Array(_) => {
            return Err("found a list; to try several sizes, put it under `sweep`".into());
        }
        _ => value.as_f64().map_or_else(|| value.to_string(), |count| count.to_string()),
    };
    text.parse().map_err(|error: knobwise_space::Error| error.message)
}

fn size() -> Param {
    let normalize = |value: &Value| {
        let text = parse_size(value)?.to_string();
        Ok(text.parse::<u64>().map_or(text.into(), Value::from))
    };
    let amount = Type::Custom {
        description: "a count (`50`), a share (`20%`) or a multiple of the option count (`3n`)",
        normalize,
    };
    let about = "How many configurations to draw. Shares and multiples are rounded down; `{as: STEP}` is the size of that step's sample.";
    Param::new("size", Type::Step.or(amount), about).required()
}

fn stage() -> Declaration {
    Declaration::new("sample", "Draws distinct, valid configurations.")
        .output(&SAMPLE)
        .more_columns("the options and the target")
}

impl Method for SamplerMethod {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let options = Type::Choice(&["all", "binary", "numeric"]).or(Type::list(Type::Text));
        (self.declare)(stage().input(&const { [&DATA] })).params([
            Param::new(
                "options",
                options,
                "The options to set: `numeric` are those that are numbers by nature, however they are encoded, and `binary` \
                 all others. `cartesian-join` completes a sample over some options.",
            )
            .default("all"),
        ])
    }

    fn check_inputs(&self, cell: &Cell, _: Arguments) -> Result<()> {
        if !cell.members()[0].is_present() {
            return Ok(());
        }
        let data = cell.input::<Dataset>(0)?;
        let space = population(&data)?;
        let options = options(&space, cell.params.value("options"))?;
        let size = cell.params.value_if_declared("size");
        if let Some(size) = size.and_then(|size| parse_size(size).ok()) {
            Sampler::new(&space, data.encoding(), &options).rows_for(size)?;
        }
        Ok(())
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let data = cell.input::<Dataset>(0)?;
        let space = population(&data)?;
        let options = options(&space, cell.params.value("options"))?;
        let request = Request { params: cell.params, referenced: cell.referenced()? };
        let sample = (self.draw)(&Sampler::new(&space, data.encoding(), &options), &request)?;
        Ok(output(&data, data.encoding().clone(), sample))
    }
}

fn output(parent: &Handle<Dataset>, encoding: Encoding, Sample { rows, notes }: Sample) -> Output {
    let sample = Dataset::sample(parent, encoding, rows);
    let unmeasured = sample.unmeasured_note();
    Output::new(sample).with_notes(notes).with_notes(unmeasured)
}

fn options(space: &Space, wanted: &Value) -> Result<Vec<u32>> {
    let Some(names) = wanted.as_array() else {
        let kind = |option: u32| {
            if space.options()[option as usize].is_numeric() { "numeric" } else { "binary" }
        };
        return Ok(space
            .all_options()
            .into_iter()
            .filter(|&option| wanted == "all" || wanted == kind(option))
            .collect());
    };
    let found: Vec<u32> = names
        .iter()
        .filter_map(Value::as_str)
        .map(|name| space.find_option(name))
        .try_collect()
        .context("`options`")?;
    Ok(found.into_iter().sorted().dedup().collect())
}

/// A narrowed space, which keeps its diagrams for all the cells of a sweep.
#[derive(Default)]
struct Population(OnceLock<Result<Arc<Space>, knobwise_space::Error>>);

/// The configurations to draw from: those that the encoding can show.
fn population(data: &Dataset) -> Result<Arc<Space>> {
    let Some(test) = data.encoding().restriction(data.space()) else {
        return Ok(data.data().space().clone());
    };
    let narrowed = || data.space().restrict(&test).map(Arc::new);
    Ok(data.memo::<Population>().0.get_or_init(narrowed).clone()?)
}

//! What all sampling methods share: their input, `options`, `size` and their result.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{
    Arguments, Cell, Declaration, Field, Group, Handle, Message, Method, Output, Param, Parameters,
    Type, choice, parameters,
};
use knobwise_space::{Encoding, Error, Sample, Sampler, Size, Space};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::context;
use crate::data::dataset::{DATA, Dataset, SAMPLE};

/// One method of sampling, with its own parameters `P`.
pub struct SamplingMethod<P> {
    /// Adds its name and version to what all methods share.
    pub declare: fn(Declaration) -> Declaration,
    pub draw: fn(&Request<'_>, P) -> Result<Sample, Error>,
}

/// What a method draws from.
pub struct Request<'a> {
    pub sampler: Sampler<'a>,
    pub options: &'a [u32],
    pub encoding: &'a Encoding,
    /// The size of the sample that `size: {as: STEP}` names.
    referenced: usize,
}

impl Request<'_> {
    pub fn size(&self, amount: Amount) -> Size {
        match amount {
            Amount::Own(size) => size,
            Amount::AsStep { .. } => Size::rows(self.referenced),
        }
    }
}

/// The argument of [`size`].
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
pub enum Amount {
    AsStep {
        #[serde(rename = "as")]
        _step: IgnoredAny,
    },
    Own(#[serde(deserialize_with = "read_size")] Size),
}

fn read_size<'de, D: Deserializer<'de>>(source: D) -> Result<Size, D::Error> {
    parse_size(&Value::deserialize(source)?).map_err(serde::de::Error::custom)
}

fn parse_size(value: &Value) -> Result<Size, String> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Array(_) => {
            return Err("found a list; to try several sizes, put it under `sweep`".into());
        }
        _ => value.as_f64().map_or_else(|| value.to_string(), |count| count.to_string()),
    };
    text.parse().map_err(|error: Error| error.to_string())
}

pub fn size() -> Param {
    let normalize = |value: &Value| {
        let text = parse_size(value)?.to_string();
        Ok(text.parse::<u64>().map_or(text.into(), Value::from))
    };
    let amount = Type::Custom {
        description: "a count (`50`), a share (`20%`) or a multiple of the option count (`3n`)",
        normalize,
    };
    let about = "How many configurations to draw. Shares and multiples are rounded down; `{as: STEP}` is the size of that step's sample.";
    Type::Step.or(amount).about(about).required()
}

choice! {
    enum Kind { All = "all", Binary = "binary", Numeric = "numeric" }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Selection {
    Kind(Kind),
    Names(Vec<String>),
}

parameters! {
    struct Shared {
        options: Selection = Kind::TYPE
            .or(Type::list(Type::Text))
            .about(
                "The options to set: `numeric` are those that are numbers by nature, however they are encoded, and `binary` \
                 all others. `cartesian-join` completes a sample over some options.",
            )
            .default("all"),
    }
}

/// A method's own parameters, then those of all methods.
pub struct WithShared<P> {
    pub own: P,
    shared: Shared,
    /// If it is among `own`, so that `check` can compare it with the space.
    size: Option<Amount>,
}

impl<P: Parameters> Parameters for WithShared<P> {
    fn declared() -> Group {
        Group([P::declared().0, Shared::declared().0].concat())
    }

    fn read(arguments: &Arguments) -> Result<Self> {
        let size = Field::of(arguments, "size")?;
        Ok(Self { own: P::read(arguments)?, shared: Shared::read(arguments)?, size })
    }
}

pub fn stage() -> Declaration {
    Declaration::new("sample", "Draws distinct, valid configurations.")
        .output(&SAMPLE)
        .more_columns("the options and the target")
}

/// A change to what all methods share, such as to [`output`], changes the bytes of each.
pub fn with_shared_version(declaration: Declaration) -> Declaration {
    const CHANGES: u32 = 2;
    Declaration { version: declaration.version + CHANGES, ..declaration }
}

impl<P: Parameters> Method for SamplingMethod<P> {
    type Parameters = WithShared<P>;

    fn declaration(&self) -> Declaration {
        with_shared_version((self.declare)(stage().input(&const { [&DATA] })))
    }

    fn check_inputs(&self, cell: &Cell, parameters: WithShared<P>) -> Result<()> {
        parameters.check_size(cell)
    }

    fn run(&self, cell: &Cell, parameters: WithShared<P>) -> Result<Output> {
        parameters.draw(cell, |request, own| Ok((self.draw)(request, own).map_err(Message::from)?))
    }
}

impl<P> WithShared<P> {
    pub fn check_size(&self, cell: &Cell) -> Result<()> {
        if !cell.members()[0].is_present() {
            return Ok(());
        }
        let data = cell.input::<Dataset>(0)?;
        let space = population(&data)?;
        let options = self.shared.options.among(&space)?;
        if let Some(Amount::Own(size)) = self.size {
            Sampler::new(&space, data.encoding(), &options)
                .rows_for(size)
                .map_err(Message::from)?;
        }
        Ok(())
    }

    pub fn draw(
        self,
        cell: &Cell,
        draw: impl FnOnce(&Request<'_>, P) -> Result<Sample>,
    ) -> Result<Output> {
        let data = cell.input::<Dataset>(0)?;
        let space = population(&data)?;
        let options = self.shared.options.among(&space)?;
        let referenced = match cell.referenced::<Dataset>()? {
            Some(sample) => context::size_of(&sample, &options)?,
            None => 0,
        };
        let request = Request {
            sampler: Sampler::new(&space, data.encoding(), &options),
            options: &options,
            encoding: data.encoding(),
            referenced,
        };
        let sample = draw(&request, self.own)?;
        output(&data, data.encoding().clone(), sample)
    }
}

pub fn output(
    parent: &Handle<Dataset>,
    encoding: Encoding,
    Sample { rows, notes }: Sample,
) -> Result<Output> {
    let sample = Dataset::sample(parent, encoding, context::complete(parent.data(), rows)?);
    let unmeasured = sample.unmeasured_note();
    Ok(Output::new(sample).with_notes(notes).with_notes(unmeasured))
}

impl Selection {
    /// The ascending indexes of the options that it means.
    fn among(&self, space: &Population) -> Result<Vec<u32>, Message> {
        match self {
            Self::Kind(kind) => {
                let is_meant = |&option: &u32| {
                    let is_numeric = space.options()[option as usize].is_numeric();
                    *kind == Kind::All || is_numeric == (*kind == Kind::Numeric)
                };
                Ok(space.settable.iter().copied().filter(is_meant).collect())
            }
            Self::Names(names) => {
                let found: Result<Vec<u32>, _> =
                    names.iter().map(|name| space.find_option(name)).collect();
                let found =
                    found.map_err(|error| error.message.at("`options`").about("options"))?;
                Ok(found.into_iter().sorted().dedup().collect())
            }
        }
    }
}

/// A narrowed space, which keeps its diagrams for all the cells of a sweep.
#[derive(Default)]
struct Narrowed(OnceLock<Result<Arc<Space>, Error>>);

pub(super) struct Population {
    space: Arc<Space>,
    /// Context is drawn only where `options` names it.
    settable: Vec<u32>,
}

impl Deref for Population {
    type Target = Space;

    fn deref(&self) -> &Space {
        &self.space
    }
}

/// The configurations to draw from: those that the encoding can show.
pub(super) fn population(data: &Dataset) -> Result<Population, Message> {
    let settable = data.data().settable();
    let Some(test) = data.encoding().restriction(data.space()) else {
        return Ok(Population { space: data.data().space().clone(), settable });
    };
    let narrowed = || data.space().restrict(&test).map(Arc::new);
    Ok(Population { space: data.memo::<Narrowed>().0.get_or_init(narrowed).clone()?, settable })
}

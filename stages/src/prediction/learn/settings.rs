//! A learner's settings: by name where they are tuned and stored, and as its own type where it is made.

use std::fmt;

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Arguments, Field, Group, Param, Parameters, Type, choice};
use knobwise_learners::{Learner, OnLogarithm};
use serde_json::{Map, Value};

/// The arguments of any learner, without a seed. They are sorted by name once checked.
#[derive(Clone, Default)]
pub(crate) struct Settings(pub Map<String, Value>);

impl Field for Settings {
    fn of(arguments: &Arguments, _: &str) -> Result<Self> {
        let mut settings = arguments.to_json();
        settings.shift_remove("seed");
        Ok(Self(settings))
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let shown = |(name, value): (&String, &Value)| match value {
            Value::String(word) => format!("{name}: {word}"),
            other => format!("{name}: {other}"),
        };
        out.write_str(&self.0.iter().map(shown).join(", "))
    }
}

/// The cache's format has settings as the text of a JSON object.
pub(super) mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    use super::Settings;

    pub fn serialize<S: Serializer>(settings: &Settings, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&serde_json::to_string(&settings.0).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Settings, D::Error> {
        serde_json::from_str(&String::deserialize(source)?).map(Settings).map_err(de::Error::custom)
    }
}

/// A learner with its settings, and the scale that it learns the target on.
pub(crate) struct Configured {
    pub learner: Box<dyn Learner>,
    pub transform: Transform,
}

choice! {
    pub(crate) enum Transform { None = "none", Log = "log" }
}

impl Transform {
    pub fn param() -> Param {
        let about = "With `log` it learns the logarithm of the target, which makes errors relative and effects multiply.";
        Self::TYPE.about(about).default("none")
    }

    pub fn of(self, learner: impl Learner + 'static) -> Configured {
        let learner: Box<dyn Learner> = match self {
            Self::None => Box::new(learner),
            Self::Log => Box::new(OnLogarithm(Box::new(learner))),
        };
        Configured { learner, transform: self }
    }
}

/// Makes a learner from its own struct of settings.
pub(super) struct Builder<P>(pub fn(P) -> Configured);

/// A [`Builder`] of any type.
pub(crate) trait AnyBuilder: Sync {
    fn declared(&self) -> Group;
    fn build(&self, arguments: &Arguments) -> Result<Configured>;
}

impl<P: Parameters> AnyBuilder for Builder<P> {
    fn declared(&self) -> Group {
        P::declared()
    }

    fn build(&self, arguments: &Arguments) -> Result<Configured> {
        P::read(arguments).map(self.0)
    }
}

pub(super) fn standardize() -> Param {
    let about =
        "Scales every option and the target to mean 0 and deviation 1 on the training rows first.";
    Type::Bool.about(about).default(true)
}

pub(super) fn alpha() -> Param {
    Type::positive().about("The weight of the penalty.")
}

pub(super) fn count(most: i64) -> Type {
    Type::Integer { min: 1, max: most }
}

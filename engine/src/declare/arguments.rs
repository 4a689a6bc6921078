//! Checked parameter values.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::{InputFile, Message, Param, References, Type};

/// One parameter's value in its normal form.
#[derive(Clone, Debug)]
pub struct Argument {
    pub name: &'static str,
    pub value: Value,
    pub files: Vec<InputFile>,
}

impl Argument {
    /// Checks `given`, or fills in the default. The caller adds the files that `found` names.
    pub fn new(
        parameter: &Param,
        given: Option<&Value>,
        found: &mut References,
    ) -> Result<Self, Message> {
        Ok(Self {
            name: parameter.name,
            value: parameter.normalize(given, found)?,
            files: Vec::new(),
        })
    }
}

/// A value for every parameter that a method declares, sorted by name.
#[derive(Clone, Debug)]
pub struct Arguments(Box<[Arc<Argument>]>);

impl Arguments {
    pub fn new(mut arguments: Vec<Arc<Argument>>) -> Self {
        arguments.sort_unstable_by_key(|argument| argument.name);
        Self(arguments.into())
    }

    /// Checks settings that arise while a cell runs, such as a point of a tuning grid.
    pub fn from_json(declared: &[Param], given: &Map<String, Value>) -> Result<Self, Message> {
        let mut normal = Type::Fields(declared.to_vec())
            .normalize(&given.clone().into(), &mut References::default())?;
        let argument = |parameter: &Param| Argument {
            name: parameter.name,
            value: normal[parameter.name].take(),
            files: Vec::new(),
        };
        Ok(Self::new(declared.iter().map(argument).map(Arc::new).collect()))
    }

    pub fn to_json(&self) -> Map<String, Value> {
        self.0.iter().map(|argument| (argument.name.to_owned(), argument.value.clone())).collect()
    }

    pub fn arguments(&self) -> &[Arc<Argument>] {
        &self.0
    }

    pub fn find(&self, name: &str) -> Option<&Argument> {
        self.0.iter().find(|argument| argument.name == name).map(Arc::as_ref)
    }
}

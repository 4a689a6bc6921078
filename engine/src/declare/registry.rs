//! The methods that studies can use.

use std::sync::Arc;

use itertools::Itertools;

use crate::{Cell, Declaration, Facts, Kind, Output, ParamError, Params, Work};

/// One method of a stage: a pure function from parameters and inputs to a result.
///
/// Whatever `run` reads must come through its [`Cell`], since only that is in the key.
pub trait Stage: Send + Sync {
    fn declaration(&self) -> Declaration;

    /// An error fails this cell and blocks those that need it. It is never cached.
    fn run(&self, cell: &Cell) -> anyhow::Result<Output>;

    /// Refuses, before anything runs, parameters that do not go together.
    fn check(&self, _params: &Params) -> Result<(), ParamError> {
        Ok(())
    }

    /// Refuses, for `check`, parameters that do not fit the data. The cell's inputs may be absent.
    fn check_inputs(&self, _cell: &Cell) -> anyhow::Result<()> {
        Ok(())
    }

    /// What the cell depends on outside its study, if it declares [`Declaration::with_facts`].
    fn facts(&self, _cell: &Cell) -> anyhow::Result<Facts> {
        Ok(Facts::new())
    }

    /// The outside command that a cell would run, for people to read. Only `knobwise run` ever
    /// runs such a cell.
    fn command(&self, _params: &Params) -> Option<String> {
        None
    }

    /// The single runs that the cell would make, for a plan. It makes none.
    fn work(&self, _cell: &Cell) -> anyhow::Result<Work> {
        Ok(Work::default())
    }

    /// Whether no other cell may run at the same time.
    fn runs_alone(&self, _params: &Params) -> bool {
        false
    }
}

/// A [`Stage`] with its declaration at hand.
pub struct Method {
    pub declaration: Declaration,
    pub stage: Box<dyn Stage>,
}

/// Methods may share stage and method names if they accept different inputs.
#[derive(Clone, Default)]
pub struct Registry(Vec<Arc<Method>>);

impl Registry {
    pub fn add(&mut self, stage: impl Stage + 'static) -> &mut Self {
        self.0.push(Arc::new(Method { declaration: stage.declaration(), stage: Box::new(stage) }));
        self
    }

    pub fn methods(&self) -> &[Arc<Method>] {
        &self.0
    }

    /// In the order of registration.
    pub fn stage_names(&self) -> Vec<&'static str> {
        self.0.iter().map(|method| method.declaration.stage).unique().collect()
    }

    /// The kind of result that has this name.
    pub fn kind(&self, name: &str) -> Option<&'static Kind> {
        self.0.iter().find_map(|method| method.declaration.output.filter(|kind| kind.name == name))
    }

    pub fn methods_of(&self, stage: &str) -> Vec<Arc<Method>> {
        self.0.iter().filter(|method| method.declaration.stage == stage).cloned().collect()
    }
}

//! What the engine asks of a method.

use anyhow::Result;

use crate::{Arguments, Cell, Declaration, Facts, Group, Message, Output, Parameters, Work};

/// One way to carry out a stage: a pure function from parameters and inputs to a result.
///
/// Whatever `run` reads must come through its parameters or its [`Cell`], since only that is in the key.
pub trait Method: Send + Sync {
    /// A struct of [`crate::parameters!`], or `()`.
    type Parameters: Parameters;

    fn declaration(&self) -> Declaration;

    /// For a method that shares its type of parameters, but not all their defaults or descriptions.
    fn parameters(&self) -> Group {
        Self::Parameters::declared()
    }

    /// An error fails this cell and blocks those that need it. It is never cached.
    fn run(&self, cell: &Cell, parameters: Self::Parameters) -> Result<Output>;

    /// Refuses, before anything runs, parameters that do not go together.
    fn check(&self, _: &Self::Parameters) -> Result<(), Message> {
        Ok(())
    }

    /// Refuses, for `check`, parameters that do not fit the data. The cell's inputs may be absent.
    fn check_inputs(&self, _: &Cell, _: Self::Parameters) -> Result<()> {
        Ok(())
    }

    /// What the cell depends on outside its study, if it declares [`Declaration::with_facts`].
    fn facts(&self, _: &Cell, _: Self::Parameters) -> Result<Facts> {
        Ok(Facts::new())
    }

    /// The outside command that a cell would run, for people to read. Only `knobwise run` ever
    /// runs such a cell.
    fn command(&self, _: &Self::Parameters) -> Option<String> {
        None
    }

    /// The single runs that the cell would make, for a plan. It makes none.
    fn work(&self, _: &Cell, _: Self::Parameters) -> Result<Work> {
        Ok(Work::default())
    }

    /// Whether no other cell may run at the same time.
    fn runs_alone(&self, _: &Self::Parameters) -> bool {
        false
    }
}

/// A [`Method`] of any type, with its declaration at hand.
pub struct Registered {
    pub declaration: Declaration,
    pub(crate) code: Box<dyn AnyMethod>,
}

impl Registered {
    pub(crate) fn new(method: impl Method + 'static) -> Self {
        let declaration = Declaration { parameters: method.parameters().0, ..method.declaration() };
        Self { declaration, code: Box::new(method) }
    }
}

/// What the scheduler needs to know of a method's checked parameters.
pub(crate) struct Conduct {
    pub command: Option<Box<str>>,
    pub runs_alone: bool,
}

/// Reads the arguments as the method's own type.
pub(crate) trait AnyMethod: Send + Sync {
    fn check(&self, arguments: &Arguments) -> Result<Conduct, Message>;
    fn run(&self, cell: &Cell) -> Result<Output>;
    fn check_inputs(&self, cell: &Cell) -> Result<()>;
    fn facts(&self, cell: &Cell) -> Result<Facts>;
    fn work(&self, cell: &Cell) -> Result<Work>;
}

impl<M: Method> AnyMethod for M {
    fn check(&self, arguments: &Arguments) -> Result<Conduct, Message> {
        let parameters = Parameters::read(arguments).map_err(|error| crate::message_of(&error))?;
        Method::check(self, &parameters)?;
        let command = self.command(&parameters).map(Into::into);
        Ok(Conduct { command, runs_alone: self.runs_alone(&parameters) })
    }

    fn run(&self, cell: &Cell) -> Result<Output> {
        Method::run(self, cell, cell.parameters()?)
    }

    fn check_inputs(&self, cell: &Cell) -> Result<()> {
        Method::check_inputs(self, cell, cell.parameters()?)
    }

    fn facts(&self, cell: &Cell) -> Result<Facts> {
        Method::facts(self, cell, cell.parameters()?)
    }

    fn work(&self, cell: &Cell) -> Result<Work> {
        Method::work(self, cell, cell.parameters()?)
    }
}

//! The parameters that the stages which read results share.

use std::ops::Deref;

use knobwise_engine::{Arguments, Condition, Group, Parameters, Type, parameters};
use serde::Deserialize;

/// A list of columns; empty if it was left out.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Option<Vec<String>>")]
pub struct Columns(pub Vec<String>);

impl Columns {
    pub fn accepted() -> Type {
        Type::list(Type::Column)
    }
}

impl From<Option<Vec<String>>> for Columns {
    fn from(given: Option<Vec<String>>) -> Self {
        Self(given.unwrap_or_default())
    }
}

impl Deref for Columns {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

parameters! {
    /// What is done to the rows before anything else.
    #[derive(Clone)]
    pub struct Filter {
        pub r#where: Option<Condition> = Type::Expression.about("Keeps only the rows that satisfy it.").filtering_rows(),
        pub average: Columns = Type::list(Type::ColumnOrStep)
            .about("Columns, or whole steps, to average away first, in this order."),
    }
}

/// The parameters that a stage's methods share, then those of one method.
pub(crate) struct Both<Shared, Own>(pub Shared, pub Own);

impl<Shared: Parameters, Own: Parameters> Parameters for Both<Shared, Own> {
    fn declared() -> Group {
        Group([Shared::declared().0, Own::declared().0].concat())
    }

    fn read(arguments: &Arguments) -> anyhow::Result<Self> {
        Ok(Self(Shared::read(arguments)?, Own::read(arguments)?))
    }
}

//! One parameter of a method.

use serde_json::Value;

use crate::Type;

#[derive(Clone)]
pub struct Param {
    pub name: &'static str,
    pub accepts: Type,
    pub about: &'static str,
    /// `Null` for none.
    pub default: Value,
    pub required: bool,
    /// The default differs between machines, so an exported study spells it out.
    pub is_local: bool,
    /// Its name is a natural one for a variable. A swept key that is used as one does not set it.
    pub yields_to_variable: bool,
    /// It is a condition that picks the rows of the input which the method works on.
    pub filters_rows: bool,
}

impl Param {
    /// An optional parameter without a default.
    pub fn new(name: &'static str, accepts: Type, about: &'static str) -> Self {
        Self {
            name,
            accepts,
            about,
            default: Value::Null,
            required: false,
            is_local: false,
            yields_to_variable: false,
            filters_rows: false,
        }
    }

    /// A method without it still accepts a `seed` if another method of its stage has one.
    pub fn seed() -> Self {
        Self::new("seed", Type::integer(0), "Selects the random numbers.").default(0)
    }

    pub fn default(self, value: impl Into<Value>) -> Self {
        Self { default: value.into(), ..self }
    }

    pub fn local_default(self, value: impl Into<Value>) -> Self {
        Self { is_local: true, ..self.default(value) }
    }

    pub fn yielding_to_variable(self) -> Self {
        Self { yields_to_variable: true, ..self }
    }

    pub fn filtering_rows(self) -> Self {
        Self { filters_rows: true, ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }
}

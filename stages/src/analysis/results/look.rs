//! The parameters that say how a table for a paper looks, whatever it shows.

use std::collections::BTreeMap;

use knobwise_engine::{Param, Type, parameters};
use serde::Deserialize;

use super::Naming;

parameters! {
    #[derive(Clone)]
    pub(crate) struct Look {
        pub naming: Naming = Naming::declared(),
        pub digits: Option<Digits> = places().or(Type::map(places()))
            .about("Digits after the point in LaTeX and Markdown: for all columns, or by column, metric or statistic."),
        pub small_print: bool = Look::small_print(),
    }
}

fn places() -> Type {
    Type::Integer { min: 0, max: 15 }
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
pub(crate) enum Digits {
    All(usize),
    ByName(BTreeMap<String, usize>),
}

impl Look {
    pub fn small_print() -> Param {
        let about = "Whether to print what it shows and rests on below it. Missing cells are always mentioned.";
        Type::Bool.about(about).default(true)
    }

    /// The digits that the user has chosen for the first of these names.
    pub fn digits_of(&self, names: &[&str]) -> Option<usize> {
        match self.digits.as_ref()? {
            Digits::All(digits) => Some(*digits),
            Digits::ByName(digits) => names.iter().find_map(|&name| digits.get(name)).copied(),
        }
    }
}

//! What `covering` shares with the `score` of a sample.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Handle, Param, Type, choice, parameters};
use knobwise_space::{Configurations, Coverage, Space};

use crate::data::dataset::Dataset;

choice! {
    enum Values { All = "all", Selected = "selected" }
}

parameters! {
    pub(super) struct Combinations {
        pub t: usize = t(),
        values: Values = Values::TYPE
            .about("Whether combinations are of options both selected and deselected, or of selected ones only.")
            .default("all"),
    }
}

impl Combinations {
    pub fn coverage(&self) -> Coverage {
        match self.values {
            Values::All => Coverage::All,
            Values::Selected => Coverage::Selected,
        }
    }
}

pub(super) fn t() -> Param {
    let about = "How many options a combination has. One too large for any to be satisfiable acts as the largest that is.";
    Type::Integer { min: 1, max: 1000 }.about(about).default(2)
}

/// Shows `work` the rows of each sample, and the measured ones of each set of data.
pub(super) fn with_rows<T>(
    inputs: &[Handle<Dataset>],
    work: impl FnOnce(&[(&Space, &Configurations)]) -> Result<T>,
) -> Result<T> {
    for data in inputs.iter().filter(|input| input.is_whole()) {
        data.target()?;
    }
    let rows: Vec<_> = inputs.iter().map(|input| input.configurations()).try_collect()?;
    work(&inputs.iter().zip(&rows).map(|(input, rows)| (input.space(), &**rows)).collect_vec())
}

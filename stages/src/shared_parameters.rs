//! Parameters that stages of several subjects have.

use std::ops::Bound::Excluded;

use knobwise_engine::{Param, Type};

/// The numbers strictly between 0 and 1.
pub(crate) fn share() -> Type {
    Type::number((Excluded(0.0), Excluded(1.0)))
}

knobwise_engine::choice! {
    /// What later steps take for the valid configurations.
    pub(crate) enum Reach { Model = "model", Measured = "measured" }
}

/// Whether samples of a step's data are drawn from the whole model.
pub(crate) fn space_param() -> Param {
    let about = "What later steps sample and predict: all valid configurations of the model, or only the measured ones.";
    Param::new("space", Reach::TYPE, about).default("model")
}

/// The first of `names` that stands among them twice.
pub(crate) fn repeated(names: &[String]) -> Option<&String> {
    itertools::Itertools::duplicates(names.iter()).next()
}

//! What the report shows of a step without being asked. A declaration names its section with
//! `reported`; those of `rank`, `test`, `summarize` and `plot` stand beside these stages.

mod changes;
mod effects;
mod importance;
mod measurements;
mod predictions;
mod scores;
mod searches;
mod subgroups;

pub(crate) use changes::{CHANGED, COMPARISONS, VERDICTS};
pub(crate) use effects::EFFECTS;
pub(crate) use importance::IMPORTANCE;
pub(crate) use measurements::{LOADED, MEASURED, SYNTHESIZED};
pub(crate) use predictions::PREDICTIONS;
pub(crate) use scores::SCORES;
pub(crate) use searches::SEARCHES;
pub(crate) use subgroups::DISCOVERIES;

//! Learning models, and what is asked of them.

pub(crate) mod explain;
pub mod learn;
pub(crate) mod metric;
pub mod predict;
pub(crate) mod recommend;
pub(crate) mod score_model;
mod test_rows;
pub(crate) mod timings;
pub(crate) mod tune;

use knobwise_engine::Registry;

pub(crate) fn register(registry: &mut Registry) {
    learn::register(registry);
    tune::register(registry);
    predict::register(registry);
    score_model::register(registry);
    explain::register(registry);
    recommend::register(registry);
    timings::register(registry);
}

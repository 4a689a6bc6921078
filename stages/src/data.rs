//! Where data comes from: files, models and formulas.

pub mod dataset;
pub(crate) mod load;
pub(crate) mod sheets;
pub(crate) mod synthesize;
pub(crate) mod table;

use knobwise_engine::Registry;

pub(crate) fn register(registry: &mut Registry) {
    load::register(registry);
    synthesize::register(registry);
    table::register(registry);
}

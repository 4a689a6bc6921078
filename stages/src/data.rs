//! Where data comes from: files, models and formulas.

mod built_in;
pub mod dataset;
mod load;
mod planted;
pub(crate) mod sheets;
mod synthesize;
mod table;

use knobwise_engine::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .read_columns_with(sheets::values_of_column)
        .add(load::LoadFiles)
        .add(built_in::LoadSystem)
        .add(synthesize::Formula)
        .add(synthesize::Random)
        .add(built_in::SynthesizeSystem)
        .add(planted::Planted)
        .add(table::Table);
}

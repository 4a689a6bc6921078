//! Where data comes from: files, models and formulas.

mod built_in;
pub mod dataset;
mod load;
mod planted;
pub(crate) mod sheets;
mod synthesize;
mod table;

use knobwise_data::MemoryClaim;
pub use knobwise_data::{Survey, yaml_text};
use knobwise_engine::Registry;

/// Guesses how to load a table in any format. `name` is for messages.
pub fn survey(name: &str, bytes: &[u8], target: Option<&str>) -> anyhow::Result<Survey> {
    let _claim = MemoryClaim::begin();
    let of_recommendation = ["rank", "measured", "unseen", "tuning"];
    Ok(Survey::of(sheets::read_sheet(name, bytes)?, target, &of_recommendation)?)
}

/// `None` unless the name of the target leaves no doubt.
pub fn is_higher_better(target: &str) -> Option<bool> {
    let of_cost = || crate::prediction::recommend::direction::sign(None, target).ok();
    knobwise_data::is_higher_better(target).or_else(|| Some(of_cost()? > 0.0))
}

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

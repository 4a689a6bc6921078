//! Samples of data with context: configurations are drawn, and each is taken in every context.

use anyhow::Result;
use itertools::Itertools;
use knobwise_data::Data;
use knobwise_engine::Message;
use knobwise_space::Configurations;

use crate::data::dataset::Dataset;

/// Adds the context to rows that set everything else. Others are left as they are.
pub(super) fn complete(data: &Data, rows: Configurations) -> Result<Configurations, Message> {
    if data.context().is_empty() || rows.options() != data.settable() {
        return Ok(rows);
    }
    Ok(data.space().in_contexts(&rows, &data.contexts())?)
}

/// What `size: {as: STEP}` means to a sampler that sets `options`.
pub(super) fn size_of(sample: &Dataset, options: &[u32]) -> Result<usize> {
    let (rows, context) = (sample.configurations()?, sample.data().context());
    if context.is_empty() {
        return Ok(rows.len());
    }
    let counts = |option: &u32| !context.contains(option) || options.contains(option);
    let counted = rows.options().iter().copied().filter(counts).collect_vec();
    Ok(rows.project(&counted).iter().unique().count())
}

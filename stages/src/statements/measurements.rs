//! What a campaign has measured.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::section::Reported;
use knobwise_engine::{CellId, Words};
use knobwise_wording::{counted, quoted, rounded};

use crate::data::dataset::Dataset;

pub(super) fn tell(step: Reported, cell: CellId) -> Result<Words> {
    let result = step.evaluation.load::<Dataset>(cell)?;
    let (data, target) = (result.data(), result.target()?);
    let values = target.values.iter().copied().minmax_by(f64::total_cmp);
    let Some((low, high)) = values.into_option() else { return Ok(Words::default()) };
    let rows = match data.context() {
        [] => counted(target.values.len(), "configuration"),
        _ => counted(target.values.len(), "pair") + " of a configuration and a context",
    };
    let (name, [low, high]) = (quoted(&target.name), [low, high].map(rounded));
    let span =
        if low == high { format!("is {low}") } else { format!("ranges from {low} to {high}") };
    let failed = match data.failures().len() {
        0 => String::new(),
        count => format!(" Another {count} failed."),
    };
    Ok(vec![format!("Over {rows}, {name} {span}.{failed}")].into())
}

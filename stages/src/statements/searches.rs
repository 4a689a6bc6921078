//! What a search has found.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::section::Reported;
use knobwise_engine::{Artifact, CellId, Words};
use knobwise_wording::{quoted, rounded};

use super::phrases::{Row, capitalized, first_few, joined};
use crate::data::dataset::Dataset;

pub(super) fn tell(step: Reported, cell: CellId) -> Result<Words> {
    let result = step.evaluation.load::<Dataset>(cell)?;
    let Some(search) = result.search() else { return Ok(Words::default()) };
    let mut lines = search.findings.iter().map(|it| format!("{}.", capitalized(it))).collect_vec();
    if search.objectives.len() > 1 {
        let trials = result.frame()?;
        let front = trials.numbers("on_front")?.into_iter().positions(|on| on == Some(1.0));
        let told = |at: usize| {
            let row = Row { frame: &trials, at };
            let value = |(name, _): &(String, f64)| {
                Some(format!("{} {}", quoted(name), rounded(row.number(name)?)))
            };
            let values = joined(search.objectives.iter().filter_map(value), 4);
            format!("Trial {} has {values}: {}.", at + 1, row.configuration(result.space()))
        };
        lines.extend(first_few(front.collect_vec().into_iter().map(told)));
    }
    Ok(Words { lines, says_all: true })
}

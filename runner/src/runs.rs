//! Naming the runs of a study.

use anyhow::Result;
use knobwise_engine::RunId;
use knobwise_wording::refuse;

use crate::history::{History, Run};

/// In UTC, to the second.
pub fn started(run: RunId) -> String {
    jiff::Timestamp::from_second((run.0 / 1_000_000_000) as i64)
        .map(|time| time.to_string())
        .unwrap_or_default()
}

/// A study's finished runs count from 1, or back from -1 for the last. Returns the first number.
pub(crate) fn find<'a>(
    history: &'a History,
    study: &'a str,
    number: i64,
) -> Result<(usize, &'a Run)> {
    let runs: Vec<_> = history.of(study).collect();
    let position = if number < 0 { number.saturating_add(runs.len() as i64) } else { number - 1 };
    match usize::try_from(position)
        .ok()
        .and_then(|position| Some((position + 1, *runs.get(position)?)))
    {
        Some(found) => Ok(found),
        None if runs.len() < 2 => {
            refuse!("the cache knows {} of `{study}`", ["no run", "one run"][runs.len()]; "a diff needs two")
        }
        None => {
            refuse!("there is no run {number}"; "the runs of `{study}` count from 1 to {}, as `knobwise cache ls` shows", runs.len())
        }
    }
}

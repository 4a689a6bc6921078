//! How much of a step has a result, in the words that its finding, its entry and its box all show.

use knobwise_engine::{Completeness, Evaluation, Step};
use knobwise_runner::history::Counts;
use knobwise_runner::picture::Trouble;

use crate::text::with_commas;

/// Such as `60 of 90 cells`.
pub fn share(part: usize, whole: usize) -> String {
    let plural = if whole == 1 { "" } else { "s" };
    format!("{} of {} cell{plural}", with_commas(part), with_commas(whole))
}

/// The cells behind a step, if it is whole itself while some of those have no result.
pub fn gap_behind(evaluation: &Evaluation, step: &Step) -> Option<Completeness> {
    let is_whole = evaluation.completeness(step.cells.clone()).is_whole();
    is_whole.then(|| evaluation.rests_on(step)).filter(|behind| !behind.is_whole())
}

pub fn trouble(evaluation: &Evaluation, step: &Step) -> Option<Trouble> {
    let Counts { failed, blocked, cells, .. } = Counts::of(evaluation, step.cells.clone());
    let words = match evaluation.completeness(step.cells.clone()).present {
        _ if failed == cells && cells > 0 => "failed".to_owned(),
        _ if failed > 0 => format!("{} failed", share(failed, cells)),
        0 if blocked > 0 => "an input failed".to_owned(),
        0 if cells > 0 => "not run".to_owned(),
        present if present < cells => format!("only {}", share(present, cells)),
        _ => {
            let Completeness { present, expected } = gap_behind(evaluation, step)?;
            format!("rests on {}", share(present, expected))
        }
    };
    Some(Trouble { words, is_cause: failed > 0 })
}

//! What cells have to say, with equal messages told once.

use std::ops::Range;

use foldhash::HashMap;
use knobwise_engine::{CellId, Evaluation, Outcome};

/// A message, the first cell that has it, and how many cells do.
pub struct Finding {
    pub message: String,
    pub cell: CellId,
    pub cells: usize,
}

impl Finding {
    /// The parameter that it is about: a message starts with that, as in `` `size: 9` is … ``.
    pub fn param(&self) -> Option<&str> {
        self.message.strip_prefix('`')?.split(['`', ':']).next()
    }
}

pub fn notes(evaluation: &Evaluation, cells: impl IntoIterator<Item = CellId>) -> Vec<Finding> {
    collect(cells, |cell| evaluation.notes(cell))
}

pub fn failures(evaluation: &Evaluation, cells: Range<CellId>) -> Vec<Finding> {
    collect(cells, |cell| match evaluation.outcome(cell) {
        Some(Outcome::Failed { message, .. }) => vec![message.to_string()],
        _ => Vec::new(),
    })
}

fn collect(
    cells: impl IntoIterator<Item = CellId>,
    messages: impl Fn(CellId) -> Vec<String>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut positions = HashMap::default();
    for cell in cells {
        for message in messages(cell) {
            let position = *positions.entry(message).or_insert_with_key(|message| {
                findings.push(Finding { message: message.clone(), cell, cells: 0 });
                findings.len() - 1
            });
            findings[position].cells += 1;
        }
    }
    findings
}

//! What cells have to say, with equal messages told once.

use std::ops::Range;

use indexmap::IndexMap;
use knobwise_engine::{CellId, Evaluation, Outcome};

/// A note or an error, the first cell that has it, and how many cells do.
pub struct Message {
    pub text: String,
    pub cell: CellId,
    pub cells: usize,
}

impl Message {
    /// What it is about: the first word in backticks, such as `size` in `` `size: 9` is … ``.
    pub fn subject(&self) -> Option<&str> {
        self.text.split_once('`')?.1.split(['`', ':']).next()
    }
}

pub fn notes(evaluation: &Evaluation, cells: impl IntoIterator<Item = CellId>) -> Vec<Message> {
    collect(cells, |cell| evaluation.notes(cell))
}

pub fn failures(evaluation: &Evaluation, cells: Range<CellId>) -> Vec<Message> {
    collect(cells, |cell| match evaluation.outcome(cell) {
        Some(Outcome::Failed { message, .. }) => vec![message.to_string()],
        _ => Vec::new(),
    })
}

fn collect(
    cells: impl IntoIterator<Item = CellId>,
    texts: impl Fn(CellId) -> Vec<String>,
) -> Vec<Message> {
    let mut distinct = IndexMap::new();
    for cell in cells {
        for text in texts(cell) {
            distinct.entry(text).or_insert((cell, 0)).1 += 1;
        }
    }
    distinct.into_iter().map(|(text, (cell, cells))| Message { text, cell, cells }).collect()
}

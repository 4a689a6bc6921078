//! What cells have to say, with equal messages told once.

use std::ops::Range;

use indexmap::IndexMap;
use knobwise_engine::{CellId, Evaluation, Message, Outcome};

/// A note or an error, the first cell that has it, and how many cells do.
pub struct Remark {
    pub message: Message,
    pub cell: CellId,
    pub cells: usize,
}

pub fn notes(evaluation: &Evaluation, cells: impl IntoIterator<Item = CellId>) -> Vec<Remark> {
    collect(cells, |cell| evaluation.notes(cell).into_iter().map(Message::from))
}

pub fn failures(evaluation: &Evaluation, cells: Range<CellId>) -> Vec<Remark> {
    collect(cells, |cell| match evaluation.outcome(cell) {
        Some(Outcome::Failed { message, .. }) => Some(Message::clone(message)),
        _ => None,
    })
}

fn collect<Messages: IntoIterator<Item = Message>>(
    cells: impl IntoIterator<Item = CellId>,
    messages_of: impl Fn(CellId) -> Messages,
) -> Vec<Remark> {
    let mut distinct = IndexMap::new();
    for cell in cells {
        for message in messages_of(cell) {
            distinct.entry(message).or_insert((cell, 0)).1 += 1;
        }
    }
    distinct.into_iter().map(|(message, (cell, cells))| Remark { message, cell, cells }).collect()
}

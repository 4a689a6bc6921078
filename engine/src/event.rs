//! What a run tells its observer.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::CellId;

/// It may come from any thread.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// These cells are not known to be cached.
    WillRun(&'a [CellId]),
    /// One of them starts a single run. It has made `done`, and will make `total` if none fails.
    Measuring { cell: CellId, done: usize, total: usize },
    /// One of them has been at one activity for a while, and has done this share of it.
    Working { cell: CellId, activity: &'static str, share: f64 },
    /// One of them has an outcome.
    DidEnd(CellId),
}

/// Counts the single runs of one execution of a cell, those that it makes for its peers included.
pub(crate) struct Tally<'a> {
    cell: CellId,
    started: AtomicUsize,
    observe: &'a (dyn Fn(Event) + Sync),
}

impl<'a> Tally<'a> {
    pub fn new(cell: CellId, observe: &'a (dyn Fn(Event) + Sync)) -> Self {
        Self { cell, started: AtomicUsize::new(0), observe }
    }

    pub fn start_single_run(&self, left: usize) {
        let done = self.started.fetch_add(1, Ordering::Relaxed);
        (self.observe)(Event::Measuring { cell: self.cell, done, total: done + left });
    }
}

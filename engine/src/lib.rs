//! The graph of cells, their keys, the [`Method`] trait and the scheduler. It knows no statistics.
//!
//! One law governs it: cold, warm, resumed and sharded runs give the same digests, on any number
//! of threads.
//!
//! # A stage of your own
//!
//! Implement [`Method`], and add it to a [`Registry`]. `knobwise_specs::Study::compile` makes a
//! [`Graph`] with that registry, and an [`Evaluation`] runs it. The documentation of
//! `knobwise::Settings::registry` has a whole example.

mod artifact;
mod cell;
mod check;
mod declare;
mod descent;
mod evaluation;
mod event;
mod facts;
mod failure;
mod graph;
mod key;
mod labels;
mod loader;
mod observation;
mod rehearsal;
mod schedule;
pub mod section;
mod statement;
mod surroundings;
mod table;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[doc(hidden)]
pub use anyhow;
pub use artifact::{Artifact, Decode, Handle, Kind, Output, Reader, Runs, TABLE, Verdict};
pub use cell::{Cell, Upstream};
pub use declare::*;
pub use descent::{Computation, Descent};
pub use evaluation::{Evaluation, Failures, Outcome, Provenance, RunId};
pub use event::Event;
pub use facts::Facts;
pub use failure::message_of;
pub use graph::{CellId, Graph, Recipe, Step};
pub use key::Fingerprint;
pub use knobwise_cache::{Digest, Key};
pub use knobwise_wording::Message;
pub use labels::{LabelColumn, Labels};
pub use loader::Loader;
pub use observation::Uses;
pub use rehearsal::{Take, Work};
pub use statement::{Statement, Teller, Words};
pub use surroundings::Surroundings;
pub use table::{Completeness, Stacked, StackedRuns};

/// No method runs while one of our locks is held, so a panic cannot leave its data half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

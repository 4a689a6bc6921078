//! What each run found, and from that, why a cell runs again.

mod manifest;
mod reason;
mod run;

pub use manifest::{CellState, Manifest, RecipeView, RecordedArgument};
pub use reason::{Comparison, Reason};
pub use run::{Counts, History, Run, StepEntry};

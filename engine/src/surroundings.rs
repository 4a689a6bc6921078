//! What the caller of an evaluation hands in. None of it is in any key.

use std::path::PathBuf;

use knobwise_cache::Cache;
use knobwise_cancellation::Cancellation;

use crate::Facts;

#[derive(Clone)]
pub struct Surroundings {
    /// How many cells run at once.
    pub jobs: usize,
    /// The knobwise executable, which supervises outside programs and runs the tasks of a cluster.
    pub helper: PathBuf,
    pub cancellation: Cancellation,
    /// Finds the latest value of each fact in the earlier runs.
    pub recorded_facts: fn(&Cache) -> Facts,
}

impl Default for Surroundings {
    fn default() -> Self {
        Self {
            jobs: 1,
            helper: "knobwise".into(),
            cancellation: Cancellation::default(),
            recorded_facts: |_| Facts::new(),
        }
    }
}

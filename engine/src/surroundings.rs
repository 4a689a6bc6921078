//! What the caller of an evaluation hands in.

use knobwise_cache::Cache;

use crate::Facts;

#[derive(Clone)]
pub struct Surroundings {
    /// How many cells run at once.
    pub jobs: usize,
    /// Finds the latest value of each fact in the earlier runs.
    pub recorded_facts: fn(&Cache) -> Facts,
}

impl Default for Surroundings {
    fn default() -> Self {
        Self { jobs: 1, recorded_facts: |_| Facts::new() }
    }
}

//! What one run gives. These layouts are part of the cache's format.

use serde::{Deserialize, Serialize};

use crate::{Ending, Outcome};

pub const WALL_TIME: &str = "wall_time";

/// What every run records, before the parsed values: seconds, seconds, bytes and bytes.
pub const RECORDED: [&str; 4] = [WALL_TIME, "cpu_time", "peak_memory", "output_size"];

/// The values of [`RECORDED`], then one for each probe.
pub type Reading = Result<Vec<f64>, Failure>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub ending: Ending,
    /// What was wrong, though the program may have exited with status 0.
    pub reason: String,
    /// The end of its error output.
    pub errors: String,
    /// How many attempts at the same run had failed before.
    pub(crate) earlier_attempts: usize,
}

impl Failure {
    pub fn new(ending: Ending, reason: String) -> Self {
        Self { ending, reason, errors: String::new(), earlier_attempts: 0 }
    }

    pub(crate) fn of(outcome: &Outcome, reason: String) -> Self {
        Self { errors: outcome.errors.last_words(), ..Self::new(outcome.ending.clone(), reason) }
    }

    /// The seconds that the measured command itself is known to exceed. A build or a set-up that
    /// timed out has a reason that names it.
    pub fn exceeded_time(&self) -> Option<f64> {
        match self.ending {
            Ending::TimedOut(limit) if self.reason == self.ending.to_string() => Some(limit),
            _ => None,
        }
    }
}

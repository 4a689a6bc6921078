//! How far a cell that takes hours has come, for a progress bar to show.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::lock;

static CURRENT: Mutex<Option<(usize, Duration)>> = Mutex::new(None);

/// The runs that the cell which reported last has left, and how long they should take.
pub fn current() -> Option<(usize, Duration)> {
    *lock(&CURRENT)
}

/// One cell's count of its runs. Dropping it withdraws the report.
pub struct Activity {
    start: Instant,
    started_runs: u32,
}

impl Activity {
    pub fn start() -> Self {
        Self { start: Instant::now(), started_runs: 0 }
    }

    /// `left` includes the run that now begins.
    pub fn begin_run(&mut self, left: usize) {
        let pace = self.start.elapsed() / self.started_runs.max(1);
        self.started_runs = self.started_runs.saturating_add(1);
        *lock(&CURRENT) = Some((left, pace.mul_f64(left as f64)));
    }
}

impl Drop for Activity {
    fn drop(&mut self) {
        *lock(&CURRENT) = None;
    }
}

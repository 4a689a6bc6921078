//! Waiting for files to be saved. It polls, since change events do not cross network file systems.

use std::path::PathBuf;
use std::time::Duration;

use knobwise_cancellation::{Cancellation, Cancelled};
use knobwise_engine::Stamp;

const POLL: Duration = Duration::from_millis(150);

/// Some files as they were at one moment.
pub struct Snapshot(Vec<(PathBuf, Option<Stamp>)>);

impl Snapshot {
    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().map(|path| (path.clone(), Stamp::of(&path))).collect())
    }

    fn is_current(&self) -> bool {
        self.0.iter().all(|(path, then)| Stamp::of(path) == *then)
    }

    /// Returns when a file has changed and all have come to rest, or after `patience`.
    pub fn wait_for_change(
        mut self,
        patience: Option<Duration>,
        cancellation: &Cancellation,
    ) -> Result<(), Cancelled> {
        let start = std::time::Instant::now();
        while self.is_current() && patience.is_none_or(|patience| start.elapsed() < patience) {
            cancellation.sleep(POLL)?;
        }
        while !self.is_current() {
            self = Self::of(self.0.into_iter().map(|(path, _)| path));
            cancellation.sleep(POLL)?;
        }
        Ok(())
    }
}

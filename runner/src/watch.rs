//! Waiting for files to be saved. It polls, since change events do not cross network file systems.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(150);

/// Some files as they were at one moment.
pub struct Snapshot(Vec<(PathBuf, Stamp)>);

/// The inode's change time, unlike the modification time, cannot be set back.
type Stamp = Option<(u64, u64, i64, i64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}

impl Snapshot {
    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().map(|path| (path.clone(), stamp(&path))).collect())
    }

    fn is_current(&self) -> bool {
        self.0.iter().all(|(path, then)| stamp(path) == *then)
    }

    /// Returns when a file has changed and all have come to rest, or after `patience`.
    pub fn wait_for_change(mut self, patience: Option<Duration>) {
        let start = std::time::Instant::now();
        while self.is_current() && patience.is_none_or(|patience| start.elapsed() < patience) {
            std::thread::sleep(POLL);
        }
        while !self.is_current() {
            self = Self::of(self.0.into_iter().map(|(path, _)| path));
            std::thread::sleep(POLL);
        }
    }
}

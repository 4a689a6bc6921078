//! Files and folders that must not outlive the work that makes them.

use std::fs;
use std::path::PathBuf;

use knobwise_cancellation::{Cancellation, Cancelled, Guard};

/// Cancelled work may never get to its destructors, so while the guard lives, a cancellation
/// removes `paths` itself.
pub(crate) fn removed_on_cancel(
    cancellation: &Cancellation,
    paths: Vec<PathBuf>,
) -> Result<Guard, Cancelled> {
    cancellation.on_cancel(move || {
        for path in paths {
            // The work goes on until it notices. Once renamed, a folder gets no new file.
            let doomed = path.with_added_extension("stopped");
            if fs::rename(&path, &doomed).is_ok() {
                fs::remove_file(&doomed).or_else(|_| fs_err::remove_dir_all(&doomed))?;
            }
        }
        Ok(())
    })
}

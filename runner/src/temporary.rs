//! Files and folders that must not outlive the command that makes them.

use std::fs;
use std::path::PathBuf;

use knobwise_engine::interrupt::{self, Guard};

/// A stop runs no destructors, so for as long as the guard lives, it removes `paths` itself.
pub(crate) fn removed_on_stop(paths: Vec<PathBuf>) -> Guard {
    interrupt::on_stop(move || {
        for path in paths {
            // Other threads go on until the process ends. Once renamed, a folder gets no new file.
            let doomed = path.with_added_extension("stopped");
            if fs::rename(&path, &doomed).is_ok() {
                // There is no one left to tell if this fails.
                let _ = fs::remove_file(&doomed).or_else(|_| fs::remove_dir_all(&doomed));
            }
        }
    })
}

//! Following a study while it is edited.

use std::convert::Infallible;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use knobwise_runner::Snapshot;
use knobwise_wording::require;

use crate::event::Event;
use crate::settings::Settings;
use crate::study::Study;

/// Opens the study, and again whenever it or one of its files is saved, until it is cancelled.
/// `each` gets the study, or why it cannot be opened.
pub fn watch(
    path: impl AsRef<Path>,
    settings: &Settings,
    mut each: impl FnMut(Result<Study>),
) -> Result<Infallible> {
    let (path, cancellation) = (path.as_ref(), &settings.cancellation);
    require!(path.is_file(), "{}: no such file", path.display());
    let mut files = vec![path.to_owned()];
    let mut last_error = None;
    loop {
        // Taken first, so that a save during `each` is not missed.
        let snapshot = Snapshot::of(files.clone());
        let study = match Study::open(path, settings) {
            Ok(study) => study,
            Err(error) => {
                if last_error.replace(error.to_string()) != Some(error.to_string()) {
                    each(Err(error));
                }
                // The cure may be a file that does not exist yet.
                snapshot.wait_for_change(Some(Duration::from_secs(1)), cancellation)?;
                continue;
            }
        };
        last_error = None;
        let named = study.project.files().into_iter().map(|file| file.path.clone());
        let named: Vec<_> = named.chain([path.to_owned()]).collect();
        if named != files {
            files = named;
            continue;
        }
        each(Ok(study));
        cancellation.check()?;
        settings.observer.tell(Event::Watching { files: files.len() });
        snapshot.wait_for_change(None, cancellation)?;
    }
}

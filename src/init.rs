//! A first study to edit.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use knobwise_wording::refuse;

macro_rules! example {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../example/", $name)))),*] };
}

const FILES: [(&str, &str); 5] =
    example!["study.yaml", "zstd.yaml", "measurements.csv", "measure.yaml", "input.yaml"];

/// Writes a working study and its data, and returns their paths, the study's first. It replaces no file.
pub fn init(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let paths = FILES.map(|(name, _)| folder.as_ref().join(name));
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        refuse!("{} exists already, so nothing was written", taken.display(); "name a new folder");
    }
    fs_err::create_dir_all(folder)?;
    for (path, (_, content)) in paths.iter().zip(FILES) {
        fs_err::File::create_new(path)?.write_all(content.as_bytes())?;
    }
    Ok(paths.into())
}

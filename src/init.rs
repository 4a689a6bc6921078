//! A first study to edit.

mod explore;

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use knobwise_wording::{refuse, require};

use crate::notice::Notice;
use explore::Exploration;

const STUDY: &str = "study.yaml";

/// Each with its name in the folder that is written.
macro_rules! example {
    ($folder:literal: $($name:literal),*) => {
        vec![$(($name, include_str!(concat!("../example/", $folder, $name)))),*]
    };
}

/// Each runs as written, with only the programs of a POSIX system.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Template {
    /// Which options of my table matter, in which direction, and what should I set?
    #[default]
    Explore,
    /// What is the best configuration of my command?
    Optimize,
    /// Did the new build get slower, and where?
    Compare,
    /// Which sampler and encoding win?
    Research,
}

/// What [`init`] or [`init_from`] has written.
pub struct Started {
    /// The study first.
    pub files: Vec<PathBuf>,
    /// For a table: the parts that its columns were given, such as `target` and `latency`, and its `where`.
    pub columns: Vec<(&'static str, Vec<String>)>,
    /// What loading it does to its rows.
    pub notices: Vec<Notice>,
}

/// Writes a working study and what it needs. It replaces no file.
pub fn init(folder: impl AsRef<Path>, template: Template) -> Result<Started> {
    let zstd =
        example!["": "study.yaml", "measurements.csv", "zstd.yaml", "measure.yaml", "input.yaml"];
    let explored;
    let files = match template {
        Template::Optimize => example!["optimize/": "study.yaml"],
        Template::Compare => example!["compare/": "study.yaml", "old.sh", "new.sh"],
        Template::Research => zstd,
        Template::Explore => {
            let (name, table) = zstd[1];
            explored = Exploration::of(name, table.as_bytes(), Some("output_size"))?.of_zstd(name);
            [&[(STUDY, explored.as_str())], &zstd[1..]].concat()
        }
    };
    Ok(Started { files: write(folder.as_ref(), &files)?, columns: Vec::new(), notices: Vec::new() })
}

/// Writes an `explore` study of a table, which stays where it is. Without a `target`, it takes the likeliest.
pub fn init_from(
    folder: impl AsRef<Path>,
    table: impl AsRef<Path>,
    target: Option<&str>,
) -> Result<Started> {
    let (folder, table) = (folder.as_ref(), table.as_ref());
    require_free(&[folder.join(STUDY)])?;
    // Checked first, since opening a pipe blocks and reading a device never ends.
    require!(fs_err::metadata(table)?.is_file(), "{} is not a regular file", table.display(); "name a table");
    let bytes = fs_err::read(table)?;
    let exploration = Exploration::of(&table.display().to_string(), &bytes, target)?;
    fs_err::create_dir_all(folder)?;
    let path = path_from(folder, table)?;
    let path =
        path.to_str().context("a study can only name a file whose path is UTF-8; rename it")?;
    Ok(Started {
        files: write(folder, &[(STUDY, &exploration.of_table(path))])?,
        columns: exploration.columns(),
        notices: exploration.survey.notes.into_iter().map(Notice::note).collect(),
    })
}

fn require_free(paths: &[PathBuf]) -> Result<()> {
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        refuse!("{} exists already, so nothing was written", taken.display(); "name a new folder");
    }
    Ok(())
}

fn write(folder: &Path, files: &[(&str, &str)]) -> Result<Vec<PathBuf>> {
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.join(name)).collect();
    require_free(&paths)?;
    fs_err::create_dir_all(folder)?;
    for (path, (_, content)) in paths.iter().zip(files) {
        fs_err::File::create_new(path)?.write_all(content.as_bytes())?;
    }
    Ok(paths)
}

/// Relative if the file is near, so that both can move together. A link to the file stays one.
fn path_from(folder: &Path, file: &Path) -> Result<PathBuf> {
    const MOST_STEPS_UP: usize = 2;
    let real = |folder: &Path| fs_err::canonicalize(Path::new(".").join(folder));
    let file = real(file.parent().unwrap_or(file))?.join(file.file_name().unwrap_or_default());
    let folder = real(folder)?;
    let mut above =
        folder.ancestors().take(MOST_STEPS_UP + 1).filter(|it| it.parent().is_some()).enumerate();
    let near = above.find_map(|(steps, above)| {
        let up: PathBuf = std::iter::repeat_n(Component::ParentDir, steps).collect();
        Some(up.join(file.strip_prefix(above).ok()?))
    });
    Ok(near.unwrap_or(file))
}

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use knobwise_space::{FeatureModel, Format};

use crate::arguments::Shared;
use crate::{Status, print};

#[derive(clap::Subcommand)]
pub enum Model {
    /// Print the exact number of valid configurations
    Count {
        /// A model in any supported format
        file: PathBuf,
    },
    /// Write a model in another format, with the same valid configurations
    Convert {
        /// A model in any supported format
        file: PathBuf,
        /// The new file [default: standard output]
        output: Option<PathBuf>,
        /// The format to write [default: that of the new file's extension, or uvl]
        #[arg(long, visible_alias = "format", ignore_case = true)]
        to: Option<Target>,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Target {
    /// The Universal Variability Language
    Uvl,
    /// SPL Conqueror's XML
    #[value(aliases = ["xml", "spl-conqueror", "conqueror"])]
    Splconqueror,
    /// Clauses for SAT solvers
    #[value(alias = "cnf")]
    Dimacs,
}

impl Model {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        match self {
            Self::Count { file } => print::line(with_model(&file, FeatureModel::count)?)?,
            Self::Convert { file, output, to } => {
                if shared.out.is_some() {
                    bail!(
                        "`--out` is a study's folder of results; name the new file after the model's"
                    );
                }
                let format = format(to, output.as_deref())?;
                let written = with_model(&file, |model| model.write(format))?;
                written.notes.iter().for_each(|note| print::message(format_args!("note: {note}")));
                match output {
                    Some(path) => write_new(&path, &written.text)?,
                    None => print::bytes(written.text.as_bytes())?,
                }
            }
        }
        Ok(Status::Success)
    }
}

fn with_model<T>(
    file: &Path,
    work: impl Fn(&FeatureModel) -> Result<T, knobwise_space::Error>,
) -> Result<T> {
    let bytes =
        std::fs::read(file).with_context(|| format!("{}: cannot be read", file.display()))?;
    FeatureModel::read(&bytes)
        .and_then(|model| work(&model))
        .with_context(|| file.display().to_string())
}

fn format(to: Option<Target>, output: Option<&Path>) -> Result<Format> {
    let by_extension = |path: &Path| {
        let target = clap::ValueEnum::from_str(
            &path.extension().unwrap_or_default().to_string_lossy(),
            true,
        );
        target.ok().with_context(|| {
            format!(
                "{}: the extension names no format; use .uvl, .xml or .dimacs, or give `--to`",
                path.display()
            )
        })
    };
    Ok(match to.map(Ok).or(output.map(by_extension)).transpose()? {
        None | Some(Target::Uvl) => Format::Uvl,
        Some(Target::Splconqueror) => Format::Conqueror,
        Some(Target::Dimacs) => Format::Dimacs,
    })
}

/// A conversion drops comments and attributes, so it never replaces a file.
fn write_new(path: &Path, text: &str) -> Result<()> {
    if path.exists() {
        bail!("{}: already exists; remove it or choose another name", path.display());
    }
    std::fs::write(path, text).with_context(|| format!("{}: cannot be written", path.display()))
}

//! Counting, analysing and converting feature models, in any supported format.

use std::path::Path;

use anyhow::{Context, Result};
use indexmap::IndexMap;
use knobwise_space::FeatureModel;
pub use knobwise_space::Format;
use knobwise_wording::{refuse, require};
use serde::Serialize;

use crate::notice::Notice;

pub struct Converted {
    pub text: String,
    /// What the new format cannot say.
    pub notices: Vec<Notice>,
}

/// What a model's rules imply. Options are named as in the model, and stand in its order.
#[derive(Clone, Debug, Serialize)]
pub struct Info {
    pub options: usize,
    /// As [`count`] gives it.
    pub count: Option<String>,
    /// Why there is no count.
    pub uncounted: Option<String>,
    /// Never on. A value that an option never has is written `threads = 1`.
    pub dead: Vec<String>,
    /// Always on. A value that an option always has is written likewise.
    pub core: Vec<String>,
    /// Not mandatory, but on whenever their parent is.
    pub falsely_optional: Vec<String>,
    /// If the model is contradictory: rules that cannot hold together, none of them needless.
    pub conflict: Vec<String>,
    /// For each switch and value, the share of the valid configurations that have it, from 0 to 1.
    /// Empty without a count, and for a model with ranges.
    pub shares: IndexMap<String, f64>,
}

pub fn info(file: impl AsRef<Path>) -> Result<Info> {
    let found = with_model(file.as_ref(), FeatureModel::analyse)?;
    Ok(Info {
        options: found.options,
        count: found.count.as_ref().ok().map(ToString::to_string),
        uncounted: found.count.err().map(|error| error.message.fact),
        dead: found.dead,
        core: found.core,
        falsely_optional: found.falsely_optional,
        conflict: found.conflict,
        shares: found.shares.into_iter().collect(),
    })
}

/// The exact number of valid configurations, in decimal digits, since it may fit no integer type.
pub fn count(file: impl AsRef<Path>) -> Result<String> {
    Ok(with_model(file.as_ref(), FeatureModel::count)?.to_string())
}

/// The model in another format, with the same valid configurations.
pub fn convert(file: impl AsRef<Path>, format: Format) -> Result<Converted> {
    let written = with_model(file.as_ref(), |model| model.write(format))?;
    Ok(Converted {
        text: written.text,
        notices: written.notes.into_iter().map(Notice::note).collect(),
    })
}

/// The format that a file's extension names.
pub fn format_of(file: &Path) -> Result<Format> {
    Ok(match &*file.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
        "uvl" => Format::Uvl,
        "xml" | "splconqueror" | "spl-conqueror" | "conqueror" => Format::Conqueror,
        "dimacs" | "cnf" => Format::Dimacs,
        _ => refuse!(
            "{}: the extension names no format", file.display(); "use .uvl, .xml or .dimacs, or give `--to`"
        ),
    })
}

impl Converted {
    /// A conversion drops comments and attributes, so it never replaces a file.
    pub fn save(&self, path: &Path) -> Result<()> {
        require!(!path.exists(), "{}: already exists", path.display(); "remove it or choose another name");
        std::fs::write(path, &self.text)
            .with_context(|| format!("{}: cannot be written", path.display()))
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

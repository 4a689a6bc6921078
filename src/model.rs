//! Counting and converting feature models, in any supported format.

use std::path::Path;

use anyhow::{Context, Result};
use knobwise_space::FeatureModel;
pub use knobwise_space::Format;
use knobwise_wording::{refuse, require};

use crate::notice::Notice;

pub struct Converted {
    pub text: String,
    /// What the new format cannot say.
    pub notices: Vec<Notice>,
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

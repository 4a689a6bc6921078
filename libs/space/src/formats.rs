//! Model files: telling the format by content, reading and writing.

mod clauses;
mod config_space;
mod conqueror;
mod dimacs;
mod feature_ide;
mod native;
mod sxfm;
mod uvl;
mod xml;

use crate::FeatureModel;
use crate::error::{Result, refuse};

const READABLE: &str = "SPL Conqueror XML, UVL, FeatureIDE XML, SXFM, DIMACS, ConfigSpace JSON or YAML, or YAML with `options`";

/// The formats that a model can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Uvl,
    Conqueror,
    Dimacs,
}

/// A model's text, with the same number of valid configurations as the model.
#[derive(Clone, Debug)]
pub struct Written {
    pub text: String,
    /// What the format could only express in another way.
    pub notes: Vec<String>,
}

impl FeatureModel {
    /// Reads a model in any supported format, which is told by content.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let (text, _, damaged) =
            xml::declared_encoding(bytes).unwrap_or(encoding_rs::UTF_8).decode(bytes);
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if damaged || text.contains('\0') {
            let before = text.split([char::REPLACEMENT_CHARACTER, '\0']).next().unwrap_or_default();
            refuse!(before.split('\n').count() => "this is not UTF-8 text"; "save the file as UTF-8");
        }
        let is_header = |line: &str| line.split_whitespace().take(2).eq(["p", "cnf"]);
        let model = if text.trim_start().starts_with('<') {
            read_xml(&text)?
        } else if text.lines().any(is_header) {
            dimacs::read(&text)?
        } else if text.lines().any(uvl::begins_tree) {
            uvl::read(&text)?
        } else if ["options", config_space::OPTIONS].iter().any(|key| has_key(&text, key)) {
            let value = native::parse(&text)?;
            if value.get(config_space::OPTIONS).is_none() {
                return native::from_value(&value);
            }
            config_space::read(&value)?
        } else if text.trim().is_empty() {
            refuse!("the file is empty"; "write a feature model as {READABLE}");
        } else {
            refuse!("this is not a feature model in a known format"; "use {READABLE}");
        };
        model.checked()
    }

    /// Reads the YAML form, as it stands inside a study. Options keep the order of their keys.
    /// A number may come with its spelling: see [`knobwise_wording::AS_WRITTEN`].
    pub fn from_native(value: &serde_json::Value) -> Result<Self> {
        native::from_value(value)
    }

    pub fn write(&self, format: Format) -> Result<Written> {
        let model = &self.with_lists()?.without_clauses();
        match format {
            Format::Uvl => uvl::write(model),
            Format::Conqueror => conqueror::write(model),
            Format::Dimacs => dimacs::write(model),
        }
    }
}

fn has_key(text: &str, key: &str) -> bool {
    text.contains(&format!("{key}:")) || text.contains(&format!("\"{key}\""))
}

fn read_xml(text: &str) -> Result<FeatureModel> {
    if text.contains(sxfm::TREE) {
        return sxfm::read(text);
    }
    let document = xml::parse(text)?;
    if document.is("vm") {
        conqueror::read(&document)
    } else if document.is("featureModel") || document.is("extendedFeatureModel") {
        feature_ide::read(&document)
    } else {
        refuse!(document.line => "`<{}>` does not begin a feature model", document.tag; "use {READABLE}")
    }
}

/// The ancestors of the current line in a format that nests by indentation.
struct Outline<T>(Vec<(usize, T)>);

impl<T: Copy> Outline<T> {
    /// Closes what `line` is not inside of. Gives its indentation and what it is inside of.
    fn enter(&mut self, line: &str, number: usize) -> Result<(usize, Option<T>)> {
        let space = line.chars().take_while(|character| character.is_whitespace());
        let indent =
            space.fold(0, |at, character| if character == '\t' { at / 8 * 8 + 8 } else { at + 1 });
        let kept = self.0.partition_point(|&(outer, _)| outer < indent);
        if self.0.get(kept).is_some_and(|&(sibling, _)| sibling != indent) {
            refuse!(
                number => "this line is indented like none above it";
                "align it with its siblings, in tabs or in spaces"
            );
        }
        self.0.truncate(kept);
        Ok((indent, self.0.last().map(|&(_, item)| item)))
    }
}

/// The bounds of a group, written `1..2`, `1,*` or `2`.
fn cardinality(text: &str, separator: &str, line: usize) -> Result<(usize, usize)> {
    let (min, max) = text.split_once(separator).unwrap_or((text, text));
    let max = if max.trim() == "*" { Ok(usize::MAX) } else { max.trim().parse() };
    match (min.trim().parse(), max) {
        (Ok(min), Ok(max)) if min <= max => Ok((min, max)),
        _ => {
            refuse!(
                line => "`[{text}]` is not a cardinality";
                "write `[1{separator}2]` or `[1{separator}*]`"
            )
        }
    }
}

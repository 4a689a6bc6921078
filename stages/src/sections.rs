//! What the report shows of a step without being asked. A declaration names its section with
//! `reported`; those of `rank`, `test`, `summarize` and `plot` stand beside these stages.
//!
//! A section gives figures and tables. The sentences above them are the step's statements.

mod changes;
mod effects;
pub(crate) mod estimates;
mod importance;
mod measurements;
mod predictions;
mod recommendations;
mod scores;
mod searches;
mod subgroups;

use anyhow::Result;
use knobwise_engine::Recipe;
use knobwise_engine::section::{MOST_ROWS, Part};
use knobwise_frame::Frame;

use crate::analysis::results::Names;
use crate::analysis::results::metrics::Better;
use crate::prediction::recommend::direction;

pub(crate) use changes::{CHANGED, COMPARISONS, VERDICTS};
pub(crate) use effects::EFFECTS;
pub(crate) use importance::IMPORTANCE;
pub(crate) use measurements::{LOADED, MEASURED, SYNTHESIZED};
pub(crate) use predictions::PREDICTIONS;
pub(crate) use recommendations::RECOMMENDATIONS;
pub(crate) use scores::SCORES;
pub(crate) use searches::SEARCHES;
pub(crate) use subgroups::DISCOVERIES;

/// With those of the columns `first` that it has before the others.
fn table(frame: &Frame, first: &[&str]) -> Result<Part> {
    let mut names = frame.names();
    names.sort_by_key(|name| first.iter().position(|it| it == name).unwrap_or(first.len()));
    let table = Names::verbatim(&frame.select(&names)?.head(MOST_ROWS));
    Ok(if frame.rows() > MOST_ROWS { Part::Excerpt(table) } else { Part::Table(table) })
}

/// Which way a property is better, if the recipe or the property's name says so.
fn better(recipe: &Recipe, property: &str) -> Option<Better> {
    let value = |name| Some(&recipe.arguments.find(name)?.value);
    let lists = |name| {
        let list = value(name).and_then(|list| list.as_array());
        list.is_some_and(|list| list.iter().any(|item| item == property))
    };
    match value("better").and_then(|word| word.as_str()) {
        Some("higher") => Some(Better::Higher),
        Some(_) => Some(Better::Lower),
        None if lists("maximize") => Some(Better::Higher),
        None if lists("minimize") => Some(Better::Lower),
        None => direction::sign(None, property).ok().map(|_| Better::Lower),
    }
}

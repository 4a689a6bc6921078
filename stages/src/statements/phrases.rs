//! What the sentences of several stages share.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::CellId;
use knobwise_engine::section::Reported;
use knobwise_frame::{Frame, Scalar, Values};
use knobwise_space::Space;
use knobwise_wording::{quoted, rounded};

use crate::analysis::results::{Findings, Names, strs};

/// How many items of a list get a sentence each.
pub(super) const MOST_TOLD: usize = 8;

/// A row of a table, read by the names of its columns. An absent column is empty.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub frame: &'a Frame,
    pub at: usize,
}

impl<'a> Row<'a> {
    pub fn all(frame: &'a Frame) -> Vec<Self> {
        (0..frame.rows()).map(|at| Self { frame, at }).collect()
    }

    pub fn get(self, column: &str) -> Scalar {
        let entry = self.frame.select(&[column]).map(|it| it.take(&[self.at as u32]));
        entry.and_then(|it| it.values(column)).map_or(Scalar::Null, |values| values.get(0))
    }

    pub fn text(self, column: &str) -> String {
        self.get(column).to_string()
    }

    pub fn number(self, column: &str) -> Option<f64> {
        match self.get(column) {
            Scalar::Int(whole) => Some(whole as f64),
            Scalar::Float(number) => Some(number),
            _ => None,
        }
    }

    pub fn holds(self, column: &str) -> bool {
        self.get(column) == Scalar::Bool(true)
    }

    /// Its options and their values, such as `` `cache=on level=3` ``. Inactive ones are left out.
    pub fn configuration(self, space: &Space) -> String {
        const MOST: usize = 40;
        let setting = |name: &str| {
            let option = &space.options()[space.find_option(name).ok()? as usize];
            let is_switch = option.is_switch() || option.name != name;
            let value = match self.get(name) {
                Scalar::Null => return None,
                Scalar::Int(0) if is_switch => "off".into(),
                Scalar::Int(1) if is_switch => "on".into(),
                Scalar::Float(number) => knobwise_expr::format_number(number),
                other => other.to_string(),
            };
            let word = |text: &str| match text.contains(' ') {
                true => format!("\"{text}\""),
                false => text.to_owned(),
            };
            Some((is_switch && value == "off", format!("{}={}", word(name), word(&value))))
        };
        let mut settings = self.frame.names().into_iter().filter_map(setting).collect_vec();
        let mut rest = String::new();
        if settings.len() > MOST / 2 && settings.iter().any(|(is_off, _)| !is_off) {
            let all = settings.len();
            settings.retain(|(is_off, _)| !is_off);
            rest.extend((settings.len() < all).then_some(", with all other switches off"));
        }
        if settings.len() > MOST {
            rest = format!(" and {} more settings{rest}", settings.len() - MOST);
        }
        let shown = settings.iter().take(MOST).map(|(_, setting)| setting).join(" ");
        format!("`{shown}`{rest}")
    }
}

/// A text argument of a cell, such as its `alternative`.
pub(super) fn argument<'a>(step: Reported<'a>, cell: CellId, name: &str) -> Option<&'a str> {
    step.evaluation.graph.recipe(cell).arguments.find(name)?.value.as_str()
}

pub(super) fn method(step: Reported, cell: CellId) -> &'static str {
    step.evaluation.graph.recipe(cell).method.declaration.name()
}

/// Such as `a, b and c`, or `a, b, c and 9 more`.
pub(super) fn joined(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter().collect_vec();
    if items.len() > most + 1 {
        let more = items.drain(most..).count();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// The first few lines, and a last one if there are more.
pub(super) fn first_few(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = lines.len().saturating_sub(MOST_TOLD);
    let rest = (more > 0).then(|| format!("The table has {more} more."));
    lines.take(MOST_TOLD).chain(rest).collect()
}

pub(super) fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A metric as a sentence names it, with the unit of its values.
pub(super) struct Quantity {
    pub name: String,
    unit: &'static str,
}

impl Quantity {
    pub fn of(column: &str, names: &Names) -> Self {
        let label = names.column(column, &[]);
        let with_unit = [(" (%)", "%"), (" (s)", " s")].into_iter().find_map(|(end, unit)| {
            label.strip_suffix(end).map(|name| Self { name: name.into(), unit })
        });
        let name = if label == column { quoted(column) } else { label.clone() };
        with_unit.unwrap_or(Self { name, unit: "" })
    }

    pub fn amount(&self, value: f64) -> String {
        format!("{}{}", rounded(value), self.unit)
    }
}

/// For each row, what it has in some label `columns`, in backticks. Empty if there are none.
pub(super) fn labels(
    findings: &Findings,
    frame: &Frame,
    columns: &[String],
) -> Result<Vec<String>> {
    if columns.is_empty() {
        return Ok(vec![String::new(); frame.rows()]);
    }
    let columns = columns.iter().map(|name| findings.label(name)).collect_vec();
    let levels = findings.names().levels(frame, &columns)?;
    // A bare number says nothing of what it is.
    let is_bare = matches!(strs(&columns)[..], [only] if levels.ordered || !matches!(frame.values(only)?, Values::Text(_)));
    let start = if is_bare { format!("{}=", levels.label) } else { String::new() };
    Ok(levels.codes.iter().map(|&code| format!("`{start}{}`", levels.names[code])).collect())
}

/// Makes a sentence of a clause, which holds for `block` if that is not empty.
pub(super) fn within(block: &str, clause: &str) -> String {
    if block.is_empty() {
        format!("{}.", capitalized(clause))
    } else {
        format!("For {block}, {clause}.")
    }
}

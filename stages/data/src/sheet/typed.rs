//! Sheets from and to columns of one type each.

use std::fmt::{Display, Write};

use itertools::Itertools;

use super::{Cell, Column, ColumnBuilder, Layout, Role, Sheet};
use crate::Result;

/// The values of one column; `None` is an empty cell.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    Integers(Vec<Option<i64>>),
    Numbers(Vec<Option<f64>>),
    Truths(Vec<Option<bool>>),
    Texts(Vec<Option<String>>),
}

/// Values are written as text, so that all formats are read by the same rules.
fn push_all<T: Display>(builder: &mut ColumnBuilder, values: Vec<Option<T>>, bits: fn(&T) -> u64) {
    // The codes of recent values: an option has few, and writing one is slow.
    let mut recent = [None; 256];
    let mut text = String::new();
    builder.codes.reserve_exact(values.len());
    for value in values {
        let Some(value) = value else {
            builder.push("");
            continue;
        };
        let bits = bits(&value);
        let slot = &mut recent[(bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize];
        let code = slot.filter(|&(known, _)| known == bits).map_or_else(
            || {
                text.clear();
                write!(text, "{value}").expect("a string grows");
                builder.code(&text)
            },
            |(_, code)| code,
        );
        *slot = Some((bits, code));
        builder.codes.push(code);
    }
}

impl Sheet {
    /// A sheet from typed columns of one length. `name` is for messages.
    pub fn from_columns(
        name: &str,
        columns: impl IntoIterator<Item = (String, Values)>,
    ) -> Result<Self> {
        let build = |(name, values): (String, Values)| {
            let mut builder = ColumnBuilder::new(&name, Role::Unknown);
            match values {
                Values::Integers(values) => push_all(&mut builder, values, |&value| value as u64),
                Values::Numbers(values) => push_all(&mut builder, values, |value| value.to_bits()),
                Values::Truths(values) => push_all(&mut builder, values, |&value| value.into()),
                Values::Texts(values) => {
                    values.iter().for_each(|text| builder.push(text.as_deref().unwrap_or_default()))
                }
            }
            builder
        };
        let builders = columns.into_iter().map(build).collect_vec();
        let rows = builders.first().map_or(0, |builder| builder.codes.len() as u32);
        Self::new(name, Layout::Typed, builders, (1..=rows).collect())
    }

    /// Each column in the narrowest type that holds all of its cells.
    pub fn to_columns(&self) -> Result<Vec<(String, Values)>> {
        self.columns.iter().map(|column| Ok((column.name.clone(), self.values(column)?))).collect()
    }

    fn values(&self, column: &Column) -> Result<Values> {
        let filled = || {
            let cells = column.texts.iter().zip(&column.cells);
            cells.filter(|(_, cell)| **cell != Cell::Missing)
        };
        let numeric = filled().all(|(_, cell)| matches!(cell, Cell::Number(_) | Cell::Ambiguous));
        Ok(if numeric && !column.names_releases() {
            self.refuse_ambiguous(column)?;
            if filled().next().is_some() && filled().all(|(text, _)| text.parse::<i64>().is_ok()) {
                Values::Integers(column.map(|text, _| text.parse().ok()))
            } else {
                Values::Numbers(column.map(|_, cell| cell.number()))
            }
        } else if filled().all(|(text, _)| ["true", "false"].contains(&&*text.to_lowercase())) {
            Values::Truths(column.map(|_, cell| cell.number().map(|number| number == 1.0)))
        } else {
            Values::Texts(column.map(|text, _| (!text.is_empty()).then(|| text.to_owned())))
        })
    }
}

impl Column {
    /// Whether it holds releases such as `1.1` and `1.10`, which would be equal as numbers.
    pub(crate) fn names_releases(&self) -> bool {
        let name = self.name.to_lowercase();
        ["version", "revision", "release"].iter().any(|word| name.ends_with(word))
            && !self.cells.iter().filter_map(|cell| cell.number()).map(f64::to_bits).all_unique()
    }
}

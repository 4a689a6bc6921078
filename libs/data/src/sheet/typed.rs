//! Sheets from and to columns of one type each.

use std::sync::Arc;

use itertools::Itertools;

use super::{Cell, Column, ColumnBuilder, Layout, Role, Sheet};
use crate::Result;

/// The values of one column; `None` is an empty cell.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    Integers(Vec<Option<i64>>),
    Numbers(Vec<Option<f64>>),
    Truths(Vec<Option<bool>>),
    Texts(Vec<Option<Arc<str>>>),
}

/// The code of each value. `code` is asked only for those whose `bits` have not come recently,
/// as an option has few.
fn coded<T: Copy>(
    values: &[Option<T>],
    bits: impl Fn(T) -> u64,
    mut code: impl FnMut(Option<T>) -> u32,
) -> Vec<u32> {
    let mut recent = [None; 256];
    let remembered = |&value: &Option<T>| {
        let Some(bits) = value.map(&bits) else { return code(None) };
        match &mut recent[(bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize] {
            Some((known, code)) if *known == bits => *code,
            slot => slot.insert((bits, code(value))).1,
        }
    };
    values.iter().map(remembered).collect()
}

impl Values {
    /// All but floats are written as text, so that they are read by the rules of other formats.
    fn into_builder(self, name: &str) -> ColumnBuilder {
        fn spelled(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        let mut builder = ColumnBuilder::new(name, Role::Unknown);
        builder.codes = match self {
            Self::Integers(values) => {
                coded(&values, i64::cast_unsigned, |value| builder.code(&spelled(value)))
            }
            Self::Truths(values) => {
                coded(&values, u64::from, |value| builder.code(&spelled(value)))
            }
            Self::Texts(texts) => {
                texts.iter().map(|text| builder.code(text.as_deref().unwrap_or_default())).collect()
            }
            Self::Numbers(values) => {
                let cells = builder.numbers.insert(Vec::new());
                coded(&values, f64::to_bits, |value| {
                    cells.push(value.map_or(Cell::Missing, Cell::Number));
                    cells.len() as u32 - 1
                })
            }
        };
        builder
    }
}

/// A sheet that is built from typed columns of one length.
#[derive(Default)]
pub struct TypedSheet(Vec<ColumnBuilder>);

impl TypedSheet {
    pub fn add(&mut self, name: &str, values: Values) {
        self.0.push(values.into_builder(name));
    }

    /// `name` is for messages.
    pub fn finish(self, name: &str) -> Result<Sheet> {
        let rows = self.0.first().map_or(0, |builder| builder.codes.len() as u32);
        Sheet::new(name, Layout::Typed, self.0, (1..=rows).collect())
    }
}

impl Sheet {
    /// Each column in the narrowest type that holds all of its cells.
    pub fn to_columns(&self) -> Result<Vec<(String, Values)>> {
        self.columns.iter().map(|column| Ok((column.name.clone(), self.values(column)?))).collect()
    }

    fn values(&self, column: &Column) -> Result<Values> {
        let filled = || {
            let cells = column.texts().iter().zip(&column.cells);
            cells.filter(|(_, cell)| **cell != Cell::Missing)
        };
        let numeric = filled().all(|(_, cell)| matches!(cell, Cell::Number(_) | Cell::Ambiguous));
        Ok(if numeric && !column.names_releases() {
            self.refuse_ambiguous(column)?;
            if filled().next().is_some() && filled().all(|(text, _)| text.parse::<i64>().is_ok()) {
                Values::Integers(column.map(|text, _| text.parse().ok()))
            } else {
                Values::Numbers((0..column.rows()).map(|row| column.cell(row).number()).collect())
            }
        } else if filled().all(|(text, _)| ["true", "false"].contains(&&*text.to_lowercase())) {
            Values::Truths(column.map(|_, cell| cell.number().map(|number| number == 1.0)))
        } else {
            Values::Texts(column.map(|text, _| (!text.is_empty()).then(|| text.into())))
        })
    }
}

impl Column {
    /// Whether it holds releases such as `1.1` and `1.10`, which would be equal as numbers.
    pub(crate) fn names_releases(&self) -> bool {
        let name = self.name.to_lowercase();
        ["version", "revision", "release"].iter().any(|word| name.ends_with(word)) && {
            let numbers = self.texts().iter().zip(&self.cells).unique_by(|(text, _)| *text);
            !numbers.filter_map(|(_, cell)| cell.number()).map(f64::to_bits).all_unique()
        }
    }
}

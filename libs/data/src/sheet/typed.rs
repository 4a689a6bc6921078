//! Sheets from and to columns of one type each.

use knobwise_column::Values;

use super::field::BLANKS;
use super::{
    Column, ColumnBuilder, Field, Layout, Lookalike, Role, Sheet, check_memory, check_size,
};
use crate::Result;
use crate::names::is_unnamed_index;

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

/// All but floats are written as text, so that they are read by the rules of other formats.
fn builder_of(name: &str, values: Values) -> ColumnBuilder {
    fn spelled(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let mut builder = ColumnBuilder::new(name, Role::Unknown);
    builder.codes = match values {
        Values::Int(values) => {
            coded(&values, i64::cast_unsigned, |value| builder.code(&spelled(value)))
        }
        Values::Bool(values) => coded(&values, u64::from, |value| builder.code(&spelled(value))),
        Values::Text(texts) => {
            texts.iter().map(|text| builder.code(text.as_deref().unwrap_or_default())).collect()
        }
        Values::Float(values) => {
            let fields = builder.numbers.insert(Vec::new());
            coded(&values, f64::to_bits, |value| {
                fields.push(value.map_or(Field::Missing, Field::Number));
                fields.len() as u32 - 1
            })
        }
    };
    builder
}

/// A sheet that is built from typed columns of one length.
pub struct TypedSheet<'a> {
    name: &'a str,
    rows: usize,
    columns: Vec<ColumnBuilder>,
}

impl<'a> TypedSheet<'a> {
    /// `name` is for messages. Fails if a table of this size is too large.
    pub fn new(name: &'a str, rows: usize, columns: usize) -> Result<Self> {
        check_size(name, rows, columns.max(1))?;
        check_memory(name, rows, rows * columns, 0)?;
        Ok(Self { name, rows, columns: Vec::new() })
    }

    /// `is_index` says that a data frame had it as its index.
    pub fn add(&mut self, name: &str, values: Values, is_index: bool) {
        let mut builder = builder_of(name, values);
        if is_unnamed_index(name) {
            builder.role = Role::Property;
        } else if is_index {
            builder.role = Role::Index;
        }
        self.columns.push(builder);
    }

    /// A column that is an error only if the study uses it.
    pub fn add_damaged(&mut self, name: &str, damage: String) {
        let mut builder = ColumnBuilder::new(name, Role::Unknown);
        (builder.codes, builder.numbers) = (vec![0; self.rows], Some(vec![Field::Missing]));
        builder.damage = Some(damage);
        self.columns.push(builder);
    }

    pub fn finish(self) -> Sheet {
        Sheet::new(self.name, Layout::Typed, self.columns, (1..=self.rows as u32).collect())
    }
}

impl Sheet {
    /// Each column in the narrowest type that holds all of its fields.
    pub fn to_columns(&self) -> Result<Vec<knobwise_column::Column>> {
        self.typed_columns(&[]).collect()
    }

    /// The same, one at a time. The columns `text` stay as they are written.
    pub fn typed_columns(
        &self,
        text: &[String],
    ) -> impl Iterator<Item = Result<knobwise_column::Column>> {
        self.columns.iter().map(|column| {
            let values =
                if text.contains(&column.name) { as_written(column) } else { self.values(column)? };
            Ok(knobwise_column::Column { name: column.name.clone(), values })
        })
    }

    fn values(&self, column: &Column) -> Result<Values> {
        let filled = || {
            let fields = column.texts().iter().zip(&column.fields);
            fields.filter(|(_, field)| **field != Field::Missing)
        };
        let numeric =
            filled().all(|(_, field)| matches!(field, Field::Number(_) | Field::Ambiguous));
        let is_whole =
            filled().next().is_some() && filled().all(|(text, _)| integer(text).is_some());
        let loses_spelling = || match column.lookalike() {
            Some(Lookalike::Long(_)) => !is_whole,
            other => other.is_some(),
        };
        Ok(if numeric && !loses_spelling() {
            self.refuse_unreadable(column)?;
            if is_whole {
                Values::Int(column.map(|text, _| integer(text)))
            } else {
                Values::Float((0..column.rows()).map(|row| column.field(row).number()).collect())
            }
        } else if filled().all(|(text, _)| ["true", "false"].contains(&&*text.to_lowercase())) {
            Values::Bool(column.map(|_, field| field.number().map(|number| number == 1.0)))
        } else {
            as_written(column)
        })
    }
}

fn as_written(column: &Column) -> Values {
    Values::Text(column.map(|text, _| (!text.is_empty()).then(|| text.into())))
}

/// `2048` or `2 048`, but not `2048.0`.
fn integer(text: &str) -> Option<i64> {
    text.parse().or_else(|_| text.replace(BLANKS, "").parse()).ok()
}

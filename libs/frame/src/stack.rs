//! Tables on top of each other.

use std::collections::HashMap;

use polars_core::prelude::{self as pl, IntoColumn};
use polars_core::series::IsSorted;

use crate::convert::{from_polars, to_polars};
use crate::stored::decode_columns;
use crate::{Column, Frame, Result, Values};

/// Builds one frame from parts whose columns may differ. Columns are matched by name, stand in
/// order of first appearance, and are null where a part lacks them. One whose type differs between
/// parts is widened as by [`Values::push`].
#[derive(Default)]
pub struct Stack {
    columns: Vec<(String, Growing)>,
    positions: HashMap<String, usize>,
    rows: usize,
}

enum Growing {
    /// From frames that agree on its type. It shares their memory until it is finished.
    Chunks(pl::Series),
    /// From stored parts, which mostly have one row: a frame for each would cost more than its
    /// entries. Also if types differ, since Polars spells numbers in its own way.
    Plain(Values),
}

impl Growing {
    fn pad_to(&mut self, rows: usize) {
        match self {
            Self::Plain(values) => values.pad_to(rows),
            Self::Chunks(series) if series.len() == rows => {}
            Self::Chunks(series) => {
                let nulls = pl::Series::full_null("".into(), rows - series.len(), series.dtype());
                self.append(Self::Chunks(nulls));
            }
        }
    }

    fn append(&mut self, part: Self) {
        match (&mut *self, part) {
            (Self::Chunks(series), Self::Chunks(part)) if series.dtype() == part.dtype() => {
                series.append_owned(part).expect("their types are equal");
                // A chunk takes as much memory as some dozen entries.
                if series.n_chunks() > 1024.max(series.len() / 16) {
                    *series = series.rechunk();
                }
            }
            (Self::Chunks(series), part) => {
                *self = Self::Plain(from_polars(series));
                self.append(part);
            }
            (Self::Plain(_), Self::Chunks(part)) => self.append(Self::Plain(from_polars(&part))),
            (Self::Plain(values), Self::Plain(part)) => {
                part.iter().for_each(|entry| values.push(entry));
            }
        }
    }

    /// An empty column of its type.
    fn cleared(&self) -> Self {
        match self {
            Self::Chunks(series) => Self::Chunks(series.clear()),
            Self::Plain(values) => Self::Plain(values.take(0..0)),
        }
    }
}

impl Stack {
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn push(&mut self, part: &Frame) {
        for (position, column) in part.0.columns().iter().enumerate() {
            let chunks = Growing::Chunks(column.as_materialized_series().clone());
            self.append(position, column.name(), chunks);
        }
        self.rows += part.rows();
    }

    /// Takes the bytes of [`Frame::encode`] without building a frame of them.
    pub fn push_encoded(&mut self, bytes: &[u8]) -> Result<()> {
        decode_columns(bytes).map(|(rows, columns)| self.push_columns(rows, columns))
    }

    pub fn push_empty_row(&mut self) {
        self.rows += 1;
    }

    pub fn push_columns(&mut self, rows: usize, columns: Vec<Column>) {
        for (position, Column { name, values }) in columns.into_iter().enumerate() {
            self.append(position, &name, Growing::Plain(values));
        }
        self.rows += rows;
    }

    /// `position` is the column's in its part, and mostly the same here.
    fn append(&mut self, position: usize, name: &str, part: Growing) {
        let is_in_place = self.columns.get(position).is_some_and(|(known, _)| known == name);
        let known = if is_in_place { Some(position) } else { self.positions.get(name).copied() };
        if known.is_none() {
            self.positions.insert(name.into(), self.columns.len());
            if self.rows == 0 {
                return self.columns.push((name.into(), part));
            }
            self.columns.push((name.into(), part.cleared()));
        }
        let index = known.unwrap_or(self.columns.len() - 1);
        let (_, column) = &mut self.columns[index];
        column.pad_to(self.rows);
        column.append(part);
    }

    /// Fails if plain columns had other lengths than their parts.
    pub fn finish(self) -> Result<Frame> {
        self.finish_with(|series| series.rechunk())
    }

    /// The same without a copy, for a table that is read only once.
    pub(crate) fn in_pieces(self) -> Result<Frame> {
        self.finish_with(|series| series)
    }

    fn finish_with(self, lay_out: fn(pl::Series) -> pl::Series) -> Result<Frame> {
        let whole = |(name, mut column): (String, Growing)| {
            column.pad_to(self.rows);
            match column {
                Growing::Plain(values) => to_polars(&Column { name, values }),
                Growing::Chunks(series) => {
                    let mut series = lay_out(series).with_name(name.into());
                    // Polars would take shortcuts that depend on how the column was made.
                    series.set_sorted_flag(IsSorted::Not);
                    series.into_column()
                }
            }
        };
        Frame::of(self.rows, self.columns.into_iter().map(whole).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_with_other_columns_and_types_line_up() {
        let mut stack = Stack::default();
        stack.push(&Frame::new(vec![Column::new("a", [1_i64])]).unwrap());
        stack.push_empty_row();
        let last = Frame::new(vec![Column::new("b", ["x"]), Column::new("a", [0.5])]).unwrap();
        stack.push_encoded(&last.encode()).unwrap();
        let expected = [
            Column::new("a", [Some(1.0), None, Some(0.5)]),
            Column::new("b", [None, None, Some("x".to_owned())]),
        ];
        assert_eq!(stack.finish().unwrap().columns(), expected);
    }

    #[test]
    fn frames_stack_as_their_bytes_do() {
        let (mut frames, mut bytes) = (Stack::default(), Stack::default());
        for number in 0..3000_i64 {
            let mut columns = vec![Column::new("number", [number])];
            if number % 3 == 1 {
                columns.insert(0, Column::new("text", [format!("a long text, number {number}")]));
            }
            columns.push(match number {
                2000 => Column::new("mixed", [0.5]),
                2500 => Column::new("mixed", ["x"]),
                _ => Column::new("mixed", [number]),
            });
            let part = Frame::new(columns).unwrap().head(usize::from(number % 7 > 0));
            frames.push(&part);
            bytes.push_encoded(&part.encode()).unwrap();
        }
        assert_eq!(frames.finish().unwrap(), bytes.finish().unwrap());
    }
}

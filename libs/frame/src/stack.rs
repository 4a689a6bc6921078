//! Many small tables on top of each other.

use std::collections::HashMap;

use crate::stored::decode_columns;
use crate::{Column, Frame, Result};

/// Builds one frame from parts whose columns may differ. Columns are matched by name, stand in
/// order of first appearance, and are null where a part lacks them.
#[derive(Default)]
pub struct Stack {
    columns: Vec<Column>,
    positions: HashMap<String, usize>,
    rows: usize,
}

impl Stack {
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn push(&mut self, part: &Frame) {
        self.push_columns(part.rows(), part.columns());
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
            let is_in_place = self.columns.get(position).is_some_and(|column| column.name == name);
            let known =
                if is_in_place { Some(position) } else { self.positions.get(&name).copied() };
            if known.is_none() {
                self.positions.insert(name.clone(), self.columns.len());
            }
            if known.is_none() && self.rows == 0 {
                self.columns.push(Column { name, values });
                continue;
            }
            let index = known.unwrap_or_else(|| {
                self.columns.push(Column { name, values: values.take(0..0) });
                self.columns.len() - 1
            });
            let column = &mut self.columns[index].values;
            column.pad_to(self.rows);
            values.iter().for_each(|entry| column.push(entry));
        }
        self.rows += rows;
    }

    pub fn into_columns(mut self) -> Vec<Column> {
        self.columns.iter_mut().for_each(|column| column.values.pad_to(self.rows));
        self.columns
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
        assert_eq!(stack.into_columns(), expected);
    }
}

//! Frames as the cache holds them: in the layout of `(usize, Vec<Column>)`.

mod reading;

use knobwise_wording::message;
use polars_core::prelude as pl;
use serde::Serialize;

use self::reading::Reader;
use crate::convert::{canonical, numbers};
use crate::entries::Entries;
use crate::{Column, Frame, Result, from_library};

/// [`crate::Values`] whose texts stay where they are, in a frame.
#[derive(Serialize)]
enum Borrowed<'a> {
    Bool(Vec<Option<bool>>),
    Int(Vec<Option<i64>>),
    Float(Vec<Option<f64>>),
    Text(Vec<Option<&'a str>>),
}

impl<'a> Borrowed<'a> {
    fn of(column: &'a pl::Column) -> Self {
        match Entries::of(column.as_materialized_series()) {
            Entries::Bool(column) => Self::Bool(column.iter().collect()),
            Entries::Int(column) => Self::Int(numbers(column, |value| value)),
            Entries::Float(column) => Self::Float(numbers(column, canonical)),
            Entries::Text(column) => Self::Text(column.iter().collect()),
        }
    }
}

impl Frame {
    /// Bytes that depend on the names, types and entries alone, not on how Polars holds them.
    pub fn encode(&self) -> Vec<u8> {
        // Enough for floats, so that most tables are never moved.
        let room = Vec::with_capacity(9 * self.rows() * self.0.width());
        let head = postcard::to_extend(&(self.rows(), self.0.width()), room);
        let append = |bytes, column: &pl::Column| {
            postcard::to_extend(&(column.name().as_str(), Borrowed::of(column)), bytes)
        };
        head.and_then(|head| self.0.columns().iter().try_fold(head, append))
            .expect("columns serialize")
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let ((rows, width), rest): ((usize, usize), _) =
            postcard::take_from_bytes(bytes).map_err(from_library)?;
        let mut reader = Reader(rest);
        let columns = (0..width).map(|_| reader.column()).collect::<Option<_>>();
        Self::of(rows, columns.ok_or_else(|| message!("the stored table is damaged"))?)
    }
}

pub(crate) fn decode_columns(bytes: &[u8]) -> Result<(usize, Vec<Column>)> {
    postcard::from_bytes(bytes).map_err(from_library)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_has_the_bytes_of_its_plain_columns() {
        let columns = vec![
            Column::new("a", [Some(true), None]),
            Column::new("b", [None, Some(-7_i64)]),
            Column::new("c", [Some(0.5), None]),
            Column::new("d", [None, Some("more than twelve bytes".to_owned())]),
            Column::new("e", [i64::MIN, i64::MAX]),
            Column::new("f", ["", "é"]),
        ];
        let bytes = postcard::to_stdvec(&(2_usize, &columns)).unwrap();
        assert_eq!(Frame::decode(&bytes).unwrap().columns(), columns);
        assert_eq!(Frame::new(columns).unwrap().encode(), bytes);
        assert!((0..bytes.len()).all(|end| Frame::decode(&bytes[..end]).is_err()));
    }
}

//! Frames as the cache holds them: in the layout of `(usize, Vec<Column>)`.

mod reading;

use knobwise_wording::message;
use polars_core::prelude as pl;
use serde::Serialize;

use self::reading::Reader;
use crate::convert::canonical;
use crate::entries::Entries;
use crate::{Column, Frame, Result, from_library};

/// As postcard writes a [`Column`], but without a copy of the entries.
fn append(bytes: Vec<u8>, column: &pl::Column) -> Vec<u8> {
    let head = |variant: u32| written(bytes, (column.name().as_str(), variant, column.len()));
    match Entries::of(column.as_materialized_series()) {
        Entries::Bool(column) => column.iter().fold(head(0), written),
        Entries::Int(column) => column.iter().fold(head(1), written),
        Entries::Float(column) => column.iter().map(|it| it.map(canonical)).fold(head(2), written),
        Entries::Text(column) => column.iter().fold(head(3), written),
    }
}

#[inline]
fn written(bytes: Vec<u8>, value: impl Serialize) -> Vec<u8> {
    postcard::to_extend(&value, bytes).expect("entries serialize")
}

impl Frame {
    /// Bytes that depend on the names, types and entries alone, not on how Polars holds them.
    pub fn encode(&self) -> Vec<u8> {
        self.encode_after(Vec::new())
    }

    pub fn encode_after(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        // Enough for floats and the cache's tag, so that most tables are never moved.
        bytes.reserve((9 * self.rows() + 64) * self.0.width() + 64);
        self.0.columns().iter().fold(written(bytes, (self.rows(), self.0.width())), append)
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

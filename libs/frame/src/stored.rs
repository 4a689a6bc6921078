//! Frames as the cache holds them: in the layout of `(usize, Vec<Column>)`.

use polars_core::prelude::{self as pl, IntoColumn, NewChunkedArray};
use serde::{Deserialize, Serialize};

use crate::convert::{canonical, numbers};
use crate::entries::Entries;
use crate::{Column, Frame, Result, from_library};

/// [`crate::Values`] whose texts stay where they are, in a frame or in its bytes.
#[derive(Serialize, Deserialize)]
enum Borrowed<'a> {
    Bool(Vec<Option<bool>>),
    Int(Vec<Option<i64>>),
    Float(Vec<Option<f64>>),
    Text(#[serde(borrow)] Vec<Option<&'a str>>),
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

    fn to_polars(&self, name: &str) -> pl::Column {
        let name = name.into();
        match self {
            Self::Bool(all) => pl::BooleanChunked::from_slice_options(name, all).into_column(),
            Self::Int(all) => pl::Int64Chunked::from_slice_options(name, all).into_column(),
            Self::Float(all) => pl::Float64Chunked::from_slice_options(name, all).into_column(),
            Self::Text(all) => pl::StringChunked::from_slice_options(name, all).into_column(),
        }
    }
}

impl Frame {
    /// Bytes that depend on the names, types and entries alone, not on how Polars holds them.
    pub fn encode(&self) -> Vec<u8> {
        let head = postcard::to_stdvec(&(self.rows(), self.0.width()));
        let append = |bytes, column: &pl::Column| {
            postcard::to_extend(&(column.name().as_str(), Borrowed::of(column)), bytes)
        };
        head.and_then(|head| self.0.columns().iter().try_fold(head, append))
            .expect("columns serialize")
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let ((rows, width), mut rest): ((usize, usize), _) =
            postcard::take_from_bytes(bytes).map_err(from_library)?;
        let next = |_| {
            let (name, entries): (&str, Borrowed);
            ((name, entries), rest) = postcard::take_from_bytes(rest).map_err(from_library)?;
            Ok(entries.to_polars(name))
        };
        Self::of(rows, (0..width).map(next).collect::<Result<_>>()?)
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
        ];
        let bytes = postcard::to_stdvec(&(2_usize, &columns)).unwrap();
        assert_eq!(Frame::decode(&bytes).unwrap().columns(), columns);
        assert_eq!(Frame::new(columns).unwrap().encode(), bytes);
    }
}

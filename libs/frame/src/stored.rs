//! Frames as the cache holds them.

use crate::convert::to_polars;
use crate::frame::plain;
use crate::{Column, Frame, Result, from_library};

impl Frame {
    /// Bytes that depend on the names, types and entries alone, not on how Polars holds them.
    pub fn encode(&self) -> Vec<u8> {
        // The layout of `(usize, Vec<Column>)`, but with one plain column in memory at a time.
        let head = postcard::to_stdvec(&(self.rows(), self.0.width()));
        let append = |bytes, column| postcard::to_extend(&plain(column), bytes);
        head.and_then(|head| self.0.columns().iter().try_fold(head, append))
            .expect("columns serialize")
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let ((rows, width), mut rest): ((usize, usize), _) =
            postcard::take_from_bytes(bytes).map_err(from_library)?;
        let next = |_| {
            let column;
            (column, rest) = postcard::take_from_bytes(rest).map_err(from_library)?;
            Ok(to_polars(&column))
        };
        Self::of(rows, (0..width).map(next).collect::<Result<_>>()?)
    }
}

pub(crate) fn decode_columns(bytes: &[u8]) -> Result<(usize, Vec<Column>)> {
    postcard::from_bytes(bytes).map_err(from_library)
}

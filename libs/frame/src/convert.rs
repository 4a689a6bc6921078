//! Between plain columns and those of Polars.

use std::sync::Arc;

use polars_core::prelude::{self as pl, IntoColumn, NewChunkedArray};

use crate::entries::Entries;
use crate::{Column, Values};

pub(crate) fn to_polars(column: &Column) -> pl::Column {
    let name = column.name.as_str().into();
    match &column.values {
        Values::Bool(values) => pl::BooleanChunked::from_slice_options(name, values).into_column(),
        Values::Int(values) => pl::Int64Chunked::from_slice_options(name, values).into_column(),
        Values::Float(values) => pl::Float64Chunked::from_slice_options(name, values).into_column(),
        Values::Text(values) => {
            pl::StringChunked::from_iter_options(name, values.iter().map(Option::as_deref))
                .into_column()
        }
    }
}

/// Chunk by chunk, and without asking each entry whether it is null where none is.
fn numbers<T: pl::PolarsNumericType>(
    column: &pl::ChunkedArray<T>,
    map: impl Fn(T::Native) -> T::Native,
) -> Vec<Option<T::Native>> {
    let mut entries = Vec::with_capacity(column.len());
    if column.has_nulls() {
        entries.extend(column.iter().map(|entry| entry.map(&map)));
    } else {
        column
            .data_views()
            .for_each(|chunk| entries.extend(chunk.iter().map(|&value| Some(map(value)))));
    }
    entries
}

/// Gives every NaN the same bits.
pub(crate) fn canonical(value: f64) -> f64 {
    if value.is_nan() { f64::NAN } else { value }
}

pub(crate) fn from_polars(column: &pl::Series) -> Values {
    match Entries::of(column) {
        Entries::Bool(column) => column.iter().collect(),
        Entries::Int(column) => Values::Int(numbers(column, |value| value)),
        Entries::Float(column) => Values::Float(numbers(column, canonical)),
        Entries::Text(column) => Values::Text(shared_texts(column.iter()).collect()),
    }
}

/// Labels come in long runs, whose entries can share one string.
pub(crate) fn shared_texts<'a>(
    texts: impl Iterator<Item = Option<&'a str>>,
) -> impl Iterator<Item = Option<Arc<str>>> {
    let mut last: Arc<str> = "".into();
    texts.map(move |text| {
        if *last != *text? {
            last = text?.into();
        }
        Some(last.clone())
    })
}

//! Between plain columns and those of Polars.

use polars_core::prelude::{self as pl, DataType, IntoColumn, NewChunkedArray, PolarsResult};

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

/// Casts any other type to the nearest of the four, and gives every NaN the same bits.
pub(crate) fn from_polars(column: &pl::Column) -> PolarsResult<Column> {
    let values = match column.dtype() {
        DataType::Boolean => column.bool()?.iter().collect(),
        DataType::Int64 => Values::Int(numbers(column.i64()?, |value| value)),
        DataType::Float64 => {
            let canonical = |value: f64| if value.is_nan() { f64::NAN } else { value };
            Values::Float(numbers(column.f64()?, canonical))
        }
        DataType::String => {
            // Labels come in long runs, whose entries can share one string.
            let mut last: std::sync::Arc<str> = "".into();
            let mut shared = |text: &str| {
                if *last != *text {
                    last = text.into();
                }
                last.clone()
            };
            Values::Text(column.str()?.iter().map(|text| text.map(&mut shared)).collect())
        }
        other if other.is_integer() => return from_polars(&column.strict_cast(&DataType::Int64)?),
        other if other.is_float() => return from_polars(&column.cast(&DataType::Float64)?),
        _ => return from_polars(&column.strict_cast(&DataType::String)?),
    };
    Ok(Column { name: column.name().to_string(), values })
}

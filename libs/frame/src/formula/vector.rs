//! The value of a part of a formula in every row.

use polars_arrow::bitmap::Bitmap;
use polars_core::prelude::{self as pl, IntoColumn};

use crate::entries::Entries;
use crate::{Frame, NO_ROW, Result};

/// Floats hold every whole number below it.
const EXACT: f64 = (1_u64 << 53) as f64;

pub(super) enum Vector {
    Column(pl::Column),
    Numbers(Numbers),
}

pub(super) struct Numbers {
    /// Finite, or NaN for an empty entry.
    pub values: Vec<f64>,
    /// Whether they come from whole numbers by operations that give no others.
    pub is_whole: bool,
}

fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}

/// NaN stands for null. Nulls are rare, so they are marked afterwards.
fn with_nan<T: pl::PolarsNumericType>(
    column: &pl::ChunkedArray<T>,
    float: impl Fn(T::Native) -> f64,
) -> Vec<f64> {
    let mut values = Vec::with_capacity(column.len());
    for chunk in column.downcast_iter() {
        let start = values.len();
        values.extend(chunk.values().iter().map(|&value| float(value)));
        if let Some(nulls) = chunk.validity().map(|filled| !filled) {
            nulls.true_idx_iter().for_each(|row| values[start + row] = f64::NAN);
        }
    }
    values
}

impl Numbers {
    pub fn constant(value: f64, rows: usize) -> Self {
        Self { values: vec![value; rows], is_whole: value.fract() == 0.0 }
    }

    pub fn map(mut self, change: impl Fn(f64) -> f64) -> Self {
        self.values.iter_mut().for_each(|value| *value = finite(change(*value)));
        self
    }

    /// An entry is empty if either operand is.
    pub fn with(mut self, other: &Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        for (value, &other) in self.values.iter_mut().zip(&other.values) {
            let is_empty = value.is_nan() || other.is_nan();
            *value = if is_empty { f64::NAN } else { finite(combine(*value, other)) };
        }
        Self { is_whole: self.is_whole && other.is_whole, ..self }
    }
}

impl Vector {
    pub fn into_numbers(self) -> Result<Numbers> {
        let column = match self {
            Self::Numbers(numbers) => return Ok(numbers),
            Self::Column(column) => column,
        };
        let entries = Entries::of(column.as_materialized_series());
        let or_nan = |entry: Option<f64>| entry.map_or(f64::NAN, finite);
        let values = match entries {
            Entries::Float(column) => with_nan(column, finite),
            Entries::Int(column) => with_nan(column, |value| value as f64),
            _ => {
                let alone = Frame::of(column.len(), vec![column.clone()])?;
                alone.numbers(column.name())?.into_iter().map(or_nan).collect()
            }
        };
        Ok(Numbers { values, is_whole: matches!(entries, Entries::Int(_) | Entries::Bool(_)) })
    }

    pub fn into_column(self) -> pl::Column {
        let Numbers { mut values, is_whole } = match self {
            Self::Column(column) => return column,
            Self::Numbers(numbers) => numbers,
        };
        let validity = Some(values.iter().map(|value| !value.is_nan()).collect::<Bitmap>());
        if is_whole && values.iter().all(|value| value.is_nan() || value.abs() < EXACT) {
            let values = values.into_iter().map(|value| value as i64).collect();
            return pl::Int64Chunked::from_vec_validity("".into(), values, validity).into_column();
        }
        // Adding zero folds -0.0 into 0.0.
        values.iter_mut().for_each(|value| *value += 0.0);
        pl::Float64Chunked::from_vec_validity("".into(), values, validity).into_column()
    }

    /// For each row, whether its entry is null or NaN.
    pub fn gaps(&self) -> Vec<bool> {
        match self {
            Self::Numbers(numbers) => numbers.values.iter().map(|value| value.is_nan()).collect(),
            Self::Column(column) => match Entries::of(column.as_materialized_series()) {
                Entries::Float(column) => {
                    column.iter().map(|it| it.is_none_or(f64::is_nan)).collect()
                }
                _ => column.is_null().no_null_iter().collect(),
            },
        }
    }

    /// A row may be [`NO_ROW`].
    pub fn take(self, rows: &[u32]) -> Result<Self> {
        Ok(match self {
            Self::Numbers(numbers) => {
                let value = |&row: &u32| match row {
                    NO_ROW => f64::NAN,
                    _ => numbers.values[row as usize],
                };
                Self::Numbers(Numbers { values: rows.iter().map(value).collect(), ..numbers })
            }
            Self::Column(column) => {
                let taken = Frame::of(column.len(), vec![column])?.take(rows);
                Self::Column(taken.0.columns()[0].clone())
            }
        })
    }
}

//! The entries of a column, read where Polars holds them.

use knobwise_expr::Value;
use polars_core::prelude::{self as pl, DataType};

#[derive(Clone, Copy)]
pub(crate) enum Entries<'a> {
    Bool(&'a pl::BooleanChunked),
    Int(&'a pl::Int64Chunked),
    Float(&'a pl::Float64Chunked),
    Text(&'a pl::StringChunked),
}

impl<'a> Entries<'a> {
    pub fn of(column: &'a pl::Series) -> Self {
        let entries = match column.dtype() {
            DataType::Boolean => column.bool().map(Self::Bool),
            DataType::Int64 => column.i64().map(Self::Int),
            DataType::Float64 => column.f64().map(Self::Float),
            _ => column.str().map(Self::Text),
        };
        entries.expect("a frame holds only the four plain types")
    }

    /// As an expression sees the entry.
    pub fn operand(self, row: usize) -> Value<'a> {
        let entry = match self {
            Self::Bool(column) => column.get(row).map(Value::Bool),
            Self::Int(column) => column.get(row).map(|value| Value::Number(value as f64)),
            Self::Float(column) => column.get(row).map(Value::Number),
            Self::Text(column) => column.get(row).map(Value::Text),
        };
        entry.unwrap_or(Value::Null)
    }
}

//! Result tables, as Polars frames with canonical bytes.
//!
//! Every call into Polars lies in this crate, behind functions without type parameters, so that
//! an edit elsewhere compiles none of it again.

mod convert;
mod export;
mod frame;
mod parquet;
mod stack;
mod stored;

pub use export::defuse_formula;
pub use frame::Frame;
pub use knobwise_column::{Column, Scalar, Values};
pub use parquet::{ParquetColumn, ParquetFile};
pub use stack::Stack;

/// A table that cannot be built, read or queried as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

impl Error {
    fn from_library(error: impl std::fmt::Display) -> Self {
        Self(error.to_string())
    }
}

//! Result tables, as Polars frames with canonical bytes.
//!
//! Every call into Polars lies in this crate, behind functions without type parameters, so that
//! an edit elsewhere compiles none of it again.

mod arrow;
mod codes;
mod convert;
mod entries;
mod export;
mod filter;
mod formula;
mod frame;
mod groups;
mod join;
mod parquet;
mod stack;
mod stored;

use knobwise_wording::Message;

pub use arrow::ArrowArrayStream;
pub use codes::numbered;
pub use export::defuse_formula;
pub use frame::{Frame, NO_ROW};
pub use groups::Groups;
pub use join::{Partners, Unmatched};
pub use knobwise_column::{Column, Scalar, Values};
pub use parquet::{ParquetColumn, ParquetFile};
pub use stack::Stack;

/// An error is a table that cannot be built, read or queried as asked.
type Result<T, E = Message> = std::result::Result<T, E>;

fn from_library(error: impl std::fmt::Display) -> Message {
    Message::new(error.to_string())
}

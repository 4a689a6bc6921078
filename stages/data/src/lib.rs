//! Measurements: reading them from files, checking them and synthesizing them.

mod error;
mod read;
mod sheet;

pub use error::{Error, Result};
pub use read::{is_parquet, unpack};
pub use sheet::{Sheet, Values};

//! Measurements: reading them from files, checking them and synthesizing them.
//!
//! Every file format becomes a [`Sheet`]. [`Load`] turns sheets, a feature model or both into
//! [`Data`].

mod data;
mod error;
mod load;
mod names;
mod order;
mod read;
mod sheet;
mod synthesize;

pub use data::{Data, Details, Failure, Planted, Runs, Target};
pub use error::{Error, Result};
pub use load::{Duplicates, Load};
pub use names::is_unnamed_index;
pub use read::{is_parquet, unpack};
pub use sheet::{Sheet, TypedSheet};
pub use synthesize::{Planting, RandomTerms, SYSTEMS, Synthesis, System};

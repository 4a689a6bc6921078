//! Measurements: reading them from files, checking them and synthesizing them.
//!
//! Every file format becomes a [`Sheet`]. [`Load`] turns sheets, a feature model or both into
//! [`Data`].

mod data;
mod load;
mod names;
mod order;
mod read;
mod sheet;
mod survey;
mod synthesize;

use knobwise_wording::Message;

pub use data::{Data, Details, Failure, Planted, Runs, Target, deviation_name};
pub use load::{Duplicates, Load};
pub use names::is_unnamed_index;
pub use read::{is_parquet, unpack};
pub use sheet::{MemoryClaim, Sheet, TypedSheet, are_spelled_alike};
pub use survey::{Survey, is_higher_better, yaml_text};
pub use synthesize::{Planting, RandomTerms, SYSTEMS, Synthesis, System};

/// An error is bad input. It gives the place, what was found there, and the cure.
pub type Result<T> = std::result::Result<T, Message>;

//! Configuration spaces: feature models, counting, encodings and sampling.
//!
//! A [`FeatureModel`] or a bare table gives a [`Space`]: options in their natural form, and the
//! valid combinations of them. [`Configurations`] hold a level for each option, and an
//! [`Encoding`] shows those levels as columns.

mod analysis;
mod compiled;
mod configurations;
mod decomposition;
mod diagram;
mod encoding;
mod error;
mod formats;
mod join;
mod logic;
mod model;
mod one_hot;
mod option;
mod projection;
mod sample;
mod space;

pub use analysis::{Analysis, Share};
pub use configurations::{Configurations, RowIndex};
pub use encoding::{Column, Encoding, Entries, Form, Scale};
pub use error::Error;
pub use formats::{Format, Written};
pub use knobwise_covering::Tally;
pub use model::FeatureModel;
pub use num_bigint::BigUint;
pub use one_hot::{fold_one_hot, one_hot_note};
pub use option::{ConfigOption, Domain, OneHot, Range, counted_release};
pub use projection::{BackEnd, MAX_ENTRIES};
pub use sample::{
    Choice, Counters, Coverage, Covering, Distribution, Levels, Sample, Sampler, Size, Terms, Ties,
};
pub use space::Space;

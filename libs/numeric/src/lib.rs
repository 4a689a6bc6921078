//! What the numeric crates share: feature matrices and random streams.

mod features;
mod random;

pub use features::{Feature, Features, distinct_levels, is_whole, mix};
pub use random::Random;

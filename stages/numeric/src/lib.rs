//! What the numeric crates share: feature matrices and random streams.

mod features;
mod random;

pub use features::{Feature, Features};
pub use random::Random;

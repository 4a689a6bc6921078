//! What changed between two sets of measurements, and in which configurations.
//!
//! [`Changes`] holds each configuration's change, as the logarithm of a ratio, with its noise.
//! [`Changes::explain`] names the configurations that changed by rules over their [`Factor`]s.

mod basis;
mod changes;
mod estimate;
mod findings;
mod grouping;
mod model;
mod noise;
mod rule;
mod search;

pub use changes::{Changes, Direction};
pub use estimate::{Estimate, percent};
pub use findings::{Finding, Limits};
pub use grouping::telling_factors;
pub use noise::Reading;
pub use rule::{Condition, Factor, Levels};

//! Learners that predict performance, with tuning and explanations.

mod boosting;
mod columns;
#[cfg(test)]
mod fixtures;
mod forest;
mod metrics;
mod model;
mod shape;
mod tree;
mod validation;

pub use boosting::GradientBoosting;
pub use forest::{RandomForest, SharedWork};
pub use metrics::Metric;
pub use model::{Learner, Model, Training};
pub use shape::{MaxFeatures, RowCount, Shape};
pub use tree::Ensemble;
pub use validation::cross_validate;

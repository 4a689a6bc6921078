//! Learners that predict performance, with cross-validation and explanations.
//!
//! A [`Learner`] is a method with its settings. [`Regressor`] fits one to an ndarray matrix, and
//! predicts others. A caller that already holds level codes gives a learner its [`Training`] and
//! gets a [`Model`], which spares the coding.
//!
//! Results are the same to the bit on every processor, except for [`Ridge`], [`KernelRidge`] and
//! [`ElasticNet`], which faer and smartcore solve.

mod auto;
mod boosting;
mod caution;
mod columns;
mod dense;
mod elastic_net;
mod explain;
mod extent;
mod extra_trees;
mod first_version;
#[cfg(test)]
mod fixtures;
mod forest;
mod formula;
mod gaussian;
mod influence;
mod kernel;
mod linear;
mod logarithm;
mod metrics;
mod model;
mod neighbours;
mod penalised;
mod regressor;
mod scaling;
mod shape;
mod suggestion;
mod svr;
mod tempered;
#[cfg(test)]
mod tests;
mod transfer;
mod tree;
mod trend;
mod validation;

pub use auto::Auto;
pub use boosting::{BinnedBoosting, GradientBoosting};
pub use caution::Caution;
pub use elastic_net::ElasticNet;
pub use explain::{BlackBox, Shap, permutation_importance};
pub use extent::Extent;
pub use extra_trees::ExtraTrees;
pub use first_version::FirstVersion;
pub use forest::{RandomForest, SharedWork};
pub use gaussian::GaussianProcess;
pub use influence::InfluenceModel;
pub use kernel::{Gamma, Kernel, KernelForm, KernelRidge};
pub use linear::{Lasso, Ridge};
pub use logarithm::OnLogarithm;
pub use metrics::Metric;
pub use model::{Interval, Learner, Model, Plausible, Training};
pub use neighbours::NearestNeighbours;
pub use regressor::Regressor;
pub use shape::{MaxFeatures, RowCount, Shape};
pub use suggestion::suggest;
pub use svr::SupportVectors;
pub use tempered::Tempered;
pub use transfer::{Context, Related, Transfer};
pub use tree::Ensemble;
pub use validation::{cross_validate, validate_on};

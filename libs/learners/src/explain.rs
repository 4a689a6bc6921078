//! Why a model predicts what it does. Columns are explained in groups, so that the columns of a
//! one-hot encoded option count as one.

mod permutation;
mod sampled;
mod shap;

pub use permutation::permutation_importance;
pub use sampled::BlackBox;
pub use shap::Shap;

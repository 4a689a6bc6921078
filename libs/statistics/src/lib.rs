//! Summaries, statistical tests and rankings.
//!
//! Every function takes finite values of at most [`LARGEST_VALUE`]. What the values cannot
//! answer is `None` or [`Undefined`], never NaN.

mod bootstrap;
mod correction;
mod distributions;
mod effect;
mod hypothesis;
mod kendall;
mod paired;
mod ranks;
mod scott_knott;
mod summary;

pub use bootstrap::{Bootstrap, Centre};
pub use correction::Correction;
pub use distributions::{t_critical, t_tails};
pub use effect::{Dominance, cohens_d};
pub use hypothesis::{
    Alternative, Test, friedman, kruskal_wallis, levene, mann_whitney, spearman, wilcoxon,
};
pub use kendall::kendall_tau;
pub use paired::Paired;
pub use ranks::{fractional_ranks, rank_sum_scores, restore_ties};
pub use scott_knott::{Split, scott_knott};
pub use summary::{Observations, deviation, mean, sum};

/// Up to this magnitude, sums of cubes do not overflow.
pub const LARGEST_VALUE: f64 = 1e90;

/// Why a statistic has no value for these observations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Undefined(&'static str);

/// Differences below this share of the values' magnitude are rounding error.
const ROUNDING: f64 = 1e-12;

//! Two-sided hypothesis tests.
//!
//! Observations that are all equal are no evidence of a difference: the p-value is 1.

mod friedman;
mod kruskal_wallis;
mod levene;
mod mann_whitney;
mod spearman;
mod wilcoxon;

pub use friedman::friedman;
pub use kruskal_wallis::kruskal_wallis;
pub use levene::levene;
pub use mann_whitney::mann_whitney;
pub use spearman::spearman;
pub use wilcoxon::wilcoxon;

use crate::Undefined;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    pub statistic: f64,
    pub p: f64,
}

const NO_DIFFERENCE: Test = Test { statistic: 0.0, p: 1.0 };

fn needs_two_groups(groups: usize) -> Result<(), Undefined> {
    if groups < 2 { Err(Undefined("the test needs at least two groups")) } else { Ok(()) }
}

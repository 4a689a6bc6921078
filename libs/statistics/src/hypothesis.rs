//! Hypothesis tests. They are two-sided unless they are called on an [`Alternative`].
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

/// What a test looks for: that the first set, a difference or a correlation is less or greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alternative {
    TwoSided,
    Less,
    Greater,
}

impl Alternative {
    /// From the chances of a statistic at most and at least as large as the one observed.
    fn p(self, at_most: impl FnOnce() -> f64, at_least: impl FnOnce() -> f64) -> f64 {
        let p = match self {
            Self::TwoSided => 2.0 * at_most().min(at_least()),
            Self::Less => at_most(),
            Self::Greater => at_least(),
        };
        p.min(1.0)
    }

    /// For a statistic whose distribution is symmetric about half of `total`.
    fn symmetric_p(self, statistic: f64, total: f64, at_most: impl Fn(f64) -> f64) -> f64 {
        let mirrored = total - statistic;
        match self {
            Self::TwoSided => (2.0 * at_most(statistic.min(mirrored))).min(1.0),
            _ => self.p(|| at_most(statistic), || at_most(mirrored)),
        }
    }
}

const NO_DIFFERENCE: Test = Test { statistic: 0.0, p: 1.0 };

fn needs_two_groups(groups: usize) -> Result<(), Undefined> {
    if groups < 2 { Err(Undefined("the test needs at least two groups")) } else { Ok(()) }
}

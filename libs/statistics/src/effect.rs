//! Effect sizes for two sets of observations.

use crate::Observations;
use crate::summary::squares;

/// How often a value of one set exceeds a value of another.
#[derive(Clone, Copy, Debug)]
pub struct Dominance {
    /// Pairs in which the first set is greater, a tie counting half: Mann and Whitney's U.
    pub(crate) wins: f64,
    pub(crate) pairs: f64,
}

impl Dominance {
    pub fn new(first: &Observations, second: &Observations) -> Self {
        let others = second.values();
        let half_wins: usize = (first.values().iter())
            .map(|value| {
                others.partition_point(|other| other < value)
                    + others.partition_point(|other| other <= value)
            })
            .sum();
        Self { wins: half_wins as f64 / 2.0, pairs: first.count() as f64 * others.len() as f64 }
    }

    /// Vargha and Delaney's A12, from 0 to 1; 0.5 is no effect.
    pub fn a12(self) -> f64 {
        self.wins / self.pairs
    }

    /// Cliff's delta, from −1 to 1; 0 is no effect.
    pub fn cliffs_delta(self) -> f64 {
        (2.0 * self.wins - self.pairs) / self.pairs
    }

    /// The customary word for the size of Cliff's delta.
    pub fn magnitude(self) -> &'static str {
        match self.cliffs_delta().abs() {
            ..0.147 => "negligible",
            0.147..0.33 => "small",
            0.33..0.474 => "medium",
            _ => "large",
        }
    }
}

/// The difference of the means in pooled standard deviations; `None` if neither set varies.
pub fn cohens_d(first: &Observations, second: &Observations) -> Option<f64> {
    let pooled = squares(first.values()) + squares(second.values());
    let freedom = (first.count() + second.count() - 2) as f64;
    (pooled > 0.0).then(|| (first.mean() - second.mean()) / (pooled / freedom).sqrt())
}

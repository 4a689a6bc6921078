//! Syflow (Xu, Walter, Kalofolias and Vreeken, ICML 2024): rules learnt by gradient ascent on the
//! divergence between two normalising flows, that of the subgroup and that of the whole table.
//!
//! Training is chaotic, so its arithmetic is arranged to give the same bits on every processor.

mod adam;
mod column;
mod crisp;
mod flow;
mod grid;
mod layout;
mod membership;
mod soft_rule;
mod spline;
#[cfg(test)]
mod tests;
mod training;
mod vector;

use fearless_simd::{Level, Simd, dispatch};
use knobwise_numeric::Features;
use knobwise_progress::Progress;
use knobwise_wording::message;

use crate::{Discoverer, Discovery, Rule};
use column::Column;
use grid::Grid;
use training::{Trained, Training};

#[derive(Clone, Debug, PartialEq)]
pub struct Syflow {
    /// How many rules are trained. Repeats and trivial rules are dropped.
    pub subgroups: usize,
    /// From 0 to 1; higher values favour larger subgroups.
    pub gamma: f64,
    /// The reward for differing from the earlier subgroups.
    pub lambda: f64,
    /// Updates per subgroup, half of them of the flows and half of the rule.
    pub epochs: usize,
    /// The most values of the target at which the flows are evaluated.
    pub grid: usize,
    pub seed: u64,
}

impl Default for Syflow {
    fn default() -> Self {
        Self { subgroups: 5, gamma: 0.3, lambda: 5.0, epochs: 2500, grid: 256, seed: 0 }
    }
}

impl Syflow {
    fn train<S: Simd>(&self, simd: S, features: &Features, target: &[f64]) -> Vec<Trained> {
        let (columns, grid) = (Column::all(features), Grid::new(target, self.grid));
        let progress = Progress::start("training rules", self.subgroups as u64);
        let mut training = Training::new(simd, self, &columns, &grid);
        (0..self.subgroups).map(|_| training.next_rule()).inspect(|_| progress.advance()).collect()
    }
}

impl Discoverer for Syflow {
    fn find(&self, features: &Features, target: &[f64]) -> Discovery {
        let trained = dispatch!(Level::new(), simd => self.train(simd, features, target));
        let (mut discovery, mut selections) = (Discovery::default(), Vec::new());
        let (mut empty, mut whole, mut repeated) = (0, 0, 0);
        for Trained { members, features: used } in trained {
            let Some(intervals) = crisp::fit(features, &used, &members) else {
                empty += 1;
                continue;
            };
            let (rule, rows) = Rule::simplest(features, &intervals);
            if rows.is_full() {
                whole += 1;
            } else if selections.contains(&rows) {
                repeated += 1;
            } else {
                selections.push(rows);
                discovery.rules.push(rule);
            }
        }
        let reasons = [
            (empty, "select no row"),
            (whole, "select every row"),
            (repeated, "repeat an earlier one"),
        ];
        for (_, reason) in reasons.iter().filter(|(count, _)| *count > 0) {
            discovery.notes.push(message!("dropped rules that {reason}"));
        }
        discovery
    }
}

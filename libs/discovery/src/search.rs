//! Beam and exhaustive search over intervals of the features. Deterministic.
//!
//! Subgroups are found one after the other. Each is scored on what the earlier ones leave
//! unexplained, which keeps the list from filling with variants of its first entry.

mod index;
mod kl;
mod quality;
mod round;
mod shift;
mod tally;

use knobwise_numeric::Features;

use crate::target::{ascending, midranks, standardize};
use crate::{Discoverer, Discovery, Rule};
use index::Index;
use kl::Kl;
use quality::Scorer;
use round::Round;
use shift::Shift;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Both,
    Higher,
    Lower,
}

/// What makes a subgroup exceptional.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// A distribution unlike the table's, in any way.
    Kl,
    /// A mean unlike the table's.
    MeanShift(Direction),
    /// Ranks unlike those of the other rows.
    MannWhitney(Direction),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub subgroups: usize,
    pub quality: Quality,
    /// From 0 to 1; higher values favour larger subgroups.
    pub gamma: f64,
    /// The most conditions of a rule; at least 1.
    pub depth: usize,
    /// The rules that the beam keeps of each length, or `None` for an exhaustive search.
    pub width: Option<usize>,
    /// The least share of the rows in a subgroup, rounded down.
    pub min_support: f64,
    /// The highest Jaccard index of two subgroups.
    pub max_overlap: f64,
    /// Whether rows are scored against the earlier subgroups that cover them.
    pub novelty: bool,
    /// The most places at which a feature is cut.
    pub cuts: usize,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            subgroups: 5,
            quality: Quality::Kl,
            gamma: 0.3,
            depth: 4,
            width: Some(32),
            min_support: 0.05,
            max_overlap: 0.5,
            novelty: true,
            cuts: 31,
        }
    }
}

impl Search {
    fn scorer(&self, target: &[f64], order: &[u32], conditions: usize) -> Box<dyn Scorer> {
        let in_order = |values: Vec<f64>| -> Vec<f64> {
            order.iter().map(|&row| values[row as usize]).collect()
        };
        let ranks = in_order(midranks(target, order));
        match self.quality {
            Quality::Kl => Box::new(Kl::new(&ranks, conditions, self.gamma)),
            Quality::MeanShift(direction) => Box::new(Shift::of_mean(
                &in_order(standardize(target)),
                &ranks,
                direction,
                self.gamma,
            )),
            Quality::MannWhitney(direction) => Box::new(Shift::of_ranks(&ranks, direction)),
        }
    }
}

impl Discoverer for Search {
    fn find(&self, features: &Features, target: &[f64]) -> Discovery {
        let order = ascending(target);
        let index = Index::new(features, &order, self.cuts);
        let mut scorer = self.scorer(target, &order, index.conditions());
        let least = ((self.min_support * target.len() as f64) as u32).max(1);
        let (mut discovery, mut earlier) = (Discovery::default(), Vec::new());
        while earlier.len() < self.subgroups {
            let round = Round {
                settings: self,
                index: &index,
                scorer: &*scorer,
                least,
                earlier: &earlier,
                best: None,
            };
            let Some(best) = round.run() else {
                let outcome = if earlier.is_empty() {
                    "no subgroups: no"
                } else {
                    "fewer subgroups than asked for: no further"
                };
                let reason = match self.quality {
                    Quality::Kl => "differs from the table by more than chance",
                    _ => "shifts the target",
                };
                discovery.notes.push(format!(
                    "{outcome} rule within `min_support` and `max_overlap` {reason}"
                ));
                break;
            };
            let intervals: Vec<_> = best.conditions.iter().map(|&it| index.interval(it)).collect();
            discovery.rules.push(Rule::simplest(features, &intervals).0);
            if self.novelty && earlier.len() + 1 < self.subgroups {
                scorer.learn(&best.rows);
            }
            earlier.push(best);
        }
        discovery
    }
}

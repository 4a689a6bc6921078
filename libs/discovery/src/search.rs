//! Beam and exhaustive search over intervals of the features. Deterministic.
//!
//! Subgroups are found one after the other. Each is scored on what the earlier ones leave
//! unexplained, which keeps the list from filling with variants of its first entry.

mod index;
mod kl;
mod quality;
mod round;
mod shift;
mod shuffles;
mod tally;

use fixedbitset::FixedBitSet;
use knobwise_numeric::Features;
use knobwise_progress::Progress;
use knobwise_wording::{Message, message};

use crate::target::{ascending, midranks, standardize};
use crate::{Discoverer, Discovery, Rule, beyond_chance};
use index::Index;
pub(crate) use index::spans;
use kl::Kl;
use quality::Scorer;
use round::Round;
use shift::Shift;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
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
    /// How many times `Kl` charges the cost of naming a rule.
    pub naming_weight: f64,
    /// How often pure noise may give a subgroup, from 1 up. With `None`, no rule is tested.
    pub chance_percent: Option<usize>,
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
            naming_weight: 1.0,
            chance_percent: Some(3),
        }
    }
}

impl Search {
    fn shortfall(&self, found: usize) -> Message {
        let outcome = match found {
            0 => "no subgroups: no",
            _ => "fewer subgroups than asked for: no further",
        };
        let reason = match self.quality {
            Quality::Kl => "differs from the table",
            _ => "shifts the target",
        };
        message!(
            "{outcome} rule within `min_support` and `max_overlap` {reason} by more than chance"
        )
    }

    fn scorer(&self, target: &[f64], order: &[u32], conditions: usize) -> Box<dyn Scorer> {
        let in_order = |values: Vec<f64>| -> Vec<f64> {
            order.iter().map(|&row| values[row as usize]).collect()
        };
        let ranks = in_order(midranks(target, order));
        match self.quality {
            Quality::Kl => Box::new(Kl::new(&ranks, conditions, self.gamma, self.naming_weight)),
            Quality::MeanShift(direction) => Box::new(Shift::of_mean(
                &in_order(standardize(target)),
                &ranks,
                conditions,
                direction,
                self.gamma,
            )),
            Quality::MannWhitney(direction) => {
                Box::new(Shift::of_ranks(&ranks, conditions, direction))
            }
        }
    }
}

impl Discoverer for Search {
    fn find(&self, features: &Features, target: &[f64]) -> Discovery {
        let order = ascending(target);
        let index = Index::new(features, &order, self.cuts);
        let mut scorer = self.scorer(target, &order, index.conditions());
        let least = ((self.min_support * target.len() as f64) as u32).max(1);
        let (mut rules, mut earlier) = (Vec::new(), Vec::new());
        let mut covered = FixedBitSet::with_capacity(target.len());
        let progress = Progress::start("finding subgroups", self.subgroups as u64);
        while earlier.len() < self.subgroups {
            let round = Round {
                settings: self,
                index: &index,
                scorer: &*scorer,
                least,
                earlier: &earlier,
                floor: 0.0,
                best: None,
            };
            let Some(best) = round.run() else { break };
            let intervals: Vec<_> = best.conditions.iter().map(|&it| index.interval(it)).collect();
            let (rule, rows) = Rule::simplest(features, &intervals);
            // After a fluke, what is known is wrong, and shuffles would give noise a second chance.
            let is_sound = rules.len() == earlier.len();
            let exceeds_chance = |percent| {
                is_sound && scorer.is_clear(&best)
                    || stands_out_beside(&covered, &rule, features, target)
                    || is_sound && round.beats_shuffles(percent, best.score, features, &order)
            };
            if self.chance_percent.is_none_or(exceeds_chance) {
                rules.push(rule);
                covered.union_with(&rows);
            } else if self.quality == Quality::Kl {
                // A shift of a few outliers can outscore a real subgroup, but a gain cannot.
                break;
            }
            if self.novelty && earlier.len() + 1 < self.subgroups {
                scorer.learn(&best.rows);
            }
            earlier.push(best);
            progress.advance();
        }
        let notes = (rules.len() < self.subgroups).then(|| self.shortfall(rules.len()));
        Discovery { rules, notes: notes.into_iter().collect() }
    }
}

/// Whether the rule is beyond chance among the rows that no subgroup has `covered`.
fn stands_out_beside(
    covered: &FixedBitSet,
    rule: &Rule,
    features: &Features,
    target: &[f64],
) -> bool {
    let rest: Vec<u32> = covered.zeroes().map(|row| row as u32).collect();
    let target: Vec<f64> = covered.zeroes().map(|row| target[row]).collect();
    beyond_chance(std::slice::from_ref(rule), &features.take(&rest), &target)[0]
}

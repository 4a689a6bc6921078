//! Subgroup discovery and the comparison of subgroups.
//!
//! A subgroup is a [`Rule`] whose rows have an exceptional target. A [`Discoverer`] finds rules,
//! a [`Histogram`] says how exceptional they are, and [`pair_up`] compares two lists of them.

mod chance;
mod consensus;
mod divergence;
mod evidence;
mod matching;
mod plausible;
mod rule;
mod search;
mod sets;
mod stability;
mod syflow;
mod target;
mod ties;

use knobwise_numeric::{Feature, Features};
use knobwise_wording::{Message, message};

pub use chance::beyond_chance;
pub use consensus::{Consensus, TABLES, thoroughness};
pub use divergence::{Divergence, Histogram};
pub use evidence::influential;
pub use matching::{Agreement, Assignment, Pair, pair_up};
pub use plausible::{Belief, Estimate};
pub use rule::{Condition, Rule};
pub use search::{Direction, Quality, Search};
pub use sets::{Category, WithSets};
pub use stability::stability;
pub use syflow::Syflow;

/// Distinct rules, each of which selects some rows but not all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Discovery {
    pub rules: Vec<Rule>,
    /// Why there are fewer rules than were asked for.
    pub notes: Vec<Message>,
}

/// A method of discovery, with its settings.
pub trait Discoverer: Sync {
    /// Called by [`discover`] only when the target and some feature vary.
    fn find(&self, features: &Features, target: &[f64]) -> Discovery;
}

/// Finds subgroups in a table whose `target` is finite.
pub fn discover(method: &dyn Discoverer, features: &Features, target: &[f64]) -> Discovery {
    assert_eq!(features.rows(), target.len(), "one target per row");
    let obstacle = if target.len() < 2 {
        "the table has fewer than two rows"
    } else if target.iter().all(|&value| value == target[0]) {
        "the target is the same in every row"
    } else if features.columns().iter().all(Feature::is_constant) {
        "no option varies between the rows"
    } else {
        return method.find(features, target);
    };
    Discovery { rules: Vec::new(), notes: vec![message!("no subgroups: {obstacle}")] }
}

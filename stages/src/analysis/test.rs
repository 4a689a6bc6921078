//! `test`: hypothesis tests, effect sizes and bootstrap intervals.

mod bootstrap;
mod groups;
mod pairing;
mod pairs;
mod spearman;
mod verdicts;

use knobwise_engine::{Declaration, Param, Registry};

use self::groups::Groups;
use self::pairs::Pairs;
use crate::analysis::results::{Comparison, STATISTICS, VERSION, tracing};

pub fn register(registry: &mut Registry) {
    registry
        .add(Pairs::MannWhitney)
        .add(Pairs::Wilcoxon)
        .add(Pairs::VarghaDelaney)
        .add(Pairs::CliffsDelta)
        .add(Groups::KruskalWallis)
        .add(Groups::Friedman)
        .add(Groups::Levene)
        .add(spearman::Spearman)
        .add(bootstrap::Intervals);
}

fn declare(compare: Param) -> Declaration {
    tracing(Declaration::new("test", "Tests whether treatments differ, and by how much."))
        .version(VERSION)
        .output(&STATISTICS)
        .params(Comparison::params(compare))
        .more_columns("the `within` columns, and those of `compare` where a row is one treatment")
}

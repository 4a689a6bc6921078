//! `test`: hypothesis tests, effect sizes and bootstrap intervals.

mod bootstrap;
mod groups;
mod pairing;
mod pairs;
mod sides;
mod spearman;
mod verdicts;

use knobwise_engine::section::Section;
use knobwise_engine::{Declaration, Registry};

use crate::analysis::results::{Findings, STATISTICS, VERSION, tracing};

static SECTION: Section = Section::new(20, Findings::tables).titled("Statistical test");

pub fn register(registry: &mut Registry) {
    registry
        .add(pairs::MannWhitney)
        .add(pairs::Wilcoxon)
        .add(pairs::VARGHA_DELANEY)
        .add(pairs::CLIFFS_DELTA)
        .add(groups::KruskalWallis)
        .add(groups::Friedman)
        .add(groups::Levene)
        .add(spearman::Spearman)
        .add(bootstrap::Intervals);
}

fn declare() -> Declaration {
    tracing(Declaration::new("test", "Tests whether treatments differ, and by how much."))
        .told(crate::statements::TEST)
        .version(VERSION)
        .output(&STATISTICS)
        .reported(&SECTION)
        .more_columns("the `within` columns, and those of `compare` where a row is one treatment")
}

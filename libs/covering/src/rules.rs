//! Which rows are valid: the solutions of clauses, or the rows of a table.

mod clauses;
mod formula;
mod repair;
mod table;

pub use formula::{Formula, Solve};
use knobwise_numeric::Random;
pub use table::Table;

use crate::{Literal, Refusal};

/// What a test on one of the caller's options comes to.
#[derive(Clone, Copy)]
pub enum Meaning {
    Constant(bool),
    Like(Literal),
}

/// What a repair may do to a row.
#[derive(Clone, Copy)]
pub struct Leeway<'a> {
    /// For each variable, the level that it has and must keep, if any. May be empty.
    pub pins: &'a [u32],
    /// For each variable, what changing it costs. May be empty.
    pub costs: &'a [u64],
    /// All changes together must cost less.
    pub ceiling: u64,
}

impl<'a> Leeway<'a> {
    pub const ANY: Self = Self { pins: &[], costs: &[], ceiling: u64::MAX };

    pub fn keeping(pins: &'a [u32]) -> Self {
        Self { pins, ..Self::ANY }
    }

    fn is_pinned(&self, variable: usize) -> bool {
        self.pins.get(variable).is_some_and(|&level| level != crate::NO_LEVEL)
    }

    fn cost(&self, variable: usize) -> u64 {
        self.costs.get(variable).copied().unwrap_or(0)
    }
}

/// Rows are over variables of the rules' own, which need not be the caller's options.
pub trait Rules {
    /// How many levels each variable has.
    fn levels(&self) -> &[u32];

    fn meaning(&self, test: Literal) -> Meaning;

    /// A row over the caller's options.
    fn options_of(&self, row: &[u32]) -> Vec<u32>;

    /// All valid rows, if they are listed.
    fn listing(&self) -> Option<&[&[u32]]>;

    /// A valid row with the levels `wanted`, unless there is none.
    fn witness(
        &mut self,
        wanted: &[Literal],
        random: &mut Random,
    ) -> Result<Option<&[u32]>, Refusal>;

    /// Cheap changes after which the valid `row` has the levels `wanted` and is valid again.
    /// It gives up early, so it may miss some. The row is left as it was.
    fn repair(
        &mut self,
        row: &mut [u32],
        wanted: &[Literal],
        leeway: Leeway<'_>,
        random: &mut Random,
    ) -> Option<&[Literal]>;

    /// Pins a level that some valid row has together with `pins`, and what plainly follows from
    /// it. Appends the variables that it pins to `pinned`.
    fn pin(&mut self, pins: &mut [u32], level: Literal, pinned: &mut Vec<u32>);

    /// The work done so far.
    fn steps(&self) -> u64;
}

pub fn apply(changes: &[Literal], row: &mut [u32]) {
    changes.iter().for_each(|change| row[change.variable()] = change.level());
}

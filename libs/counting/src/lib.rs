//! Compiles clauses to decision-DNNF, to count and number their solutions.
//!
//! ```
//! use knobwise_counting::{Clauses, Limits};
//!
//! let mut clauses = Clauses::default();
//! clauses.add([1, 2]);
//! clauses.add([-1, 3]);
//! let limits = Limits { steps: 1_000, bytes: 1 << 20 };
//! let dnnf = clauses.compile(&[true; 3], limits).unwrap().unwrap();
//! assert_eq!(dnnf.count(), 4u32.into());
//! ```

mod cheapest;
mod components;
mod count;
mod dnnf;
mod lists;
mod literal;
mod numbering;
mod order;
mod propagate;
mod search;
mod simplify;

pub use cheapest::{Cheapest, WithEach};
pub use count::Chances;
pub use dnnf::Dnnf;
pub use literal::Lit;
pub use numbering::{Condition, Numbering, Selection};

use lists::Lists;
use search::Search;
use simplify::Formula;

/// Work is counted and never timed, so whether it is refused does not depend on the machine.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// A step reads a variable, a literal or a word of a number.
    pub steps: u64,
    pub bytes: usize,
}

/// The limit that was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooHard {
    Steps,
    Memory,
}

impl Limits {
    fn check(self, steps: u64, bytes: usize) -> Result<(), TooHard> {
        match (steps > self.steps, bytes > self.bytes) {
            (true, _) => Err(TooHard::Steps),
            (_, true) => Err(TooHard::Memory),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clauses(Lists<Lit>);

impl Clauses {
    /// Variables count from 1, and a negative number is a negated variable.
    pub fn add(&mut self, clause: impl IntoIterator<Item = i32>) {
        self.0.push_all(clause.into_iter().map(Lit::from_dimacs));
    }

    /// In the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = &[Lit]> {
        self.0.iter()
    }

    /// The values of the counted variables that some solution has. None if there is no solution.
    /// `is_counted` has an entry for every variable.
    pub fn compile(self, is_counted: &[bool], limits: Limits) -> Result<Option<Dnnf>, TooHard> {
        match Formula::simplified(self.0, is_counted) {
            Ok(formula) => Search::new(&formula, is_counted).run(limits),
            Err(simplify::Contradiction) => Ok(None),
        }
    }
}

//! Counts the combinations that rows hold. Equal and forced values all count.

use crate::grid::Grid;
use crate::limits::check_cells;
use crate::scan::count_held;
use crate::{Literal, NO_LEVEL, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    /// How many values a combination has.
    pub t: usize,
    pub covered: u64,
    /// The satisfiable ones.
    pub combinations: u64,
}

impl Tally {
    /// `complete` holds every satisfiable combination.
    pub(crate) fn new(
        values: &[Literal],
        t: usize,
        rows: &[Vec<u32>],
        complete: &[Vec<u32>],
    ) -> Result<Self, Refusal> {
        check_cells(rows.len() + complete.len(), values.len())?;
        let [mut covered, combinations] =
            [rows, complete].map(|rows| count_held(&Grid::of(values, rows), t));
        // Such a row may owe its validity to a level that ours lack.
        if rows.iter().flatten().any(|&level| level == NO_LEVEL) {
            let in_either = count_held(&Grid::of(values, rows.iter().chain(complete)), t);
            covered -= in_either - combinations;
        }
        Ok(Self { t, covered, combinations })
    }
}

//! Covering arrays, in which every satisfiable combination of `t` values stands in some row, and
//! how much of that other rows cover.

mod given;
mod problem;

use knobwise_covering::Tally;
use knobwise_wording::{Message, message};
use num_traits::ToPrimitive;

use super::size::too_few;
use super::{Sample, Sampler, Size};
use crate::configurations::DistinctRows;
use crate::error::{Result, refuse};
use crate::projection::Effort;
use crate::{Configurations, Space};
use given::Given;
use problem::Problem;

/// Which combinations count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Of any values of options, "off" included.
    All,
    /// Of selected options only. Each value of a numeric column counts as one.
    Selected,
}

#[derive(Clone, Copy)]
pub struct Covering<'a> {
    pub t: usize,
    pub coverage: Coverage,
    /// Rows that exist already, each set with its own space. Options and values are matched by name.
    pub given: &'a [(&'a Space, &'a Configurations)],
    /// If set, so many new rows cover as much as they can.
    pub size: Option<Size>,
    /// Multiplies the steps of the search. With 0 there is none.
    pub effort: f64,
    pub seed: u64,
}

impl Covering<'_> {
    pub fn new(t: usize, coverage: Coverage) -> Self {
        Self { t, coverage, given: &[], size: None, effort: 1.0, seed: 0 }
    }
}

impl Sampler<'_> {
    /// The rows to add to the given ones.
    pub fn covering(&self, covering: Covering<'_>) -> Result<Sample> {
        if self.positions().is_empty() {
            return self.all();
        }
        let size = covering.size.map(|size| self.rows_asked(size)).transpose()?;
        let Given { rows: given, mut notes } = self.given(covering.given)?;
        let array = Problem::new(self, &given, covering)?.cover(size)?;

        let mut rows = self.no_rows();
        given.iter().for_each(|row| _ = rows.insert(row));
        let old = rows.len();
        array.rows.iter().for_each(|row| _ = rows.insert(row));
        if let Some(size) = size {
            rows.fill_from(&array.spare, old + size);
            self.fill_up(&mut rows, old, size, covering.seed)?;
        }
        let rows = rows.rows.take(&Vec::from_iter(old as u32..rows.len() as u32));

        notes.extend(self.lowered_note(covering.t, array.t));
        notes.extend(array.tally.filter(|tally| tally.covered < tally.combinations).map(gap_note));
        notes.extend(rows.is_empty().then(|| {
            message!("the given rows cover every combination already, so the sample is empty")
        }));
        Ok(Sample { rows, notes })
    }

    /// How many of the combinations that [`Self::covering`] covers stand in the `given` rows.
    pub fn coverage(
        &self,
        t: usize,
        coverage: Coverage,
        given: &[(&Space, &Configurations)],
    ) -> Result<(Tally, Vec<Message>)> {
        if self.positions().is_empty() {
            refuse!("the sample sets no option, so it has nothing to cover");
        }
        let Given { rows, mut notes } = self.given(given)?;
        let tally = Problem::new(self, &rows, Covering::new(t, coverage))?.tally()?;
        notes.extend(self.lowered_note(t, tally.t));
        let has_range = self.positions().any(|at| self.projection.option(at).range().is_some());
        notes.extend((has_range && self.space().rows.is_none()).then(|| {
            message!("of a range, only the values that `covering` takes count, such as both ends and the middle")
        }));
        Ok((tally, notes))
    }

    /// Adds to the `old` rows until `size` are new. Random ones fall short only in a small space.
    fn fill_up(&self, rows: &mut DistinctRows, old: usize, size: usize, seed: u64) -> Result<()> {
        if rows.len() == old + size {
            return Ok(());
        }
        let count =
            self.projection.count_within(Effort::Quick).ok().and_then(|count| count.to_usize());
        let drawn = count.unwrap_or(usize::MAX).min(old + size);
        rows.fill_from(&self.randomized_solver(Size::rows(drawn), seed)?.rows, old + size);
        match rows.len() - old {
            left if left == size => Ok(()),
            left if old == 0 => Err(too_few(Size::rows(size), left)),
            left => refuse!(
                "size" => "`size: {size}` is more than the {left} valid configurations besides the given rows";
                "ask for fewer"
            ),
        }
    }
}

fn gap_note(Tally { t, covered, combinations }: Tally) -> Message {
    message!(
        "{covered} of the {combinations} satisfiable combinations of {t} values are covered";
        "raise `size` or leave it out to cover all"
    )
}

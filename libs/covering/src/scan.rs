//! Goes through all combinations of up to `t` values without storing any.
//!
//! The last value of a combination is never enumerated: a whole set of them is struck out by the
//! rows that hold the others. So a scan costs about as much as there are combinations of `t - 1`.

use knobwise_progress::Progress;

use crate::bits::{self, Matrix};
use crate::grid::Grid;

/// What to do after a combination.
#[derive(Clone, Copy, PartialEq)]
pub enum Next {
    Continue,
    /// No row can hold it, so none can hold more.
    SkipLarger,
    Stop,
}

/// One level of a scan: the rows that hold the values chosen so far, and the values that may follow.
#[derive(Clone)]
struct Level {
    rows: Vec<u64>,
    following: Vec<u64>,
    found: Vec<u64>,
}

impl Level {
    fn stack(t: usize, rows: Vec<u64>, following: Vec<u64>) -> Vec<Self> {
        vec![Self { rows, found: following.clone(), following }; t]
    }

    /// Chooses `value`, after which only those among `partners` may follow.
    fn lead_to(&self, next: &mut Self, grid: &Grid, value: u32, partners: &[u64]) -> u64 {
        bits::intersect(&mut next.rows, &self.rows, grid.column(value));
        bits::intersect(&mut next.following, &self.following, partners);
        bits::keep_above(&mut next.following, value);
        16 + (self.rows.len() + self.following.len()) as u64 / 2
    }
}

/// Shows `visit` each ascending combination of at most `t` of the first `values`, all of them
/// `partners`, that fewer than `TIMES` rows hold. Returns the steps taken.
pub fn rare<const TIMES: usize>(
    grid: &Grid,
    partners: &Matrix,
    t: usize,
    values: usize,
    visit: &mut dyn FnMut(&[u32]) -> Next,
) -> u64 {
    let mut levels = Level::stack(t, grid.all_rows(), bits::below(values, partners.words));
    let mut scan = Rare::<TIMES> { grid, partners, visit, chosen: Vec::new(), steps: 0 };
    scan.extend(&mut levels);
    scan.steps
}

struct Rare<'a, const TIMES: usize> {
    grid: &'a Grid,
    partners: &'a Matrix,
    visit: &'a mut dyn FnMut(&[u32]) -> Next,
    chosen: Vec<u32>,
    steps: u64,
}

impl<const TIMES: usize> Rare<'_, TIMES> {
    fn extend(&mut self, levels: &mut [Level]) -> Option<()> {
        let (level, deeper) = levels.split_first_mut()?;
        level.found.copy_from_slice(&level.following);
        self.steps += self.grid.strike::<TIMES>(&level.rows, &mut level.found);
        for value in bits::members(level.found.iter().copied()) {
            self.chosen.push(value);
            self.steps += 32;
            match (self.visit)(&self.chosen) {
                Next::Continue => {}
                Next::SkipLarger => bits::put(&mut level.following, value, false),
                Next::Stop => return None,
            }
            self.chosen.pop();
        }
        if deeper.is_empty() {
            return Some(());
        }
        for value in bits::members(level.following.iter().copied()) {
            self.steps += level.lead_to(&mut deeper[0], self.grid, value, self.partners.set(value));
            self.chosen.push(value);
            self.extend(deeper)?;
            self.chosen.pop();
        }
        Some(())
    }
}

/// How many combinations of exactly `t` values stand in some row.
pub fn count_held(grid: &Grid, t: usize) -> u64 {
    fn count(grid: &Grid, levels: &mut [Level], progress: Option<&Progress>) -> u64 {
        let Some((level, deeper)) = levels.split_first_mut() else { return 1 };
        grid.keep_held(&level.rows, &mut level.following);
        if deeper.is_empty() {
            return bits::count(&level.following) as u64;
        }
        let with = |value: u32| {
            if let Some(progress) = progress {
                knobwise_cores::stop_if_cancelled();
                progress.set(value.into());
            }
            level.lead_to(&mut deeper[0], grid, value, &level.following);
            count(grid, deeper, None)
        };
        bits::members(level.following.iter().copied()).map(with).sum()
    }
    let progress = Progress::start("counting combinations", grid.values() as u64);
    count(grid, &mut Level::stack(t, grid.all_rows(), grid.all_values()), Some(&progress))
}

/// Counts what one value of a row adds to all other rows.
pub struct Contribution {
    levels: Vec<Level>,
    pub steps: u64,
}

impl Contribution {
    pub fn new(grid: &Grid, t: usize) -> Self {
        Self { levels: Level::stack(t - 1, grid.all_rows(), grid.all_values()), steps: 0 }
    }

    /// How many combinations of `t` values the row would be alone to hold with `value`, which it lacks.
    pub fn of(&mut self, grid: &Grid, row: u32, value: u32) -> u64 {
        let Some(first) = self.levels.first_mut() else { return u64::from(!grid.holds(&[value])) };
        first.rows.copy_from_slice(grid.column(value));
        first.following.copy_from_slice(grid.row(row));
        Self::count(grid, &mut self.levels, &mut self.steps)
    }

    fn count(grid: &Grid, levels: &mut [Level], steps: &mut u64) -> u64 {
        let Some((level, deeper)) = levels.split_first_mut() else { return 0 };
        if deeper.is_empty() {
            *steps += grid.strike::<1>(&level.rows, &mut level.following) + 16;
            return bits::count(&level.following) as u64;
        }
        let with = |value| {
            *steps += level.lead_to(&mut deeper[0], grid, value, &level.following);
            Self::count(grid, deeper, steps)
        };
        bits::members(level.following.iter().copied()).map(with).sum()
    }
}

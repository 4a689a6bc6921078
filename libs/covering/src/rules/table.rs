//! Rules that list the valid rows. To repair a row is to swap it for a similar one.

use std::cmp::Reverse;

use itertools::Itertools;
use knobwise_numeric::Random;

use super::{Leeway, Meaning, Rules};
use crate::limits::check_cells;
use crate::{Literal, NO_LEVEL, Refusal, bits};

pub struct Table<'a> {
    levels: Vec<u32>,
    rows: &'a [&'a [u32]],
    /// For each variable and level, the rows that have it. Empty if none has.
    columns: Vec<Vec<Vec<u64>>>,
    /// The rows still in question: the place and bits of each word that has some.
    left: Vec<(u32, u64)>,
    changes: Vec<Literal>,
    steps: u64,
}

impl<'a> Table<'a> {
    pub fn new(levels: Vec<u32>, rows: &'a [&'a [u32]]) -> Result<Self, Refusal> {
        let mut columns = levels.iter().map(|&own| vec![Vec::new(); own as usize]).collect_vec();
        let mut used = 0;
        for (index, row) in (0..).zip(rows) {
            for (columns, &level) in columns.iter_mut().zip(*row) {
                let column = &mut columns[level as usize];
                if column.is_empty() {
                    used += 1;
                    check_cells(rows.len(), used)?;
                    column.resize(rows.len().div_ceil(64), 0);
                }
                bits::put(column, index, true);
            }
        }
        Ok(Self { levels, rows, columns, left: Vec::new(), changes: Vec::new(), steps: 0 })
    }

    /// Starts from the rows that have all of `wanted`, and says whether there are any.
    fn start_with(&mut self, wanted: &[Literal]) -> bool {
        let words = self.rows.len().div_ceil(64);
        self.left.clear();
        self.left.extend((0..).zip(bits::below(self.rows.len(), words)));
        wanted.iter().all(|&level| self.narrow(level))
    }

    /// Keeps the rows that have `level`, unless none has.
    fn narrow(&mut self, level: Literal) -> bool {
        let column = &self.columns[level.variable()][level.level() as usize];
        self.steps += 8 + 2 * self.left.len() as u64;
        let meets = |&(at, word): &(u32, u64)| word & column[at as usize] != 0;
        if column.is_empty() || !self.left.iter().any(meets) {
            return false;
        }
        self.left.retain_mut(|(at, word)| {
            *word &= column[*at as usize];
            *word != 0
        });
        true
    }

    fn any_left(&self, random: &mut Random) -> &'a [u32] {
        let (at, word) = self.left[random.below(self.left.len())];
        let turn = random.below(64) as u32;
        self.rows[(64 * at + (word.rotate_right(turn).trailing_zeros() + turn) % 64) as usize]
    }
}

impl Rules for Table<'_> {
    fn levels(&self) -> &[u32] {
        &self.levels
    }

    fn meaning(&self, test: Literal) -> Meaning {
        match bits::count(&self.columns[test.variable()][test.level() as usize]) {
            0 => Meaning::Constant(test.is_negated()),
            rows if rows == self.rows.len() => Meaning::Constant(!test.is_negated()),
            _ => Meaning::Like(test.plain(self.levels[test.variable()])),
        }
    }

    fn options_of(&self, row: &[u32]) -> Vec<u32> {
        row.to_vec()
    }

    fn listing(&self) -> Option<&[&[u32]]> {
        Some(self.rows)
    }

    fn witness(
        &mut self,
        wanted: &[Literal],
        random: &mut Random,
    ) -> Result<Option<&[u32]>, Refusal> {
        Ok(self.start_with(wanted).then(|| self.any_left(random)))
    }

    fn repair(
        &mut self,
        row: &mut [u32],
        wanted: &[Literal],
        leeway: Leeway<'_>,
        random: &mut Random,
    ) -> Option<&[Literal]> {
        let own = |variable: usize| Literal::is(variable, row[variable]);
        let (pinned, mut free): (Vec<_>, Vec<_>) =
            (0..row.len()).partition(|&variable| leeway.is_pinned(variable));
        self.steps += 16 * row.len() as u64;
        if !self.start_with(wanted) || !pinned.into_iter().all(|at| self.narrow(own(at))) {
            return None;
        }
        random.shuffle(&mut free);
        free.sort_by_key(|&variable| Reverse(leeway.cost(variable)));
        let mut spent = 0;
        for variable in free {
            spent += if self.narrow(own(variable)) { 0 } else { leeway.cost(variable) };
            if spent >= leeway.ceiling {
                return None;
            }
        }
        let levels = self.any_left(random).iter().enumerate();
        self.changes.clear();
        self.changes.extend(
            levels.map(|(at, &level)| Literal::is(at, level)).filter(|level| !level.holds(row)),
        );
        Some(&self.changes)
    }

    fn pin(&mut self, pins: &mut [u32], level: Literal, pinned: &mut Vec<u32>) {
        if std::mem::replace(&mut pins[level.variable()], level.level()) == NO_LEVEL {
            pinned.push(level.variable() as u32);
        }
    }

    fn steps(&self) -> u64 {
        self.steps
    }
}

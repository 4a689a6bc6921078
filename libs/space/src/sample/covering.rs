//! Covering arrays: every satisfiable combination of `t` values stands in some row.
//!
//! Greedy: a row takes in uncovered combinations, in a shuffled order, as long as they fit.
//! Later passes take the combinations row by row from the last. The hard ones then come first, and
//! since those of one row fit together, no pass needs more rows than the one before.

use std::slice::ChunksExact;

use itertools::Itertools;
use knobwise_numeric::Random;

use super::option_wise::check_combinations;
use super::oracle::Oracle;
use super::stand_ins::FEW;
use super::{Sample, Sampler};
use crate::diagram::Narrowing;
use crate::error::Result;
use crate::option::Literal;
use crate::projection::check_rows;

const MAX_PASSES: usize = 8;
/// Further passes are made while all of them together go through at most this many combinations.
const REPEATED_COMBINATIONS: usize = 1_000_000;
const MAX_WITNESSES: usize = 8192;
const RANDOM_WITNESSES: usize = 1024;

/// Which combinations a covering array covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Of options selected and deselected.
    All,
    /// Of selected options only.
    Selected,
}

impl Sampler<'_> {
    /// Each value of a numeric column counts as one to cover.
    pub fn covering(&self, t: usize, coverage: Coverage, seed: u64) -> Result<Sample> {
        if self.has_ranges() {
            return self.with_values(FEW, |listed| listed.covering(t, coverage, seed));
        }
        let (mut literals, mut per_column) = (Vec::new(), Vec::new());
        for column in &self.columns {
            let live = self.projection.live_levels(column.position)?;
            let mut own: Vec<Literal> = match (column.switch(), coverage) {
                (Some(switch), Coverage::All) => vec![switch, !switch],
                (Some(switch), Coverage::Selected) => vec![switch],
                (None, _) => {
                    live.iter().map(|&level| Literal::is(column.position, level)).collect()
                }
            };
            own.retain(|literal| live.iter().any(|&level| literal.admits(level)));
            // With all values to cover, a constant column adds no combination of its own.
            if own.len() > usize::from(coverage == Coverage::All) {
                per_column.push(own.len());
                literals.extend(own.into_iter().map(|literal| (per_column.len(), literal)));
            }
        }
        let check = |rows: usize| {
            let cure = "lower `t`, or sample fewer `options`";
            check_rows(&rows.into(), self.positions().len(), "the covering array", cure)
        };
        check(per_column.iter().copied().max().unwrap_or(0))?;
        let (columns, literals): (Vec<usize>, Vec<Literal>) = literals.into_iter().unzip();
        let mut cover = Cover {
            oracle: self.search_oracle(seed)?,
            narrowing: self.searchable_diagram().map(Narrowing::new),
            witnesses: vec![Vec::new(); literals.len()],
            witness_count: 0,
            columns,
            literals,
            uncovered: Vec::new(),
        };
        if let Some(diagram) = self.searchable_diagram() {
            // They only spare searches, whose own rows are too much alike to witness much.
            let mut random = Random::new(0, "witnesses");
            for _ in 0..cover.literals.len().min(RANDOM_WITNESSES) {
                cover.witness(&diagram.random_walk(&mut random));
            }
        }
        let mut reached = t.clamp(1, per_column.len().max(1));
        loop {
            check_combinations(&per_column, reached)?;
            cover.collect(
                &mut Vec::new(),
                &(0..cover.literals.len() as u32).collect_vec(),
                reached,
            )?;
            if reached == 1 || !cover.uncovered.is_empty() {
                break;
            }
            reached -= 1;
        }

        let mut order = (0..(cover.uncovered.len() / reached) as u32).collect_vec();
        Random::new(seed, "covering").shuffle(&mut order);
        cover.uncovered = order
            .iter()
            .flat_map(|&at| &cover.uncovered[at as usize * reached..][..reached])
            .copied()
            .collect();
        let passes = (REPEATED_COMBINATIONS / order.len().max(1)).clamp(1, MAX_PASSES);
        let mut rows = self.no_rows();
        for pass in 0..passes {
            let previous = std::mem::replace(&mut rows, self.no_rows());
            let mut by_row = Vec::new();
            while by_row.is_empty() || !cover.uncovered.is_empty() {
                let (row, covered) = cover.next_row(reached)?;
                rows.insert(&row);
                check(rows.len())?;
                by_row.push(covered);
            }
            if pass > 0 && rows.len() == previous.len() {
                break;
            }
            cover.uncovered = by_row.into_iter().rev().flatten().collect();
        }
        Ok(Sample::from(rows).noting(self.lowered_note(t, reached)))
    }
}

struct Cover<'a> {
    oracle: Oracle<'a>,
    /// Where there is one, it finds the rows that the oracle would, only faster.
    narrowing: Option<Narrowing<'a>>,
    literals: Vec<Literal>,
    /// The column of each literal, ascending.
    columns: Vec<usize>,
    /// For each literal, a bit for each valid row found so far, set if it holds there.
    witnesses: Vec<Vec<u64>>,
    witness_count: usize,
    /// Combinations of indexes of literals, one after another.
    uncovered: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Satisfiable with the first so many pinned literals.
    Possible(usize),
    Pinned,
    Impossible,
}

impl Cover<'_> {
    /// Lists the satisfiable combinations that continue `chosen` with `missing` of `open`.
    fn collect(&mut self, chosen: &mut Vec<u32>, open: &[u32], missing: usize) -> Result<()> {
        if open.iter().map(|&literal| self.columns[literal as usize]).dedup().count() < missing {
            return Ok(());
        }
        let mut possible = Vec::new();
        for &literal in open {
            chosen.push(literal);
            possible.extend(self.is_satisfiable(chosen)?.then_some(literal));
            chosen.pop();
        }
        for (at, &literal) in possible.iter().enumerate() {
            chosen.push(literal);
            if missing == 1 {
                self.uncovered.extend(&*chosen);
            } else {
                let same = possible[at..].iter().take_while(|&&other| {
                    self.columns[other as usize] == self.columns[literal as usize]
                });
                self.collect(chosen, &possible[at + same.count()..], missing - 1)?;
            }
            chosen.pop();
        }
        Ok(())
    }

    /// Most combinations stand in a row that was found for an earlier one.
    fn is_satisfiable(&mut self, combination: &[u32]) -> Result<bool> {
        let in_word = |word: usize| {
            combination
                .iter()
                .fold(!0, |all, &literal| all & self.witnesses[literal as usize][word])
                != 0
        };
        if (0..self.witness_count.min(MAX_WITNESSES).div_ceil(64)).any(in_word) {
            return Ok(true);
        }
        let literals =
            combination.iter().map(|&literal| self.literals[literal as usize]).collect_vec();
        let Some(row) = self.oracle.any(&literals)? else { return Ok(false) };
        self.witness(&row);
        Ok(true)
    }

    fn witness(&mut self, row: &[u32]) {
        let (word, bit) = (self.witness_count % MAX_WITNESSES / 64, self.witness_count % 64);
        for (bits, literal) in self.witnesses.iter_mut().zip(&self.literals) {
            bits.resize(bits.len().max(word + 1), 0);
            bits[word] = bits[word] & !(1 << bit) | u64::from(literal.holds(row)) << bit;
        }
        self.witness_count += 1;
    }

    /// A row that covers at least the first uncovered combination. Also takes out all that it covers.
    fn next_row(&mut self, t: usize) -> Result<(Vec<u32>, Vec<u32>)> {
        let row = match &mut self.narrowing {
            Some(narrowing) => {
                fill_by_narrowing(narrowing, &self.literals, self.uncovered.chunks_exact(t))
            }
            None => {
                fill_by_asking(&mut self.oracle, &self.literals, self.uncovered.chunks_exact(t))?
            }
        };
        let holds = self.literals.iter().map(|literal| literal.holds(&row)).collect_vec();
        let (mut covered, mut left) = (Vec::new(), Vec::with_capacity(self.uncovered.len()));
        for combination in self.uncovered.chunks_exact(t) {
            let is_covered = combination.iter().all(|&index| holds[index as usize]);
            if is_covered { &mut covered } else { &mut left }.extend_from_slice(combination);
        }
        self.uncovered = left;
        Ok((row, covered))
    }
}

/// A row that takes in each of `combinations` that still fits.
fn fill_by_narrowing(
    narrowing: &mut Narrowing<'_>,
    literals: &[Literal],
    combinations: ChunksExact<'_, u32>,
) -> Vec<u32> {
    narrowing.unpin_all();
    let (mut is_pinned, mut is_impossible) =
        (vec![false; literals.len()], vec![false; literals.len()]);
    let mut new = Vec::new();
    for combination in combinations {
        let indexes = combination.iter().map(|&index| index as usize);
        if indexes.clone().fold(false, |any, index| any | is_impossible[index]) {
            continue;
        }
        new.clear();
        new.extend(indexes.clone().filter(|&index| !is_pinned[index]).map(|index| literals[index]));
        if new.is_empty() || narrowing.try_pin(&new) {
            indexes.for_each(|index| is_pinned[index] = true);
        } else {
            indexes.for_each(|index| is_impossible[index] = !narrowing.allows(literals[index]));
        }
    }
    narrowing.first_row()
}

/// The same, with as few questions as possible.
fn fill_by_asking(
    oracle: &mut Oracle<'_>,
    literals: &[Literal],
    combinations: ChunksExact<'_, u32>,
) -> Result<Vec<u32>> {
    let mut row = oracle.any(&[])?.expect("a space is never empty");
    let mut pinned: Vec<Literal> = Vec::new();
    let mut states = vec![State::Possible(0); literals.len()];
    for combination in combinations {
        let state = |&index: &u32| states[index as usize];
        if combination.iter().any(|index| state(index) == State::Impossible) {
            continue;
        }
        let before = pinned.len();
        let new = combination.iter().filter(|index| state(index) != State::Pinned);
        pinned.extend(new.map(|&index| literals[index as usize]));
        let fits = pinned[before..].iter().all(|literal| literal.holds(&row))
            || oracle.any(&pinned)?.map(|found| row = found).is_some();
        if fits {
            combination.iter().for_each(|&index| states[index as usize] = State::Pinned);
            continue;
        }
        // Finding the literal to blame spares a search for every later combination with it.
        pinned.truncate(before);
        for &index in combination {
            let (state, literal) = (&mut states[index as usize], literals[index as usize]);
            if *state != State::Possible(before) && !literal.holds(&row) {
                let possible = oracle.any(&[&pinned[..], &[literal]].concat())?.is_some();
                *state = if possible { State::Possible(before) } else { State::Impossible };
            }
        }
    }
    Ok(row)
}

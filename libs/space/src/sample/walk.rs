//! Chooses rows as a SAT solver does that is asked for one new solution after another.
//!
//! Such a solver decides the options in an order that depends on its seed, and gives each the value
//! that it last had if it can. So each solution is a small step from the one before.

use itertools::Itertools;
use knobwise_numeric::Random;

use super::{Sampler, pick};
use crate::Configurations;
use crate::error::Result;
use crate::option::Literal;
use crate::projection::{Slices, Strata, Taken};

/// The order changes after so many solutions, and then after half as many more each time. With
/// this, about as many options vary in a sample as in one from Z3.
const FIRST_RESTART: usize = 8;
/// How many changes are tried in a space too large to list, before the walk starts afresh.
const MOST_TRIES: usize = 256;

/// The solver of one distance.
pub struct Walk<'a> {
    sampler: &'a Sampler<'a>,
    strata: &'a Strata,
    stratum: usize,
    /// The positions that vary. The last is the first to change.
    order: Vec<usize>,
    /// The latest solution.
    saved: Vec<u32>,
    has_solution: bool,
    until_restart: usize,
    restart_interval: usize,
    listed: Option<Listed<'a>>,
}

/// Rows in blocks of 64: the number of each block that has any, and its bits.
type Blocks = Vec<(u32, u64)>;

struct Listed<'a> {
    listing: &'a Configurations,
    rows: &'a [u32],
    slices: &'a Slices,
    /// For each block, the rows that are not taken.
    left: Vec<u64>,
    /// At `n`, the rows that have the saved levels of the first `n` options of the order.
    agreeing: Vec<Blocks>,
    candidates: Blocks,
    spare: Blocks,
}

impl<'a> Walk<'a> {
    pub fn new(
        sampler: &'a Sampler<'a>,
        strata: &'a Strata,
        stratum: usize,
        random: &mut Random,
    ) -> Result<Self> {
        // A solver tries "off" first, and has no favourite among other values.
        let first = |(position, live): (usize, &[u32])| {
            let option = sampler.projection.option(position);
            option.off.or(option.is_binary().then_some(0)).unwrap_or_else(|| *pick(live, random))
        };
        let saved = sampler.live_levels()?.into_iter().enumerate().map(first).collect();
        let order = sampler.varying_positions()?;
        let listed = strata.slices(&sampler.projection, stratum).map(|(listing, rows, slices)| {
            let left = rows.chunks(64).map(|block| u64::MAX >> (64 - block.len())).collect_vec();
            let mut agreeing = vec![Blocks::new(); order.len() + 1];
            agreeing[0] = (0..).zip(left.iter().copied()).collect();
            Listed { listing, rows, slices, left, agreeing, candidates: vec![], spare: vec![] }
        });
        let restart_interval = FIRST_RESTART;
        Ok(Self {
            sampler,
            strata,
            stratum,
            order,
            saved,
            has_solution: false,
            until_restart: 0,
            restart_interval,
            listed,
        })
    }

    /// Whether a [`Self::step`] that fails shows that no such row is left.
    pub fn is_exhaustive(&self) -> bool {
        self.listed.is_some()
    }

    pub fn continue_from(&mut self, row: &[u32]) {
        self.saved.copy_from_slice(row);
        self.has_solution = true;
    }

    /// Adds a new row in which `literal` holds to `taken`, if it finds one.
    pub fn step(
        &mut self,
        literal: Option<Literal>,
        taken: &mut Taken,
        random: &mut Random,
    ) -> Result<bool> {
        if self.until_restart == 0 {
            random.shuffle(&mut self.order);
            self.until_restart = self.restart_interval;
            self.restart_interval += self.restart_interval / 2;
            if let Some(listed) = &mut self.listed {
                listed.follow(0, &self.order, &self.saved);
            }
        }
        let is_found = match &mut self.listed {
            Some(listed) => {
                let row = listed.take(literal, &self.order, &mut self.saved, random);
                row.map(|row| taken.push(row)).is_some()
            }
            // A compiled model has one order, so only a random first row can make the seeds differ.
            None => self.has_solution && self.step_unlisted(literal, taken, random)?,
        };
        self.until_restart -= usize::from(is_found);
        Ok(is_found)
    }

    /// Changes one option, the last of the order that leads to a new row.
    fn step_unlisted(
        &mut self,
        literal: Option<Literal>,
        taken: &mut Taken,
        random: &mut Random,
    ) -> Result<bool> {
        let projection = &self.sampler.projection;
        let (mut wanted, mut row) = (self.saved.clone(), self.saved.clone());
        let mut tries = 0;
        for &position in self.order.iter().rev() {
            let live = projection.live_levels(position)?;
            let (before, after) = live.split_at(random.below(live.len()));
            let others = after.iter().chain(before).filter(|&&level| level != self.saved[position]);
            let unchanged = literal.filter(|_| tries == 0).map(|_| &self.saved[position]);
            for &level in unchanged.into_iter().chain(others) {
                wanted[position] = level;
                let (among, like) = ((self.stratum, literal), (&wanted[..], position));
                if self.strata.row_like(projection, among, like, &mut row)? && taken.insert(&row) {
                    self.saved = row;
                    return Ok(true);
                }
                tries += 1;
                if tries == MOST_TRIES {
                    return Ok(false);
                }
            }
            wanted[position] = self.saved[position];
        }
        Ok(false)
    }
}

impl<'a> Listed<'a> {
    /// The row that keeps the saved levels for longest, which are then its own.
    fn take(
        &mut self,
        literal: Option<Literal>,
        order: &[usize],
        saved: &mut [u32],
        random: &mut Random,
    ) -> Option<&'a [u32]> {
        let Self { listing, rows, slices, left, agreeing, candidates, spare } = self;
        let holds = literal.map(|literal| slices.test(literal));
        let is_open =
            |block| left[block as usize] & holds.as_ref().map_or(u64::MAX, |holds| holds(block));
        let kept = agreeing.iter().rposition(|blocks| narrow(blocks, candidates, is_open))?;
        let row_at = |block: u32, bits: u64| {
            listing.row(rows[block as usize * 64 + bits.trailing_zeros() as usize] as usize)
        };
        for &position in &order[kept..] {
            if !narrow(candidates, spare, slices.test(Literal::is(position, saved[position]))) {
                let (block, bits) = *pick(candidates, random);
                let skipped = 0..random.below(bits.count_ones() as usize);
                let level =
                    row_at(block, skipped.fold(bits, |bits, _| bits & (bits - 1)))[position];
                narrow(candidates, spare, slices.test(Literal::is(position, level)));
            }
            std::mem::swap(candidates, spare);
        }
        let (block, bit) = candidates[0];
        let row = row_at(block, bit);
        left[block as usize] &= !bit;
        saved.copy_from_slice(row);
        self.follow(kept, order, saved);
        Some(row)
    }

    /// Renews `agreeing` beyond the first `kept` options.
    fn follow(&mut self, kept: usize, order: &[usize], saved: &[u32]) {
        for (depth, &position) in order.iter().enumerate().skip(kept) {
            let (above, below) = self.agreeing.split_at_mut(depth + 1);
            let agrees = self.slices.test(Literal::is(position, saved[position]));
            narrow(&above[depth], &mut below[0], |block| agrees(block) & self.left[block as usize]);
        }
    }
}

/// Writes those of `blocks` that pass into `into`, and says whether there are any.
fn narrow(blocks: &Blocks, into: &mut Blocks, passing: impl Fn(u32) -> u64) -> bool {
    into.clear();
    let passed = blocks.iter().map(|&(block, bits)| (block, bits & passing(block)));
    into.extend(passed.filter(|&(_, bits)| bits != 0));
    !into.is_empty()
}

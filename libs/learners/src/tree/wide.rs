//! Finding a node's best split among the columns of many values.
//!
//! In a large node, each column's rows are read in ascending order, or summed by [`Bins`]. In a
//! small one that would be nearly all overhead, so eight columns at a time compare every pair of rows.

use fearless_simd::{Simd, f64x8, prelude::*};

use super::Stream;
use super::bins::{BINS, Bins};
use super::cuts::Cuts;
use super::split::{NO_SPLIT, NodeRows, Place, Split, Totals, gain, midpoint};
use crate::dense::{LANES, greatest, load};

/// The most rows of a small node. It needs neither sorted rows nor bins.
pub(super) const FEW: usize = 24;

pub(super) struct WideSplitter<'a> {
    cuts: &'a Cuts,
    scanner: Scanner,
    /// Per column, its best gain. Padded to whole vectors, like the next.
    gains: Vec<f64>,
    /// Per column, the last value below its best split in a small node.
    last_values: Vec<f64>,
    /// Per column, the last position or bin below its best split, and the totals up to it.
    last_places: Vec<(usize, Totals)>,
    near: Vec<u32>,
}

/// Judges every place in an ascending sequence.
struct Scanner {
    min_leaf: f64,
    running_target: Vec<f64>,
    running_tally: Vec<f64>,
}

impl<'a> WideSplitter<'a> {
    pub fn new(cuts: &'a Cuts, min_leaf: f64) -> Self {
        let running = vec![0.0; if cuts.wide.is_empty() { 0 } else { cuts.rows.max(BINS) + LANES }];
        let padded = cuts.wide.len().next_multiple_of(LANES);
        Self {
            cuts,
            scanner: Scanner { min_leaf, running_target: running.clone(), running_tally: running },
            gains: vec![NO_SPLIT; padded],
            last_values: vec![0.0; padded],
            last_places: vec![Default::default(); padded],
            near: vec![],
        }
    }

    /// The best split of the columns that are drawn, and its gain.
    #[inline(always)]
    pub fn best<S: Simd>(
        &mut self,
        simd: S,
        node: &NodeRows,
        stream: Stream,
        is_drawn: impl Fn(u32) -> bool,
    ) -> Option<(f64, Split)> {
        let is_small = node.rows.len() <= FEW;
        if is_small {
            self.compare_pairs(simd, node);
        }
        for (index, wide) in self.cuts.wide.iter().enumerate() {
            if !is_drawn(wide.column) {
                self.gains[index] = NO_SPLIT;
            } else if !is_small {
                (self.gains[index], self.last_places[index]) = match node.bins {
                    Some(_) => self.scanner.of_bins(simd, node, &node.bars[index]),
                    None => {
                        let sorted = &node.sorted[index][node.range.clone()];
                        self.scanner.of_rows(simd, node, sorted, &wide.codes, Totals::default())
                    }
                };
            }
        }
        let index = self.winner(simd, stream)?;
        let (gain, [last_below, first_above], below) = match node.bins {
            _ if is_small => self.between_few(node, index),
            Some(bins) => self.within_bins(simd, node, bins, index),
            None => {
                let (last, below) = self.last_places[index];
                let sorted = &node.sorted[index][node.range.start + last..];
                (self.gains[index], [sorted[0], sorted[1]], below)
            }
        };
        let (wide, value) = (&self.cuts.wide[index], |row| self.cuts.wide_value(index, row));
        let split = Split {
            place: Place::Wide { index, least_code: wide.codes[first_above as usize] },
            column: wide.column,
            threshold: midpoint(value(last_below), value(first_above)),
            above: node.totals.minus(below),
        };
        Some((gain, split))
    }

    #[inline(always)]
    fn winner<S: Simd>(&self, simd: S, stream: Stream) -> Option<usize> {
        let mut highest = f64x8::splat(simd, NO_SPLIT);
        for start in (0..self.gains.len()).step_by(LANES) {
            highest = highest.max(load(simd, &self.gains, start));
        }
        let highest = highest.reduce_max();
        if highest == NO_SPLIT {
            return None;
        }
        let (mut first, mut top_priority) = (0, 0);
        for start in (0..self.gains.len()).step_by(LANES) {
            let mut tied = load(simd, &self.gains, start).simd_eq(highest).to_bitmask();
            while tied != 0 {
                let index = start + tied.trailing_zeros() as usize;
                let priority = stream.priority(self.cuts.wide[index].column.into()) | 1;
                first = std::hint::select_unpredictable(priority > top_priority, index, first);
                top_priority = top_priority.max(priority);
                tied &= tied - 1;
            }
        }
        Some(first)
    }

    #[inline(always)]
    fn compare_pairs<S: Simd>(&mut self, simd: S, node: &NodeRows) {
        let zero = f64x8::splat(simd, 0.0);
        for (group, values) in self.cuts.wide_values.iter().enumerate() {
            let (mut highest, mut last_value) = (f64x8::splat(simd, NO_SPLIT), zero);
            for &row in node.rows {
                let own = f64x8::load_array_ref(simd, &values[row as usize].0);
                let (mut target, mut tally) = (zero, zero);
                for &other in node.rows {
                    let totals = node.row_totals[other as usize];
                    let below = f64x8::load_array_ref(simd, &values[other as usize].0).simd_le(own);
                    target = below.select(target + totals.target, target);
                    tally = below.select(tally + totals.tally, tally);
                }
                let gains = gain(target, tally, node.totals, self.scanner.min_leaf);
                let wins =
                    gains.simd_gt(highest) | (gains.simd_eq(highest) & own.simd_lt(last_value));
                (highest, last_value) = (wins.select(gains, highest), wins.select(own, last_value));
            }
            let lanes = group * LANES..(group + 1) * LANES;
            highest.store_slice(&mut self.gains[lanes.clone()]);
            last_value.store_slice(&mut self.last_values[lanes]);
        }
    }

    /// The gain, the rows on either side of the split, and the totals below it.
    #[inline(always)]
    fn between_few(&self, node: &NodeRows, index: usize) -> (f64, [u32; 2], Totals) {
        use std::hint::select_unpredictable as select;
        let (mut sides, mut below) = ([0; 2], Totals::default());
        let (last, mut next) = (self.last_values[index], f64::INFINITY);
        for &row in node.rows {
            let value = self.cuts.wide_value(index, row);
            let is_next = (last < value) & (value < next);
            below = select(value <= last, below.plus(node.row_totals[row as usize]), below);
            sides = [select(value == last, row, sides[0]), select(is_next, row, sides[1])];
            next = select(is_next, value, next);
        }
        (self.gains[index], sides, below)
    }

    /// The same, for the best place within the two bins that the best border lies between.
    #[inline(always)]
    fn within_bins<S: Simd>(
        &mut self,
        simd: S,
        node: &NodeRows,
        bins: &Bins,
        index: usize,
    ) -> (f64, [u32; 2], Totals) {
        let (wide, bars) = (&self.cuts.wide[index], &node.bars[index]);
        let (last, below) = self.last_places[index];
        let next = (last + 1..BINS).find(|&bin| bars[bin].tally > 0.0).expect("a row lies above");
        bins.list((index, wide), [last, next], node.rows, &mut self.near);
        let before = below.minus(bars[last]);
        let (gain, (last, below)) =
            self.scanner.of_rows(simd, node, &self.near, &wide.codes, before);
        (gain, [self.near[last], self.near[last + 1]], below)
    }
}

impl Scanner {
    /// `below` are the totals of the node's rows that come before `sorted`.
    #[inline(always)]
    fn of_rows<S: Simd>(
        &mut self,
        simd: S,
        node: &NodeRows,
        sorted: &[u32],
        codes: &[u32],
        mut below: Totals,
    ) -> (f64, (usize, Totals)) {
        let running = self.running_target.iter_mut().zip(&mut self.running_tally);
        for (pair, (target, tally)) in sorted.windows(2).zip(running) {
            below = below.plus(node.row_totals[pair[0] as usize]);
            *target = below.target;
            let is_gap = codes[pair[0] as usize] != codes[pair[1] as usize];
            *tally = f64::from_bits(below.tally.to_bits() * u64::from(is_gap));
        }
        self.best(simd, node, sorted.len() - 1)
    }

    /// An empty bin ties with the one before it, so it is never chosen.
    #[inline(always)]
    fn of_bins<S: Simd>(
        &mut self,
        simd: S,
        node: &NodeRows,
        bars: &[Totals; BINS],
    ) -> (f64, (usize, Totals)) {
        let mut below = Totals::default();
        let running = self.running_target.iter_mut().zip(&mut self.running_tally);
        for (&bar, (target, tally)) in bars.iter().zip(running) {
            below = below.plus(bar);
            (*target, *tally) = (below.target, below.tally);
        }
        self.best(simd, node, BINS)
    }

    /// The best gain of the first `places` running totals, its first place, and the totals there.
    #[inline(always)]
    fn best<S: Simd>(&mut self, simd: S, node: &NodeRows, places: usize) -> (f64, (usize, Totals)) {
        self.running_tally[places..places + LANES].fill(0.0);
        let (targets, tallies) = (&self.running_target, &self.running_tally);
        let (best, at) = greatest(
            simd,
            places,
            #[inline(always)]
            |start| {
                let (target, tally) = (load(simd, targets, start), load(simd, tallies, start));
                gain(target, tally, node.totals, self.min_leaf)
            },
        );
        (best, (at, Totals { target: targets[at], tally: tallies[at] }))
    }
}

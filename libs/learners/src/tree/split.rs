//! Finding a node's best split, by scikit-learn's rules.
//!
//! All sums are exact (see `Totals`), so equally good splits tie exactly, and the tie goes to a
//! random column, as it does when columns are tried in random order.

use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};

use super::Stream;
use super::bins::{Bars, Bins};
use super::cuts::{BLOCK, Cuts};
use super::wide::WideSplitter;
use crate::dense::LANES;

pub(super) const NO_SPLIT: f64 = -1.0;

/// One draw of a row adds this much to a tally.
pub(super) const DRAW: f64 = 1.0 / (1u64 << 26) as f64;

/// Sums over rows. Targets are rounded to integers small enough that no sum rounds, so the order
/// of addition does not matter and a sibling's totals follow by subtraction.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub(super) struct Totals {
    pub target: f64,
    /// Distinct rows in the whole part, and draws in units of `DRAW` in the fraction.
    pub tally: f64,
}

impl Totals {
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { target: self.target + other.target, tally: self.tally + other.tally }
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self { target: self.target - other.target, tally: self.tally - other.tally }
    }

    #[inline(always)]
    pub fn draws(self) -> f64 {
        (self.tally - self.tally.floor()) * (1.0 / DRAW)
    }
}

/// The totals of a node's rows above each cut of a block.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Histogram {
    target: [[f64; LANES]; BLOCK / LANES],
    tally: [[f64; LANES]; BLOCK / LANES],
}

impl Histogram {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, rows: &[u32], words: &[u32], totals: &[Totals]) -> Self {
        let mut target = [f64x8::splat(simd, 0.0); BLOCK / LANES];
        let mut tally = target;
        for &row in rows {
            let (word, row) = (u64::from(words[row as usize]), totals[row as usize]);
            for part in 0..BLOCK / LANES {
                let above = mask64x8::from_bitmask(simd, word >> (part * LANES));
                target[part] = above.select(target[part] + row.target, target[part]);
                tally[part] = above.select(tally[part] + row.tally, tally[part]);
            }
        }
        let mut histogram = Self::default();
        for part in 0..BLOCK / LANES {
            histogram.target[part] = target[part].to_array();
            histogram.tally[part] = tally[part].to_array();
        }
        histogram
    }

    #[inline(always)]
    pub fn remove(&mut self, other: &Self) {
        for part in 0..BLOCK / LANES {
            for lane in 0..LANES {
                self.target[part][lane] -= other.target[part][lane];
                self.tally[part][lane] -= other.tally[part][lane];
            }
        }
    }

    #[inline(always)]
    fn at(histograms: &[Self], cut: usize) -> Totals {
        let (block, lane) = (&histograms[cut / BLOCK], cut % BLOCK);
        Totals {
            target: block.target.as_flattened()[lane],
            tally: block.tally.as_flattened()[lane],
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Cut(usize),
    /// The index of a wide column, and its least code above the split.
    Wide {
        index: usize,
        least_code: u32,
    },
}

pub(super) struct Split {
    pub place: Place,
    pub column: u32,
    pub threshold: f64,
    pub above: Totals,
}

/// The rows of one node.
pub(super) struct NodeRows<'a> {
    pub totals: Totals,
    pub rows: &'a [u32],
    pub histograms: &'a [Histogram],
    /// With bins there are bars for each wide column, and no sorted rows.
    pub bins: Option<&'a Bins>,
    pub bars: &'a [Bars],
    /// Per wide column, the rows of the tree in ascending order within each node that is not small.
    pub sorted: &'a [Vec<u32>],
    pub range: std::ops::Range<usize>,
    pub row_totals: &'a [Totals],
}

pub(super) struct Splitter<'a> {
    cuts: &'a Cuts,
    max_features: usize,
    min_leaf: f64,
    /// Per block, the cuts of the drawn columns.
    allowed: Vec<u32>,
    /// Per column, the last `draw` that took it.
    drawn: Vec<u64>,
    draw: u64,
    gains: Vec<[[f64; LANES]; BLOCK / LANES]>,
    wide: WideSplitter<'a>,
}

/// The fall in squared error, but for a factor common to the node, when `target` and `tally` are
/// split off. It is the same to the bit for the other side.
#[inline(always)]
pub(super) fn gain<S: Simd>(
    target: f64x8<S>,
    tally: f64x8<S>,
    node: Totals,
    min_leaf: f64,
) -> f64x8<S> {
    let simd = target.simd;
    let other_target = f64x8::splat(simd, node.target) - target;
    let other_tally = f64x8::splat(simd, node.tally) - tally;
    let (weight, other_weight) = (tally - tally.floor(), other_tally - other_tally.floor());
    let contrast = target * other_weight - other_target * weight;
    let large_enough = tally.simd_ge(min_leaf) & other_tally.simd_ge(min_leaf);
    large_enough.select(contrast * contrast / (weight * other_weight), f64x8::splat(simd, NO_SPLIT))
}

pub(super) fn midpoint(below: f64, above: f64) -> f64 {
    let middle = below / 2.0 + above / 2.0;
    if middle < above { middle } else { below }
}

impl<'a> Splitter<'a> {
    pub fn new(cuts: &'a Cuts, max_features: usize, min_leaf: usize) -> Self {
        Self {
            cuts,
            max_features,
            min_leaf: min_leaf as f64,
            allowed: vec![u32::MAX; cuts.words.len() + 2],
            drawn: vec![0; cuts.spans.len()],
            draw: 0,
            gains: vec![Default::default(); cuts.words.len()],
            wide: WideSplitter::new(cuts, min_leaf as f64),
        }
    }

    #[inline(always)]
    pub fn best<S: Simd>(&mut self, simd: S, node: &NodeRows, stream: Stream) -> Option<Split> {
        if self.max_features < self.drawn.len() {
            self.draw_columns(simd, node, stream.branch(u64::from(u32::MAX)));
        }
        let (cut_gain, cut) = self.best_cut(simd, node, stream);
        if self.cuts.wide.is_empty() {
            return cut;
        }
        let is_drawn = |column: u32| self.drawn[column as usize] == self.draw;
        let Some((gain, split)) = self.wide.best(simd, node, stream, is_drawn) else { return cut };
        let wins_tie = |other: &Split| {
            stream.priority(split.column.into()) > stream.priority(other.column.into())
        };
        let wins = gain > cut_gain || (gain == cut_gain && cut.as_ref().is_some_and(wins_tie));
        if wins { Some(split) } else { cut }
    }

    #[inline(always)]
    fn allow(&mut self, column: usize) {
        let span = self.cuts.spans[column];
        self.drawn[column] = self.draw;
        self.allowed[span.block] |= span.mask as u32;
        self.allowed[span.block + 1] |= (span.mask >> BLOCK) as u32;
    }

    /// Draws `max_features` columns by Floyd's method. Constant ones count, as in scikit-learn,
    /// but if all are constant, one that varies is drawn as well.
    #[inline(always)]
    fn draw_columns<S: Simd>(&mut self, simd: S, node: &NodeRows, mut stream: Stream) {
        self.draw += 1;
        self.allowed.fill(0);
        let columns = self.drawn.len();
        for last in columns - self.max_features..columns {
            let column = stream.below(last + 1);
            self.allow(if self.drawn[column] == self.draw { last } else { column });
        }
        let mut spare = None;
        for (block, histogram) in node.histograms.iter().enumerate() {
            if Self::dividing(simd, histogram, node) & self.allowed[block] != 0 {
                return;
            }
        }
        for wide in &self.cuts.wide {
            let first = wide.codes[node.rows[0] as usize];
            if node.rows[1..].iter().any(|&row| wide.codes[row as usize] != first) {
                if self.drawn[wide.column as usize] == self.draw {
                    return;
                }
                spare = spare.max(Some((stream.priority(wide.column.into()), wide.column)));
            }
        }
        for (block, histogram) in node.histograms.iter().enumerate() {
            let mut dividing = Self::dividing(simd, histogram, node);
            while dividing != 0 {
                let column =
                    self.cuts.cuts[block * BLOCK + dividing.trailing_zeros() as usize].column;
                spare = spare.max(Some((stream.priority(column.into()), column)));
                dividing &= dividing - 1;
            }
        }
        if let Some((_, column)) = spare {
            self.allow(column as usize);
        }
    }

    /// The cuts that have rows of the node on both sides.
    #[inline(always)]
    fn dividing<S: Simd>(simd: S, histogram: &Histogram, node: &NodeRows) -> u32 {
        let mut dividing = 0;
        for (part, tally) in histogram.tally.iter().enumerate() {
            let tally = f64x8::load_array_ref(simd, tally);
            let both_sides = tally.simd_gt(0.0) & tally.simd_lt(node.totals.tally);
            dividing |= both_sides.to_bitmask() << (part * LANES);
        }
        dividing as u32
    }

    #[inline(always)]
    fn best_cut<S: Simd>(
        &mut self,
        simd: S,
        node: &NodeRows,
        stream: Stream,
    ) -> (f64, Option<Split>) {
        let none = f64x8::splat(simd, NO_SPLIT);
        let mut highest = none;
        for ((histogram, gains), &allowed) in
            node.histograms.iter().zip(&mut self.gains).zip(&self.allowed)
        {
            for (part, stored) in gains.iter_mut().enumerate() {
                let target = f64x8::load_array_ref(simd, &histogram.target[part]);
                let tally = f64x8::load_array_ref(simd, &histogram.tally[part]);
                let gains = mask64x8::from_bitmask(simd, u64::from(allowed) >> (part * LANES))
                    .select(gain(target, tally, node.totals, self.min_leaf), none);
                highest = highest.max(gains);
                gains.store_array(stored);
            }
        }
        let highest = highest.reduce_max();
        if highest == NO_SPLIT {
            return (highest, None);
        }

        let cuts = &self.cuts.cuts;
        let (mut first, mut top_priority) = (0, 0);
        for (block, gains) in self.gains.iter().enumerate() {
            let mut tied = 0;
            for (part, gains) in gains.iter().enumerate() {
                tied |= f64x8::load_array_ref(simd, gains).simd_eq(highest).to_bitmask()
                    << (part * LANES);
            }
            while tied != 0 {
                let cut = block * BLOCK + tied.trailing_zeros() as usize;
                let priority = stream.priority(cuts[cut].column.into()) | 1;
                first = std::hint::select_unpredictable(priority > top_priority, cut, first);
                top_priority = top_priority.max(priority);
                tied &= tied - 1;
            }
        }
        // The threshold lies midway between the values in this node, so pass over absent ones.
        let (column, above) = (cuts[first].column, Histogram::at(node.histograms, first));
        let mut last = first;
        while cuts.get(last + 1).is_some_and(|next| next.column == column)
            && Histogram::at(node.histograms, last + 1).tally == above.tally
        {
            last += 1;
        }
        let threshold = midpoint(cuts[first].below, cuts[last].above);
        (highest, Some(Split { place: Place::Cut(first), column, threshold, above }))
    }
}

//! Rows, located on every axis.
//!
//! Options have few values, so many rows agree on a whole block of axes. A block's share of a
//! distance is therefore computed once for each pattern of values, and looked up for each row.

use std::ops::Range;

use knobwise_numeric::Features;

use super::axes::{Axis, gaps, options};
use crate::dense::Matrix;

/// What a pattern costs on one axis, in look-ups.
const PATTERN_COST: usize = 3;

/// The distinct combinations of some columns, in the order in which they first occur.
#[derive(Clone)]
struct Patterns {
    of_row: Vec<u32>,
    first_rows: Vec<u32>,
}

impl Patterns {
    fn new(rows: usize) -> Self {
        Self { of_row: vec![0; rows], first_rows: vec![0] }
    }

    /// Tells rows apart by one more column, whose `codes` are below `levels`.
    fn refine(&mut self, codes: &[u32], levels: usize) {
        let (rows, pairs) = (codes.len(), self.first_rows.len() * levels);
        self.first_rows.clear();
        if pairs > 64 * rows {
            self.first_rows.extend(0..rows as u32);
            return self.of_row.copy_from_slice(&self.first_rows);
        }
        let mut of_pair = vec![u32::MAX; pairs];
        for (row, (pattern, &code)) in (0..).zip(self.of_row.iter_mut().zip(codes)) {
            let known = &mut of_pair[*pattern as usize * levels + code as usize];
            if *known == u32::MAX {
                *known = self.first_rows.len() as u32;
                self.first_rows.push(row);
            }
            *pattern = *known;
        }
    }

    fn cost(&self, axes: usize) -> usize {
        self.of_row.len() + PATTERN_COST * self.first_rows.len() * axes
    }
}

/// Runs of axes. An option joins the run before it if that saves work on the training rows.
pub(super) fn blocks(axes: &[Axis], training: &Features) -> Vec<Range<usize>> {
    let (rows, mut blocks) = (training.rows(), Vec::<Range<usize>>::new());
    let (mut last, mut start) = (Patterns::new(rows), 0);
    for option in options(axes) {
        let (mut own, mut joined) = (Patterns::new(rows), last.clone());
        for (places, codes) in option.iter().map(|axis| axis.places(training, 0..rows)) {
            own.refine(&codes, places.len());
            joined.refine(&codes, places.len());
        }
        let end = start + option.len();
        match blocks.last_mut() {
            Some(block)
                if joined.cost(end - block.start)
                    <= last.cost(block.len()) + own.cost(option.len()) =>
            {
                (block.end, last) = (end, joined);
            }
            _ => {
                blocks.push(start..end);
                last = own;
            }
        }
        start = end;
    }
    blocks
}

pub(super) struct Block {
    pub axes: Range<usize>,
    /// For each pattern, the first row that has it. They ascend.
    first_rows: Vec<u32>,
    first_slot: usize,
}

impl Block {
    /// The slots of the patterns among the first `rows`, and a row of each.
    #[inline(always)]
    pub fn patterns(&self, rows: usize) -> (Range<usize>, &[u32]) {
        let count = self.first_rows.partition_point(|&row| (row as usize) < rows);
        (self.first_slot..self.first_slot + count, &self.first_rows[..count])
    }
}

pub(super) struct Inputs {
    pub rows: usize,
    /// Per gap and row, how much of the gap lies below the row, less a half.
    pub passed: Matrix,
    /// Ones, and then per axis the rows' ranks.
    pub ranks: Matrix,
    pub blocks: Vec<Block>,
    /// The patterns of all blocks are numbered through; this is their count.
    pub slots: usize,
    /// Row after row, its slot in each block.
    slots_by_row: Vec<u32>,
}

impl Inputs {
    pub fn new(
        axes: &[Axis],
        blocks: &[Range<usize>],
        features: &Features,
        range: Range<usize>,
    ) -> Self {
        let rows = range.len();
        let mut inputs = Self {
            rows,
            passed: Matrix::zeros(gaps(axes), rows),
            ranks: Matrix::zeros(1 + axes.len(), rows),
            blocks: vec![],
            slots: 0,
            slots_by_row: vec![0; rows * blocks.len()],
        };
        inputs.ranks.row_mut(0)[..rows].fill(1.0);
        for (at, block) in blocks.iter().enumerate() {
            let mut patterns = Patterns::new(rows);
            for index in block.clone() {
                let (places, codes) = axes[index].places(features, range.clone());
                patterns.refine(&codes, places.len());
                let spread = |row: &mut [f64], of_place: &dyn Fn((usize, f64)) -> f64| {
                    let values: Vec<f64> = places.iter().map(|&place| of_place(place)).collect();
                    row.iter_mut()
                        .zip(&codes)
                        .for_each(|(own, &code)| *own = values[code as usize]);
                };
                spread(inputs.ranks.row_mut(1 + index), &|place| axes[index].rank(place));
                for (own, gap) in axes[index].gaps.clone().enumerate() {
                    spread(inputs.passed.row_mut(gap), &|(at, along)| {
                        (if at == own { along } else { f64::from(at > own) }) - 0.5
                    });
                }
            }
            for (row, pattern) in patterns.of_row.iter().enumerate() {
                inputs.slots_by_row[row * blocks.len() + at] = inputs.slots as u32 + pattern;
            }
            let (first_slot, first_rows) = (inputs.slots, patterns.first_rows);
            inputs.slots += first_rows.len();
            inputs.blocks.push(Block { axes: block.clone(), first_rows, first_slot });
        }
        inputs
    }

    #[inline(always)]
    pub fn slots_of(&self, row: usize) -> &[u32] {
        &self.slots_by_row[row * self.blocks.len()..][..self.blocks.len()]
    }
}

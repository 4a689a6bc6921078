//! Which values each row holds, as bits in both directions. The rows that hold a combination are
//! then an AND of columns, and all the values that stand beside it an OR of those rows.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};

use crate::Literal;
use crate::bits::{self, BLOCK, Matrix};

#[derive(Clone)]
pub struct Grid {
    rows: Matrix,
    columns: Vec<Vec<u64>>,
    len: usize,
    vectors: Level,
}

impl Grid {
    pub fn new(values: usize) -> Self {
        let (rows, columns) = (Matrix::new(0, values), vec![Vec::new(); values]);
        Self { rows, columns, len: 0, vectors: Level::new() }
    }

    pub fn of<'a>(values: &[Literal], rows: impl IntoIterator<Item = &'a Vec<u32>>) -> Self {
        let mut grid = Self::new(values.len());
        for row in rows {
            grid.push((0..).zip(values).filter(|own| own.1.is_shown_by(row)).map(|own| own.0));
        }
        grid
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn values(&self) -> usize {
        self.columns.len()
    }

    pub fn push(&mut self, values: impl IntoIterator<Item = u32>) {
        if self.len.is_multiple_of(64) {
            self.columns.iter_mut().for_each(|column| column.push(0));
        }
        self.len += 1;
        self.rows.all.resize(self.len * self.rows.words, 0);
        values.into_iter().for_each(|value| self.put(self.len as u32 - 1, value, true));
    }

    pub fn put(&mut self, row: u32, value: u32, holds: bool) {
        bits::put(self.rows.set_mut(row), value, holds);
        bits::put(&mut self.columns[value as usize], row, holds);
    }

    pub fn row(&self, row: u32) -> &[u64] {
        self.rows.set(row)
    }

    pub fn column(&self, value: u32) -> &[u64] {
        &self.columns[value as usize]
    }

    pub fn all_rows(&self) -> Vec<u64> {
        bits::below(self.len, self.len.div_ceil(64))
    }

    pub fn all_values(&self) -> Vec<u64> {
        bits::below(self.values(), self.rows.words)
    }

    /// The ascending rows that hold all of `combination`, which is not empty.
    pub fn holders(&self, combination: &[u32]) -> impl Iterator<Item = u32> {
        let rest = |(at, &word): (usize, &u64)| match word {
            0 => 0,
            _ => combination[1..].iter().fold(word, |all, &value| all & self.column(value)[at]),
        };
        bits::members(self.column(combination[0]).iter().enumerate().map(rest))
    }

    pub fn holds(&self, combination: &[u32]) -> bool {
        self.holders(combination).next().is_some()
    }

    /// Takes out of `values` those that at least `TIMES` of `rows` hold, and returns the steps taken.
    pub fn strike<const TIMES: usize>(&self, rows: &[u64], values: &mut [u64]) -> u64 {
        dispatch!(self.vectors, simd => self.strike_with::<TIMES, _>(simd, rows, values))
    }

    #[inline(always)]
    fn strike_with<const TIMES: usize, S: Simd>(
        &self,
        simd: S,
        rows: &[u64],
        values: &mut [u64],
    ) -> u64 {
        let (blocks, stride) = (self.rows.all.as_chunks::<BLOCK>().0, self.rows.words / BLOCK);
        let is_empty = |block: &[u64; BLOCK]| block.iter().fold(0, |any, word| any | word) == 0;
        let mut steps = stride as u64;
        for (at, block) in values.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            if is_empty(block) {
                continue;
            }
            // Those that were seen less than once, less than twice, and so on.
            let (mut below, mut unchecked) = ([u64x8::from_slice(simd, block); TIMES], 0);
            for (first, &(mut word)) in (0..).step_by(64).zip(rows) {
                steps += 1 + u64::from(word.count_ones());
                unchecked += word.count_ones();
                while word != 0 {
                    let held = &blocks[(first + word.trailing_zeros() as usize) * stride + at];
                    let lacked = !u64x8::from_slice(simd, held);
                    word &= word - 1;
                    for times in (1..TIMES).rev() {
                        below[times] = below[times] & lacked | below[times - 1];
                    }
                    below[0] &= lacked;
                }
                if unchecked >= 8 {
                    unchecked = 0;
                    below[TIMES - 1].store_slice(block);
                    if is_empty(block) {
                        break;
                    }
                }
            }
            below[TIMES - 1].store_slice(block);
        }
        steps
    }

    /// Keeps of `values` those that one of `rows` holds.
    pub fn keep_held(&self, rows: &[u64], values: &mut [u64]) -> u64 {
        let mut lacking = values.to_vec();
        let steps = self.strike::<1>(rows, &mut lacking);
        values.iter_mut().zip(lacking).for_each(|(values, lacking)| *values ^= lacking);
        steps
    }
}

//! Triangular algebra. Vectors run across independent sums, so every processor gives the same bits.

use std::array::from_fn;

pub(super) const LANES: usize = 16;
pub(super) type Lanes = [f64; LANES];
/// So many sums share what they read, and hide each other's latency.
const TOGETHER: usize = 4;

/// The lower triangle of a matrix by columns, each padded to whole lanes.
#[derive(Clone)]
pub(super) struct Triangle {
    pub size: usize,
    pub blocks: usize,
    pub cells: Vec<Lanes>,
}

impl Triangle {
    pub fn zeros(size: usize) -> Self {
        let blocks = size.div_ceil(LANES);
        Self { size, blocks, cells: vec![[0.0; LANES]; size * blocks] }
    }

    #[inline(always)]
    pub fn at(&self, row: usize, column: usize) -> f64 {
        self.cells[column * self.blocks + row / LANES][row % LANES]
    }

    /// Turns a covariance, with `nugget` added to its diagonal, into its Cholesky factor.
    #[inline(always)]
    pub fn factor(&mut self, nugget: f64) {
        let blocks = self.blocks;
        for column in 0..self.size {
            let (done, rest) = self.cells.split_at_mut(column * blocks);
            let (first, lane) = (column / LANES, column % LANES);
            let start = group_start(column, self.size);
            if start == column && column > 0 {
                for block in first..blocks {
                    let mut sums = from_fn(|own| rest[own * blocks + block]);
                    for earlier in done.chunks_exact(blocks) {
                        subtract_together(&mut sums, &earlier[first], lane, &earlier[block]);
                    }
                    (0..TOGETHER).for_each(|own| rest[own * blocks + block] = sums[own]);
                }
            }
            let mut scale = 0.0;
            for block in first..blocks {
                let mut sum = rest[block];
                for earlier in done[start * blocks..].chunks_exact(blocks) {
                    subtract(&mut sum, earlier[first][lane], &earlier[block]);
                }
                if block == first {
                    // No pivot is below the nugget, but for rounding.
                    sum[lane] = sum[lane].max(0.0) + nugget;
                    scale = 1.0 / sum[lane].sqrt();
                    sum[..lane].fill(0.0);
                }
                for value in &mut sum {
                    *value *= scale;
                }
                rest[block] = sum;
            }
        }
    }

    /// Solves for the first rows of one right-hand side. Each later row is left holding its entry
    /// minus what the first rows predict of it.
    #[inline(always)]
    pub fn solve(&self, values: &mut [f64], rows: std::ops::Range<usize>) {
        for column in rows {
            let below = &self.cells[column * self.blocks..][..self.blocks].as_flattened()[column..];
            let solved = values[column] / below[0];
            values[column] = solved;
            for (value, factor) in values[column + 1..].iter_mut().zip(&below[1..]) {
                *value -= solved * factor;
            }
        }
    }

    /// Solves for a right-hand side in each lane.
    #[inline(always)]
    pub fn solve_lanes(&self, values: &mut [Lanes]) {
        for row in 0..self.size {
            let (done, rest) = values.split_at_mut(row);
            let (block, lane, start) = (row / LANES, row % LANES, group_start(row, self.size));
            let earlier = || done.iter().zip(self.cells.chunks_exact(self.blocks));
            if start == row && row > 0 {
                let mut sums = from_fn(|own| rest[own]);
                for (solved, column) in earlier() {
                    subtract_together(&mut sums, &column[block], lane, solved);
                }
                rest[..TOGETHER].copy_from_slice(&sums);
            }
            let mut sum = rest[0];
            for (solved, column) in earlier().skip(start) {
                subtract(&mut sum, column[block][lane], solved);
            }
            let scale = 1.0 / self.at(row, row);
            for value in &mut sum {
                *value *= scale;
            }
            values[row] = sum;
        }
    }
}

/// The first of the sums that are taken together with this one. The last few have no group: 0.
#[inline(always)]
fn group_start(index: usize, size: usize) -> usize {
    let start = index - index % TOGETHER;
    if start + TOGETHER <= size { start } else { 0 }
}

/// Each sum has its own factor, from the lane `first` on.
#[inline(always)]
fn subtract_together(sums: &mut [Lanes; TOGETHER], factors: &Lanes, first: usize, values: &Lanes) {
    for own in 0..TOGETHER {
        subtract(&mut sums[own], factors[(first + own) % LANES], values);
    }
}

#[inline(always)]
fn subtract(sum: &mut Lanes, factor: f64, values: &Lanes) {
    for lane in 0..LANES {
        sum[lane] -= factor * values[lane];
    }
}

#[inline(always)]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

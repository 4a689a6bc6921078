//! Triangular algebra. Vectors run across independent sums, so every processor gives the same bits.

pub(super) const LANES: usize = 16;
pub(super) type Lanes = [f64; LANES];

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
            let mut scale = 0.0;
            for block in first..blocks {
                let mut sum = rest[block];
                for earlier in done.chunks_exact(blocks) {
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
            let mut sum = values[row];
            for (solved, column) in values[..row].iter().zip(self.cells.chunks_exact(self.blocks)) {
                subtract(&mut sum, column[row / LANES][row % LANES], solved);
            }
            let scale = 1.0 / self.at(row, row);
            for value in &mut sum {
                *value *= scale;
            }
            values[row] = sum;
        }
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

//! Dense arithmetic that gives the same bits on every processor.
//!
//! A Gaussian process feeds thousands of factorisations into one random walk, which would blow
//! a library's processor-dependent last bits up into different predictions. Here each element is
//! summed in index order with fused multiply-adds, whatever the width of the vectors.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};

pub(crate) const LANES: usize = 8;
/// Products are computed in tiles of `TALL` rows by `WIDE` columns.
pub(crate) const TALL: usize = 4;
pub(crate) const WIDE: usize = 2 * LANES;

pub(crate) type Tile<S> = [[f64x8<S>; 2]; TALL];

pub(crate) trait Fused<S: Simd>: Sized {
    /// `self * factor + summand`, rounded once.
    fn fused(self, factor: impl SimdInto<Self, S>, summand: impl SimdInto<Self, S>) -> Self;
}

impl<S: Simd> Fused<S> for f64x8<S> {
    #[inline(always)]
    fn fused(self, factor: impl SimdInto<Self, S>, summand: impl SimdInto<Self, S>) -> Self {
        // Old processors lack the instruction. Inlining its emulation costs minutes of compiling.
        #[inline(never)]
        fn emulated([values, factors, summands]: [[f64; LANES]; 3]) -> [f64; LANES] {
            std::array::from_fn(|lane| values[lane].mul_add(factors[lane], summands[lane]))
        }
        let (factor, summand): (Self, Self) =
            (factor.simd_into(self.simd), summand.simd_into(self.simd));
        if const { S::f64s::LEN > 2 || cfg!(target_arch = "aarch64") } {
            self.mul_add_precise(factor, summand)
        } else {
            Self::load_array(
                self.simd,
                emulated([self.to_array(), factor.to_array(), summand.to_array()]),
            )
        }
    }
}

/// Row-major, with both sizes rounded up to whole tiles and rows aligned to cache lines.
pub(crate) struct Matrix {
    data: Vec<f64>,
    start: usize,
    stride: usize,
    width: usize,
    /// The rows that are not padding.
    height: usize,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let width = columns.next_multiple_of(WIDE);
        // An odd number of cache lines keeps a column from crowding into a few cache sets.
        let stride = width + LANES;
        let data = vec![0.0; rows.next_multiple_of(WIDE) * stride + LANES];
        let start = data.as_ptr().align_offset(64).min(LANES);
        Self { data, start, stride, width, height: rows }
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.data[self.start + row * self.stride..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.data[self.start + row * self.stride..][..self.width]
    }

    #[inline(always)]
    fn rows(&self, rows: Range<usize>) -> std::slice::ChunksExact<'_, f64> {
        self.data[self.start..][rows.start * self.stride..rows.end * self.stride]
            .chunks_exact(self.stride)
    }

    /// Subtracts from `row` the `factors` times the `earlier` rows, then scales it.
    #[inline(always)]
    fn eliminate<S: Simd>(
        &mut self,
        simd: S,
        row: usize,
        earlier: Range<usize>,
        factors: [f64; TALL],
        scale: f64,
        columns: Range<usize>,
    ) {
        for column in columns.step_by(LANES) {
            let mut value = load(simd, self.row(row), column);
            for (other, factor) in earlier.clone().zip(factors) {
                value = load(simd, self.row(other), column).fused(-factor, value);
            }
            store(value * scale, self.row_mut(row), column);
        }
    }

    #[inline(always)]
    fn subtract<S: Simd>(&mut self, tile: Tile<S>, row: usize, column: usize) {
        visit(
            tile,
            row,
            column,
            #[inline(always)]
            |row, column, value| add(-value, self.row_mut(row), column),
        );
    }

    /// The first `rows` and `columns`, transposed.
    pub fn transposed(&self, rows: usize, columns: usize) -> faer::MatRef<'_, f64> {
        faer::MatRef::from_column_major_slice_with_stride(
            &self.data[self.start..],
            columns,
            rows,
            self.stride,
        )
    }

    /// Per column, the sum of the squares in the first `rows`.
    #[inline(always)]
    pub fn column_squares(&self, rows: usize) -> Vec<f64> {
        let mut sums = vec![0.0; self.width];
        for row in self.rows(0..rows) {
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value * value);
        }
        sums
    }
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f64], at: usize) -> f64x8<S> {
    f64x8::from_slice(simd, &values[at..at + LANES])
}

#[inline(always)]
pub(crate) fn store<S: Simd>(vector: f64x8<S>, values: &mut [f64], at: usize) {
    vector.store_slice(&mut values[at..at + LANES]);
}

#[inline(always)]
pub(crate) fn add<S: Simd>(vector: f64x8<S>, values: &mut [f64], at: usize) {
    store(load(vector.simd, values, at) + vector, values, at);
}

/// Calls `take(row, column, vector)` for each vector of the tile at `row` and `column`.
#[inline(always)]
pub(crate) fn visit<S: Simd>(
    tile: Tile<S>,
    row: usize,
    column: usize,
    mut take: impl FnMut(usize, usize, f64x8<S>),
) {
    for (offset, [low, high]) in tile.into_iter().enumerate() {
        take(row + offset, column, low);
        take(row + offset, column + LANES, high);
    }
}

#[inline(always)]
pub(crate) fn sum<S: Simd>(vector: f64x8<S>) -> f64 {
    let lanes = vector.to_array();
    ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6]))
        + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]))
}

/// The greatest of `value(start)` over vectors from `0..width`, and its first position.
#[inline(always)]
pub(crate) fn greatest<S: Simd>(
    simd: S,
    width: usize,
    mut value: impl FnMut(usize) -> f64x8<S>,
) -> (f64, usize) {
    let mut positions = f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    let (mut highest, mut at) = (f64x8::splat(simd, f64::NEG_INFINITY), positions);
    for start in (0..width).step_by(LANES) {
        let values = value(start);
        let is_higher = values.simd_gt(highest);
        (highest, at) = (is_higher.select(values, highest), is_higher.select(positions, at));
        positions += LANES as f64;
    }
    let best = highest.reduce_max();
    (best, highest.simd_eq(best).select(at, positions).reduce_min() as usize)
}

/// Of two rows whose length is a multiple of `LANES`.
pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    dispatch!(Level::new(), simd => {
        let mut sums = f64x8::splat(simd, 0.0);
        for at in (0..left.len()).step_by(LANES) {
            sums = load(simd, left, at).fused(load(simd, right, at), sums);
        }
        sum(sums)
    })
}

/// `exp` of numbers that are at most 700, to a relative error of 1e-14.
#[inline(always)]
pub(crate) fn exp<S: Simd>(exponent: f64x8<S>) -> f64x8<S> {
    // Adding this leaves the nearest integer, plus the exponent bias, in the low bits.
    const ROUNDER: f64 = ((3u64 << 51) + 1023) as f64;
    // The floor keeps products of a few results clear of the slow subnormal numbers.
    let exponent = exponent.max(-150.0);
    let rounded = exponent.fused(std::f64::consts::LOG2_E, ROUNDER);
    let rest = (rounded - ROUNDER).fused(-std::f64::consts::LN_2, exponent);
    let mut series = f64x8::splat(exponent.simd, 1.0 / 39_916_800.0);
    for factorial in
        [3_628_800.0, 362_880.0, 40_320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0]
    {
        series = series.fused(rest, 1.0 / factorial);
    }
    series * f64x8::from_bits(rounded.to_bits() << 52)
}

/// Squared distances between the points `row..row + TALL` of `left` and `column..column + WIDE`
/// of `right`. Both hold one of the `dimensions` in each row.
#[inline(always)]
pub(crate) fn distances<S: Simd>(
    simd: S,
    left: &Matrix,
    right: &Matrix,
    dimensions: usize,
    row: usize,
    column: usize,
) -> Tile<S> {
    let mut tile = [[f64x8::splat(simd, 0.0); 2]; TALL];
    for (left, right) in left.rows(0..dimensions).zip(right.rows(0..dimensions)) {
        let right = [load(simd, right, column), load(simd, right, column + LANES)];
        for (sums, &left) in tile.iter_mut().zip(&left[row..row + TALL]) {
            for (sum, right) in sums.iter_mut().zip(right) {
                let difference = right - left;
                *sum = difference.fused(difference, *sum);
            }
        }
    }
    tile
}

/// Squared distances between `point` and the points `column..column + WIDE` of `points`.
#[inline(always)]
pub(crate) fn distances_to<S: Simd>(
    simd: S,
    point: &[f64],
    points: &Matrix,
    column: usize,
) -> [f64x8<S>; 2] {
    let mut sums = [f64x8::splat(simd, 0.0); 2];
    for (&own, others) in point.iter().zip(points.rows(0..point.len())) {
        for (half, sum) in sums.iter_mut().enumerate() {
            let difference = load(simd, others, column + half * LANES) - own;
            *sum = difference.fused(difference, *sum);
        }
    }
    sums
}

#[inline(always)]
fn add_outer_product<S: Simd>(
    simd: S,
    tile: &mut Tile<S>,
    left: [f64; TALL],
    right: &[f64],
    column: usize,
) {
    let right = [load(simd, right, column), load(simd, right, column + LANES)];
    for (sums, left) in tile.iter_mut().zip(left) {
        for (sum, right) in sums.iter_mut().zip(right) {
            *sum = right.fused(left, *sum);
        }
    }
}

/// A tile of `leftᵀ right`, summed over the rows `inner`.
#[inline(always)]
pub(crate) fn product<S: Simd>(
    simd: S,
    left: &Matrix,
    right: &Matrix,
    inner: Range<usize>,
    row: usize,
    column: usize,
) -> Tile<S> {
    let mut tile = [[f64x8::splat(simd, 0.0); 2]; TALL];
    for (left, right) in left.rows(inner.clone()).zip(right.rows(inner)) {
        let left = &left[row..row + TALL];
        add_outer_product(simd, &mut tile, [left[0], left[1], left[2], left[3]], right, column);
    }
    tile
}

/// Where the stored part of a symmetric matrix's row begins: with the tile on the diagonal.
#[inline(always)]
pub(crate) fn diagonal_tile(row: usize) -> usize {
    row / WIDE * WIDE
}

#[inline(always)]
fn factors_above(upper: &Matrix, first: usize, row: usize) -> [f64; TALL] {
    std::array::from_fn(|offset| upper.row(first + offset)[row])
}

/// Replaces a positive definite matrix by the upper triangular `U` for which it is `UᵀU`.
/// Pivots that rounding has worn below `least_pivot` are raised to it.
#[inline(always)]
pub(crate) fn cholesky<S: Simd>(simd: S, matrix: &mut Matrix, least_pivot: f64) {
    for first in (0..matrix.height).step_by(TALL) {
        let columns = diagonal_tile(first)..matrix.width;
        for column in columns.clone().step_by(WIDE) {
            let tile = product(simd, matrix, matrix, 0..first, first, column);
            matrix.subtract(tile, first, column);
        }
        for row in first..first + TALL {
            let factors = factors_above(matrix, first, row);
            let taken: f64 = factors[..row - first].iter().map(|factor| factor * factor).sum();
            let pivot = (matrix.row(row)[row] - taken).max(least_pivot).sqrt();
            matrix.eliminate(simd, row, first..row, factors, 1.0 / pivot, columns.clone());
            matrix.row_mut(row)[columns.start..row].fill(0.0);
            matrix.row_mut(row)[row] = pivot;
        }
    }
}

/// Replaces `right` by `U⁻ᵀ right`. If `right` is lower triangular, so is the result, and half
/// of the work is saved.
#[inline(always)]
pub(crate) fn solve_transposed<S: Simd>(
    simd: S,
    upper: &Matrix,
    right: &mut Matrix,
    is_triangular: bool,
) {
    for first in (0..upper.height).step_by(TALL) {
        let columns = 0..if is_triangular { diagonal_tile(first) + WIDE } else { right.width };
        for column in columns.clone().step_by(WIDE) {
            let inner = if is_triangular { column } else { 0 }..first;
            let tile = product(simd, upper, right, inner, first, column);
            right.subtract(tile, first, column);
        }
        for row in first..first + TALL {
            let (factors, scale) = (factors_above(upper, first, row), 1.0 / upper.row(row)[row]);
            right.eliminate(simd, row, first..row, factors, scale, columns.clone());
        }
    }
}

/// Sets the lower triangle of `inverse` to `U⁻ᵀ`.
#[inline(always)]
pub(crate) fn invert_transposed<S: Simd>(simd: S, upper: &Matrix, inverse: &mut Matrix) {
    for row in 0..upper.height.next_multiple_of(TALL) {
        inverse.row_mut(row)[..diagonal_tile(row) + WIDE].fill(0.0);
        inverse.row_mut(row)[row] = 1.0;
    }
    solve_transposed(simd, upper, inverse, true);
}

/// Replaces `values` by `(UᵀU)⁻¹ values`.
#[inline(always)]
pub(crate) fn solve<S: Simd>(simd: S, upper: &Matrix, values: &mut [f64]) {
    for row in 0..upper.height {
        values[row] /= upper.row(row)[row];
        let (done, rest) = values[..upper.height].split_at_mut(row + 1);
        for (value, factor) in rest.iter_mut().zip(&upper.row(row)[row + 1..]) {
            *value -= factor * done[row];
        }
    }
    for row in (0..upper.height).rev() {
        let own = std::mem::take(&mut values[row]);
        let mut later = f64x8::splat(simd, 0.0);
        for column in (row / LANES * LANES..upper.height).step_by(LANES) {
            later = load(simd, upper.row(row), column).fused(load(simd, values, column), later);
        }
        values[row] = (own - sum(later)) / upper.row(row)[row];
    }
}

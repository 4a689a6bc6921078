//! Epsilon support vector regression, by sequential minimal optimisation.
//!
//! It minimises `wᵀKw / 2 - yᵀw + epsilon |w|₁` with `Σw = 0` and `|w| <= c`, moving weight between
//! the two rows that promise most (Fan, Chen and Lin's second-order choice, as in LIBSVM).

use std::collections::VecDeque;

use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};

use crate::dense::{self, LANES, TALL, WIDE, greatest, load};
use crate::kernel::{Kernel, KernelSpace};
use crate::{Learner, Model, Training};

const TOLERANCE: f64 = 1e-3;
/// Badly scaled columns can stall the descent; it ends after this many steps per row.
const MOST_STEPS_PER_ROW: usize = 1000;
/// 256 MB.
const MOST_CACHED_VALUES: usize = 1 << 25;

#[derive(Clone, Copy, Debug)]
pub struct SupportVectors {
    pub c: f64,
    pub epsilon: f64,
    pub kernel: Kernel,
}

/// Rows of the kernel matrix, computed a tile's height at a time; the oldest make room.
struct KernelRows<'a> {
    space: &'a KernelSpace,
    strips: Vec<Vec<f64>>,
    ages: VecDeque<usize>,
}

impl KernelRows<'_> {
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, row: usize, spared: usize) {
        let (strip, points) = (row / TALL, &self.space.points);
        if !self.strips[strip].is_empty() {
            return;
        }
        let mut values = vec![];
        if self.ages.len() > 2 && self.ages.len() * TALL * points.width() > MOST_CACHED_VALUES {
            let oldest = self.ages.remove(usize::from(self.ages[0] == spared / TALL));
            values = std::mem::take(&mut self.strips[oldest.unwrap_or(strip)]);
        }
        values.resize(TALL * points.width(), 0.0);
        for column in (0..points.width()).step_by(WIDE) {
            let tile = self.space.tile(simd, points, strip * TALL, column);
            dense::visit(
                tile,
                0,
                column,
                #[inline(always)]
                |row, column, value| {
                    dense::store(value, &mut values, row * points.width() + column);
                },
            );
        }
        self.strips[strip] = values;
        self.ages.push_back(strip);
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[f64] {
        let width = self.space.points.width();
        &self.strips[row / TALL][row % TALL * width..][..width]
    }
}

impl SupportVectors {
    /// What the penalty adds to the slope when a weight rises, and when it falls.
    fn penalty_slopes(&self, weight: f64) -> (f64, f64) {
        let signed = |is_positive: bool| if is_positive { self.epsilon } else { -self.epsilon };
        let rising = if weight < self.c { signed(weight >= 0.0) } else { f64::INFINITY };
        (rising, if weight > -self.c { signed(weight > 0.0) } else { f64::NEG_INFINITY })
    }

    /// The weights and the offset.
    #[inline(always)]
    fn solve<S: Simd>(&self, simd: S, space: &KernelSpace, target: &[f64]) -> (Vec<f64>, f64) {
        let (rows, width) = (target.len(), space.points.width());
        let mut kernel =
            KernelRows { space, strips: vec![vec![]; width / TALL], ages: VecDeque::new() };
        let (mut weights, mut slopes, mut diagonal) =
            (vec![0.0; rows], vec![0.0; width], vec![0.0; width]);
        let (mut rising, mut falling) =
            (vec![f64::INFINITY; width], vec![f64::NEG_INFINITY; width]);
        for row in 0..rows {
            slopes[row] = -target[row];
            (rising[row], falling[row]) = self.penalty_slopes(0.0);
            let tile =
                space.tile(simd, &space.points, row / TALL * TALL, dense::diagonal_tile(row));
            diagonal[row] = tile[row % TALL][row % WIDE / LANES].to_array()[row % LANES];
        }
        let mut steps = 0;
        loop {
            let (descent, up) = greatest(
                simd,
                width,
                #[inline(always)]
                |at| -(load(simd, &slopes, at) + load(simd, &rising, at)),
            );
            kernel.fill(simd, up, up);
            let (of_up, mut widest) = (kernel.row(up), f64x8::splat(simd, f64::NEG_INFINITY));
            let (_, down) = greatest(
                simd,
                width,
                #[inline(always)]
                |at| {
                    let gap = load(simd, &slopes, at) + load(simd, &falling, at) + descent;
                    widest = widest.max(gap);
                    let curvature =
                        load(simd, &diagonal, at) + diagonal[up] - load(simd, of_up, at) * 2.0;
                    gap * gap.abs() / curvature.max(1e-12)
                },
            );
            let violation = widest.reduce_max();
            steps += 1;
            if !violation.is_finite() || violation < TOLERANCE || steps > MOST_STEPS_PER_ROW * rows
            {
                return (weights, descent - violation / 2.0);
            }
            kernel.fill(simd, down, up);
            let (of_up, of_down) = (kernel.row(up), kernel.row(down));
            let curvature = (diagonal[up] + diagonal[down] - 2.0 * of_up[down]).max(1e-12);
            // The penalty has a kink at 0, so a step ends there.
            let top = if weights[up] < 0.0 { 0.0 } else { self.c };
            let bottom = if weights[down] > 0.0 { 0.0 } else { -self.c };
            let step = ((slopes[down] + falling[down] + descent) / curvature)
                .min(top - weights[up])
                .min(weights[down] - bottom);
            weights[up] = if step == top - weights[up] { top } else { weights[up] + step };
            weights[down] =
                if step == weights[down] - bottom { bottom } else { weights[down] - step };
            for row in [up, down] {
                (rising[row], falling[row]) = self.penalty_slopes(weights[row]);
            }
            for ((slope, up), down) in slopes.iter_mut().zip(of_up).zip(of_down) {
                *slope += step * (up - down);
            }
        }
    }
}

impl Learner for SupportVectors {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        let space = KernelSpace::new(self.kernel, training);
        let target = space.scaling.targets(training.target);
        let (weights, offset) = dispatch!(Level::new(), simd => self.solve(simd, &space, &target));
        space.into_model(&weights, offset)
    }
}

//! A differentiable rule: per feature a lower cut, an upper cut and a weight.

use fearless_simd::prelude::*;

use super::adam::Adam;
use super::column::Column;
use super::vector::{Block, LANES, Vector, exp, splat};

/// Keeps a test's reciprocal, and the mixture's weights, finite.
pub const EPSILON: f32 = 1e-5;
const RATE: f64 = 0.02;
/// How far a cut may leave its feature's range, as a share of the range.
const MARGIN: f32 = 0.2;

/// The lower cuts, upper cuts and weights of sixteen features, or a gradient by them.
pub type Parameters<S> = [Vector<S>; 3];

pub struct SoftRule<S: Simd> {
    simd: S,
    features: usize,
    pub parameters: Vec<Parameters<S>>,
    pub temperature: f32,
    limits: Vec<[Vector<S>; 2]>,
    adam: Adam<S>,
}

/// One feature's test at sixteen values.
#[derive(Clone, Copy)]
pub struct Test<S: Simd> {
    /// `(1 + ε) / (p + ε)`, where `p` is the degree to which the value passes.
    pub reciprocal: Vector<S>,
    /// The temperature times the reciprocal's derivative by the lower cut.
    pub by_lower: Vector<S>,
    /// Minus the temperature times its derivative by the upper cut.
    pub by_upper: Vector<S>,
}

impl<S: Simd> SoftRule<S> {
    /// The rule that spans every feature's range.
    pub fn new(simd: S, columns: &[Column], temperature: f32) -> Self {
        let (mut parameters, mut limits) = (Vec::new(), Vec::new());
        for columns in columns.chunks(LANES) {
            let pack =
                |value: fn(&Column) -> f32| Block::pack(columns.iter().map(value))[0].load(simd);
            let (least, most) = (pack(|column| column.range().0), pack(|column| column.range().1));
            let margin = (most - least) * MARGIN;
            parameters.push([least, most, pack(|_| 1.0)]);
            limits.push([least - margin, most + margin]);
        }
        let adam = Adam::new(simd, RATE, 3 * parameters.len());
        Self { simd, features: columns.len(), parameters, temperature, limits, adam }
    }

    /// The feature's weight, or zero once that has turned negative. It then has no gradient and
    /// only its momentum, which points down: the feature has left the rule for good.
    #[inline(always)]
    pub fn weight(&self, column: usize) -> f32 {
        self.parameters[column / LANES][2][column % LANES].max(0.0)
    }

    /// The columns that are still in the rule.
    pub fn live(&self) -> Vec<usize> {
        (0..self.features).filter(|&column| self.weight(column) > 0.0).collect()
    }

    #[inline(always)]
    pub fn total_weight(&self) -> f32 {
        let mut total = splat(self.simd, 0.0);
        for [_, _, weights] in &self.parameters {
            total += weights.max(0.0);
        }
        total.reduce_sum()
    }

    #[inline(always)]
    pub fn test(&self, column: usize, values: Vector<S>) -> Test<S> {
        let [lower, upper, _] = &self.parameters[column / LANES];
        let sharpness = 1.0 / self.temperature;
        let below = exp((lower[column % LANES] - values) * sharpness);
        let above = exp((values - upper[column % LANES]) * sharpness);
        let inverse = below + above + 1.0;
        let damping = 1.0 / (inverse * EPSILON + 1.0);
        let scaled = damping * (1.0 + EPSILON);
        Test {
            reciprocal: inverse * scaled,
            by_lower: below * scaled * damping,
            by_upper: above * scaled * damping,
        }
    }

    /// One update along `gradient`, whose cuts are first scaled by `cut_scale` and whose norm is
    /// then clipped to the number of features.
    pub fn step(&mut self, gradient: &mut [Parameters<S>], cut_scale: f32) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let mut squares = splat(self.simd, 0.0);
                for [lower, upper, weights] in &mut *gradient {
                    (*lower, *upper) = (*lower * cut_scale, *upper * cut_scale);
                    squares += *lower * *lower + *upper * *upper + *weights * *weights;
                }
                let clip = (self.features as f32 / (squares.reduce_sum().sqrt() + 1e-6)).min(1.0);
                for slope in gradient.as_flattened_mut() {
                    *slope *= clip;
                }
                self.adam.climb(self.parameters.as_flattened_mut(), gradient.as_flattened());
                for ([lower, upper, _], &[least, most]) in
                    self.parameters.iter_mut().zip(&self.limits)
                {
                    let (low, high) = (lower.min(*upper), lower.max(*upper));
                    (*lower, *upper) = (low.max(least).min(most), high.max(least).min(most));
                }
            },
        );
    }

    /// Whether each row's membership exceeds one half.
    pub fn members(&self, columns: &[Column], rows: usize) -> Vec<bool> {
        let mut sums = vec![0.0; rows];
        for column in self.live() {
            let Column { codes, values, .. } = &columns[column];
            let term = |block: Block| {
                (self.test(column, block.load(self.simd)).reciprocal * self.weight(column))
                    .to_array()
            };
            let terms: Vec<_> =
                Block::pack(values.iter().copied()).into_iter().flat_map(term).collect();
            sums.iter_mut().zip(codes).for_each(|(sum, &code)| *sum += terms[code as usize]);
        }
        let limit = 2.0 * self.total_weight();
        sums.iter().map(|&sum| sum < limit).collect()
    }
}

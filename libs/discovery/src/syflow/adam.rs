//! The Adam optimiser (Kingma and Ba, 2015) with its usual constants, climbing a gradient.

use fearless_simd::prelude::*;

use super::vector::{Vector, keep, splat};

const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.999;
const EPSILON: f32 = 1e-8;
/// Smaller gradients and means count as zero: subnormal numbers are very slow on some processors.
const NEGLIGIBLE: f32 = 1e-17;

pub struct Adam<S: Simd> {
    rate: f64,
    /// The running mean of the gradient, and of its square.
    moments: Vec<[Vector<S>; 2]>,
    /// What is left of the moments' zero start.
    bias: [f64; 2],
}

impl<S: Simd> Adam<S> {
    pub fn new(simd: S, rate: f64, vectors: usize) -> Self {
        Self { rate, moments: vec![[splat(simd, 0.0); 2]; vectors], bias: [1.0; 2] }
    }

    #[inline(always)]
    pub fn climb(&mut self, parameters: &mut [Vector<S>], gradient: &[Vector<S>]) {
        let decay = |bias: f64, rate| if bias > 1e-20 { bias * rate } else { 0.0 };
        self.bias = [decay(self.bias[0], MEAN_DECAY), decay(self.bias[1], SQUARE_DECAY)];
        let step = (self.rate / (1.0 - self.bias[0])) as f32;
        let spread_scale = (1.0 / (1.0 - self.bias[1]).sqrt()) as f32;
        for ((parameter, &slope), [mean, square]) in
            parameters.iter_mut().zip(gradient).zip(&mut self.moments)
        {
            let slope = flush(slope);
            *mean = flush(*mean * MEAN_DECAY as f32 + slope * (1.0 - MEAN_DECAY) as f32);
            *square = *square * SQUARE_DECAY as f32 + slope * slope * (1.0 - SQUARE_DECAY) as f32;
            *parameter += *mean * step / (square.sqrt() * spread_scale + EPSILON);
        }
    }
}

#[inline(always)]
fn flush<S: Simd>(values: Vector<S>) -> Vector<S> {
    keep(values.abs().simd_gt(NEGLIGIBLE), values)
}

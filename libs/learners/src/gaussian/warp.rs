//! The scale on which the process sees the target.

use crate::columns::{mean, range};

/// Targets as offsets from their centre: of the logarithms if all are positive.
pub(super) struct Target {
    pub is_logged: bool,
    centre: f64,
    pub offsets: Vec<f64>,
    /// Predicted offsets are kept within this.
    bounds: (f64, f64),
}

/// A Box-Cox transform followed by standardization. Power 0 suits effects that multiply, 1 those
/// that add, and -1 rates whose inverses add.
#[derive(Clone, Copy, Default)]
pub(super) struct Warp {
    /// For offsets up to 0, and for those above.
    powers: [f64; 2],
    mean: f64,
    pub deviation: f64,
}

impl Warp {
    fn power_at(self, offset: f64) -> f64 {
        self.powers[usize::from(offset > 0.0)]
    }

    /// The logarithm of the transform's derivative.
    pub fn log_slope(self, offset: f64) -> f64 {
        self.power_at(offset) * offset
    }
}

fn box_cox(offset: f64, power: f64) -> f64 {
    if power == 0.0 { offset } else { libm::expm1(power * offset) / power }
}

impl Target {
    pub fn new(values: &[f64]) -> Self {
        let is_logged = values.iter().all(|&value| value > 0.0);
        let scaled = |&value: &f64| if is_logged { libm::log(value) } else { value };
        let mut offsets: Vec<f64> = values.iter().map(scaled).collect();
        let centre = mean(&offsets);
        offsets.iter_mut().for_each(|offset| *offset -= centre);
        let (low, high) = range(&offsets);
        let margin = (high - low) / 2.0;
        Self { is_logged, centre, offsets, bounds: (low - margin, high + margin) }
    }

    pub fn first(&self, rows: usize) -> Self {
        Self { offsets: self.offsets[..rows].to_vec(), ..*self }
    }

    /// The warp and the warped targets. The power is greater by `bend` above the centre, and less below.
    pub fn warp(&self, power: f64, bend: f64) -> (Warp, Vec<f64>) {
        // Targets that span hundreds of orders of magnitude would overflow.
        let most = 30.0 / (self.bounds.1 - self.bounds.0);
        let powers = [power - bend, power + bend]
            .map(|power| if self.is_logged { power.clamp(-most, most) } else { 0.0 });
        let shape = Warp { powers, ..Warp::default() };
        let mut values: Vec<f64> =
            self.offsets.iter().map(|&offset| box_cox(offset, shape.power_at(offset))).collect();
        let mean = mean(&values);
        let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
        let deviation = (squares / values.len() as f64).sqrt().max(1e-150);
        values.iter_mut().for_each(|value| *value = (*value - mean) / deviation);
        (Warp { powers, mean, deviation }, values)
    }

    /// The derivatives of the negative log likelihood by the power and the bend. They move the
    /// `warped` targets, the Jacobian of their standardization, and the noise.
    pub fn slopes(
        &self,
        warp: Warp,
        warped: &[f64],
        weights: &[f64],
        by_noise: &[f64],
    ) -> [f64; 2] {
        if !self.is_logged {
            return [0.0; 2];
        }
        let (rows, Warp { mean, deviation, .. }) = (warped.len() as f64, warp);
        let mean_weight = weights.iter().sum::<f64>() / rows;
        let misfit =
            warped.iter().zip(weights).map(|(own, weight)| own * weight).sum::<f64>() / rows;
        let mut sums = [0.0; 2];
        for (row, &offset) in self.offsets.iter().enumerate() {
            let (value, power) = (mean + deviation * warped[row], warp.power_at(offset));
            let by_power = if (power * offset).abs() < 1e-5 {
                offset * offset / 2.0
            } else {
                offset * value + (offset - value) / power
            };
            let by_value = (weights[row] - mean_weight + warped[row] * (1.0 - misfit)) / deviation;
            sums[usize::from(offset > 0.0)] += by_value * by_power + (by_noise[row] - 1.0) * offset;
        }
        [sums[1] + sums[0], sums[1] - sums[0]]
    }

    /// How far, in offsets, a warped `reach` leads below and above a warped value.
    pub fn reaches(&self, warp: Warp, value: f64, reach: f64) -> [f64; 2] {
        let [low, own, high] =
            [value - reach, value, value + reach].map(|at| self.unwarp(warp, at));
        [own - low, high - own]
    }

    /// The offset that a warped value stands for.
    pub fn unwarp(&self, warp: Warp, value: f64) -> f64 {
        let value = warp.mean + warp.deviation * value;
        let power = warp.power_at(value);
        let offset =
            if power == 0.0 { value } else { libm::log1p((power * value).max(-1.0)) / power };
        offset.clamp(self.bounds.0, self.bounds.1)
    }

    pub fn value(&self, offset: f64) -> f64 {
        if self.is_logged {
            libm::exp((self.centre + offset).min(700.0))
        } else {
            self.centre + offset
        }
    }
}

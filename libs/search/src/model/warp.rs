//! The scale on which values are modelled: the logarithm of their height above a floor.
//!
//! A floor just below the best value spreads the good trials and squeezes the terrible ones, and a
//! distant floor leaves the scale linear. Neither the unit nor the zero of the values matters.

/// So many of the first values show the whole space, before trials crowd around the best.
const EARLY: usize = 10;

/// How far a typical value lies above the least, or 0 if none does. Values are in the order told.
pub(crate) fn spread(values: &[f64]) -> f64 {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    typical_lead(&values[..values.len().min(EARLY)], least).max(typical_lead(values, least))
}

/// The median distance from `least` of the values above it, or 0.
pub(crate) fn typical_lead(values: &[f64], least: f64) -> f64 {
    let mut above: Vec<f64> = values.iter().copied().filter(|&value| value > least).collect();
    match above.len() {
        0 => 0.0,
        count => *above.select_nth_unstable_by(count / 2, f64::total_cmp).1 - least,
    }
}

/// Like a warp for a height above 0, and its mirror image below.
pub(crate) fn signed_log(height: f64) -> f64 {
    libm::log1p(height.abs().min(f64::MAX)).copysign(height)
}

#[derive(Clone, Copy)]
pub(super) struct Warp {
    least: f64,
    /// How far the floor lies below the least value.
    depth: f64,
}

impl Warp {
    /// `number` is standard normal.
    pub fn new(values: &[f64], number: f64) -> Self {
        let least = values.iter().copied().fold(f64::INFINITY, f64::min);
        let spread = spread(values);
        let depth = libm::exp(number) * if spread > 0.0 { spread } else { 1.0 };
        Self { least, depth: depth.clamp(f64::MIN_POSITIVE, f64::MAX) }
    }

    /// Minus infinity at and below the floor.
    pub fn apply(&self, value: f64) -> f64 {
        libm::log1p(self.height(value).clamp(-1.0, f64::MAX))
    }

    /// Above the least value, in depths.
    pub fn height(&self, value: f64) -> f64 {
        (value - self.least) / self.depth
    }

    pub fn invert(&self, warped: f64) -> f64 {
        self.least + self.depth * libm::expm1(warped)
    }

    pub fn depth(&self) -> f64 {
        self.depth
    }

    /// The warped values, and the summed logarithms of the warp's slopes at them. One value's worth
    /// is left out for the unknown mean, or a deeper floor would always seem likelier.
    pub fn apply_all(&self, values: &[f64]) -> (Vec<f64>, f64) {
        let warped: Vec<f64> = values.iter().map(|&value| self.apply(value)).collect();
        let count = warped.len() as f64;
        let mean_slope = -warped.iter().sum::<f64>() / count - libm::log(self.depth);
        (warped, (count - 1.0) * mean_slope)
    }
}

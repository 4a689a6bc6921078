//! Values as places between knots.
//!
//! An option's values are spaced by rank, so `1, 10, 100` are as evenly spread as `1, 2, 3`.
//! The process then stretches each gap between two knots as the data suggest.

const MOST_KNOTS: usize = 17;
/// How many gaps a value may lie outside the knots before it counts as no further away.
const MOST_OVERSHOOT: f64 = 4.0;

pub(super) struct Knots(Vec<f64>);

impl Knots {
    /// `values` are at least two, and ascend.
    pub fn among(values: &[f64]) -> Self {
        let count = values.len().min(MOST_KNOTS);
        Self((0..count).map(|index| values[index * (values.len() - 1) / (count - 1)]).collect())
    }

    /// A guide has mean 0 and deviation 1. With one gap, an effect that is linear in it stays so.
    pub fn of_guide() -> Self {
        Self(vec![-1.5, 1.5])
    }

    pub fn gaps(&self) -> usize {
        self.0.len() - 1
    }

    /// How much wider a gap is than the average one, by difference and by ratio, as logarithms.
    pub fn log_widths(&self, gap: usize) -> [f64; 2] {
        let [first, low, high, last] = [0, gap, gap + 1, self.gaps()].map(|at| self.0[at]);
        // Values from 0 or less are counted in first gaps.
        let shift = if first > 0.0 { 0.0 } else { self.0[1] - 2.0 * first };
        let ratio = |low: f64, high: f64| libm::log((high + shift) / (low + shift));
        let shares = [(high - low) / (last - first), ratio(low, high) / ratio(first, last)];
        shares
            .map(|share| if share.is_finite() { share } else { 1.0 })
            .map(|share| libm::log(share * self.gaps() as f64).max(-3.0))
    }

    /// A gap, and how far along it the value lies; outside `0..=1` beyond the knots.
    pub fn locate(&self, value: f64) -> (usize, f64) {
        let gap = self.0.partition_point(|&knot| knot <= value).clamp(1, self.gaps()) - 1;
        let (low, high) = (self.0[gap], self.0[gap + 1]);
        let along = if low > 0.0 && value > 0.0 && high >= 2.0 * low {
            libm::log(value / low) / libm::log(high / low)
        } else {
            (value - low) / (high - low)
        };
        (gap, along.clamp(-MOST_OVERSHOOT, 1.0 + MOST_OVERSHOOT))
    }

    /// A place on a scale where the knots span 0 to 1.
    pub fn rank(&self, (gap, along): (usize, f64)) -> f64 {
        ((gap as f64 + along) / self.gaps() as f64).clamp(0.0, 1.0)
    }
}

//! Descriptive statistics.

use crate::distributions::t_critical;

/// A sum that carries its rounding error along (Neumaier's).
pub fn sum(values: impl IntoIterator<Item = f64>) -> f64 {
    let (mut total, mut lost) = (0.0_f64, 0.0);
    for value in values {
        let next = total + value;
        lost +=
            if total.abs() >= value.abs() { total - next + value } else { value - next + total };
        total = next;
    }
    total + lost
}

/// The mean of at least one value. Equal values give exactly that value.
pub fn mean(values: &[f64]) -> f64 {
    if values.iter().all(|value| *value == values[0]) {
        return values[0];
    }
    sum(values.iter().copied()) / values.len() as f64
}

/// The sum of squared deviations from the mean.
pub(crate) fn squares(values: &[f64]) -> f64 {
    let centre = mean(values);
    sum(values.iter().map(|value| (value - centre) * (value - centre)))
}

/// The standard deviation with divisor n − 1; `None` for fewer than two values.
pub fn deviation(values: &[f64]) -> Option<f64> {
    (values.len() > 1).then(|| (squares(values) / (values.len() - 1) as f64).sqrt())
}

/// At least one observation, in ascending order, so that no statistic depends on row order.
#[derive(Clone, Debug, PartialEq)]
pub struct Observations(Vec<f64>);

impl Observations {
    /// `None` if there are no values.
    pub fn new(mut values: Vec<f64>) -> Option<Self> {
        values.sort_unstable_by(f64::total_cmp);
        (!values.is_empty()).then_some(Self(values))
    }

    pub fn values(&self) -> &[f64] {
        &self.0
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn min(&self) -> f64 {
        self.0[0]
    }

    pub fn max(&self) -> f64 {
        self.0[self.count() - 1]
    }

    pub fn sum(&self) -> f64 {
        sum(self.0.iter().copied())
    }

    pub fn mean(&self) -> f64 {
        mean(&self.0)
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// Interpolates linearly between neighbours, as NumPy and R do by default.
    pub fn quantile(&self, share: f64) -> f64 {
        let position = share.clamp(0.0, 1.0) * (self.count() - 1) as f64;
        let (below, above) = (self.0[position as usize], self.0[position.ceil() as usize]);
        below + (above - below) * position.fract()
    }

    /// The standard deviation with divisor n − 1; `None` for one observation.
    pub fn deviation(&self) -> Option<f64> {
        deviation(&self.0)
    }

    /// Student's interval for the mean, with `confidence` in (0, 1); `None` for one observation.
    pub fn mean_interval(&self, confidence: f64) -> Option<(f64, f64)> {
        let count = self.count() as f64;
        let reach = self.deviation()? / count.sqrt() * t_critical(confidence, count - 1.0);
        Some((self.mean() - reach, self.mean() + reach))
    }

    /// The ends of Tukey's whiskers: the outermost values within 1.5 box lengths of the box.
    pub fn whiskers(&self) -> (f64, f64) {
        let (lower, upper) = (self.quantile(0.25), self.quantile(0.75));
        let reach = 1.5 * (upper - lower);
        let first = self.0.partition_point(|value| *value < lower - reach);
        let last = self.0.partition_point(|value| *value <= upper + reach) - 1;
        (self.0[first].min(lower), self.0[last].max(upper))
    }
}

//! How far predictions are from measurements.

use crate::columns::mean;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// Mean of |predicted - measured| / |measured|, in percent.
    Mape,
    Mae,
    Rmse,
    R2,
}

impl Metric {
    /// A value of it, turned so that lower is better.
    pub fn as_loss(self, value: f64) -> f64 {
        if self == Self::R2 { -value } else { value }
    }

    /// `None` where the metric is undefined: all of them without rows, `Mape` if a measurement is
    /// 0, and `R2` if the measurements are all equal.
    pub fn of(self, measured: &[f64], predicted: &[f64]) -> Option<f64> {
        let mean_of = |loss: fn(f64, f64) -> f64| {
            let losses =
                measured.iter().zip(predicted).map(|(&truth, guess)| loss(guess - truth, truth));
            losses.sum::<f64>() / measured.len() as f64
        };
        let value = match self {
            Self::Mape => 100.0 * mean_of(|error, truth| (error / truth).abs()),
            Self::Mae => mean_of(|error, _| error.abs()),
            Self::Rmse => mean_of(|error, _| error * error).sqrt(),
            Self::R2 if measured.iter().all(|&truth| truth == measured[0]) => return None,
            Self::R2 => {
                let centre = mean(measured);
                let spread = measured.iter().map(|truth| (truth - centre) * (truth - centre));
                1.0 - mean_of(|error, _| error * error) * measured.len() as f64
                    / spread.sum::<f64>()
            }
        };
        value.is_finite().then_some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_answers() {
        let of = |metric: Metric| metric.of(&[2.0, -4.0], &[3.0, -7.0]).unwrap();
        assert_eq!(of(Metric::Mape), 62.5);
        assert_eq!(of(Metric::Mae), 2.0);
        assert_eq!(of(Metric::Rmse), 5f64.sqrt());
        assert_eq!(of(Metric::R2), 1.0 - 10.0 / 18.0);
    }

    #[test]
    fn undefined_metrics_are_missing() {
        assert_eq!(Metric::Mape.of(&[0.0, 1.0], &[0.0, 1.0]), None);
        assert_eq!(Metric::R2.of(&[0.1, 0.1, 0.1], &[0.0, 1.0, 2.0]), None);
        assert_eq!(Metric::Mae.of(&[], &[]), None);
    }
}

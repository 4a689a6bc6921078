//! The mean change of some configurations, and its interval.

use std::f64::consts::SQRT_2;

use knobwise_statistics::{mean, t_critical};
use serde::{Deserialize, Serialize};

use crate::Changes;

const CONFIDENCE: f64 = 0.95;
/// From this many configurations on, their scatter says more than a threshold does.
const ENOUGH_WITHOUT_RUNS: usize = 4;

/// A change of a geometric mean with its 95% interval, all in percent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub change: f64,
    pub low: f64,
    pub high: f64,
}

/// The change that the logarithm of a ratio stands for. It is finite.
pub fn percent(log: f64) -> f64 {
    100.0 * libm::expm1(log.min(200.0))
}

/// Of logarithms.
pub(crate) struct Mean {
    pub centre: f64,
    /// The sum of the squared distances from it.
    pub squares: f64,
    error: f64,
    freedom: f64,
}

impl Changes {
    /// Its error pools the scatter of the `rows` with their noise, whose variance is multiplied by `scale`.
    pub(crate) fn mean(&self, rows: &[usize], scale: f64) -> Mean {
        let logs: Vec<f64> = rows.iter().map(|&row| self.logs[row]).collect();
        let (centre, count) = (mean(&logs), rows.len() as f64);
        let squares = logs.iter().map(|log| (log - centre) * (log - centre)).sum::<f64>();
        let noise = rows.iter().map(|&row| self.noise.variance(row)).sum::<f64>() / count;
        let trusted = match self.noise.is_assumed && rows.len() >= ENOUGH_WITHOUT_RUNS {
            true => 0.0,
            false => self.noise.trusted(self.noise.freedom(rows.iter().copied()), rows.len()),
        };
        let freedom = trusted + count - 1.0;
        let error = ((trusted * scale * noise + squares) / freedom / count).sqrt();
        Mean { centre, squares, error, freedom }
    }
}

impl Mean {
    /// The interval reaches `luck` more standard errors down, or if that is negative, up.
    pub fn estimate(&self, luck: f64) -> Estimate {
        let reach = t_critical(CONFIDENCE, self.freedom);
        Estimate {
            change: percent(self.centre),
            low: percent(self.centre - (reach + luck.max(0.0)) * self.error),
            high: percent(self.centre + (reach - luck.min(0.0)) * self.error),
        }
    }
}

/// A rule is reported only if its z-score exceeds a `hurdle`, so one that barely did has likely
/// been lucky. Returns by how many standard errors that widens the inner end of its interval,
/// which is then that of a normal distribution without its middle.
pub(crate) fn luck(score: f64, hurdle: f64) -> f64 {
    let above = |z: f64| libm::erfc(z / SQRT_2) / 2.0;
    let score = score.max(hurdle);
    let is_too_low = |truth: f64| {
        let reported = above(hurdle - truth) + above(hurdle + truth);
        above(score - truth) < reported * (1.0 - CONFIDENCE) / 2.0
    };
    let plain = score - 1.96;
    let (mut low, mut high) = (-2.0_f64, plain);
    for _ in 0..40 {
        let middle = low.midpoint(high);
        if is_too_low(middle) { low = middle } else { high = middle }
    }
    plain - high
}

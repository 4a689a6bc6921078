//! The changes of the configurations that two contexts share.

use libm::log;
use serde::{Deserialize, Serialize};

use crate::estimate::{Estimate, percent};
use crate::noise::{Noise, Reading};

/// Whether a configuration has changed beyond noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Same,
    Higher,
    Lower,
}

/// Its layout is part of the cache's format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Changes {
    /// Of the later value over the earlier one.
    pub(crate) logs: Vec<f64>,
    directions: Vec<Direction>,
    pub(crate) noise: Noise,
    /// A change of so many percent or less is none.
    pub(crate) threshold: f64,
}

impl Changes {
    /// `pairs` holds each configuration's earlier and later reading. With `in_rounds`, runs of the
    /// same number were made close together. `None` if nothing tells the noise: no reading has a
    /// deviation, and there is no `threshold`.
    pub fn new(pairs: &[[Reading; 2]], threshold: Option<f64>, in_rounds: bool) -> Option<Self> {
        let logs: Vec<f64> =
            pairs.iter().map(|[before, after]| log(after.value) - log(before.value)).collect();
        let noise = Noise::new(pairs, &logs, threshold, in_rounds)?;
        let known = pairs.iter().flatten().filter_map(|it| Some(it.deviation? / it.value));
        let usual = knobwise_statistics::Observations::new(known.collect()).map(|it| it.median());
        let direction = |[before, after]: &[Reading; 2]| {
            let own = [before, after].into_iter().filter_map(|it| it.deviation).reduce(f64::max);
            let assumed = usual.filter(|_| threshold.is_none()).map(|share| share * before.value);
            let least = (2.0 * own.or(assumed).unwrap_or(0.0))
                .max(threshold.unwrap_or(0.0) / 100.0 * before.value);
            match after.value - before.value {
                difference if difference > least => Direction::Higher,
                difference if -difference > least => Direction::Lower,
                _ => Direction::Same,
            }
        };
        let directions = pairs.iter().map(direction).collect();
        Some(Self { logs, directions, noise, threshold: threshold.unwrap_or(0.0) })
    }

    /// For each configuration, the logarithm of its later value over its earlier one.
    pub fn logs(&self) -> &[f64] {
        &self.logs
    }

    pub fn directions(&self) -> &[Direction] {
        &self.directions
    }

    /// The percentage of the configurations, if there are any.
    pub fn share(&self, direction: Direction) -> Option<f64> {
        let count = self.directions.iter().filter(|&&own| own == direction).count();
        (!self.logs.is_empty()).then(|| 100.0 * count as f64 / self.logs.len() as f64)
    }

    /// The change of the geometric mean, if there are any configurations.
    pub fn overall(&self) -> Option<Estimate> {
        let rows: Vec<usize> = (0..self.logs.len()).collect();
        (!rows.is_empty()).then(|| self.mean(&rows, 1.0).estimate(0.0))
    }

    pub(crate) fn exceeds_threshold(&self, log: f64) -> bool {
        percent(log).abs() > self.threshold
    }
}

//! A prediction's values as the cache holds them, so that they outlive the learner's version.

use knobwise_learners::Interval;
use knobwise_space::Configurations;
use serde::{Deserialize, Serialize};

use super::Predicted;
use crate::data::dataset::Dataset;

/// The order of the fields is part of the cache's format.
#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    configurations: Configurations,
    values: Vec<f64>,
    /// Empty if no interval was asked for.
    bounds: Vec<[f64; 2]>,
    is_measured: Vec<bool>,
    is_unseen: Vec<bool>,
}

impl Stored {
    pub fn of(table: &Predicted, with_bounds: bool) -> Self {
        let bounded = if with_bounds { &table.values[..] } else { &[] };
        Self {
            configurations: table.configurations.clone(),
            values: table.values.iter().map(|row| row.predicted).collect(),
            bounds: bounded.iter().map(|row| [row.low, row.high]).collect(),
            is_measured: table.is_measured.clone(),
            is_unseen: table.is_unseen.clone(),
        }
    }

    pub fn table(&self, sample: &Dataset) -> Predicted {
        let interval = |(row, &predicted): (usize, &f64)| {
            let [low, high] = self.bounds.get(row).copied().unwrap_or([predicted; 2]);
            Interval { low, predicted, high }
        };
        Predicted {
            features: sample.encoding().features(sample.space(), &self.configurations),
            configurations: self.configurations.clone(),
            values: self.values.iter().enumerate().map(interval).collect(),
            is_measured: self.is_measured.clone(),
            is_unseen: self.is_unseen.clone(),
        }
    }
}

//! The settings that every tree learner has.

use knobwise_numeric::Features;
use serde::Deserialize;

use crate::tree::Limits;

/// How many columns a node chooses among. Fractions are rounded down, to at least one.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MaxFeatures {
    All,
    Sqrt,
    Log2,
    #[serde(untagged)]
    Count(usize),
    #[serde(untagged)]
    Share(f64),
}

/// A number of training rows. A share is rounded up.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum RowCount {
    Count(usize),
    Share(f64),
}

impl RowCount {
    fn of(self, rows: usize) -> usize {
        match self {
            Self::Count(count) => count.min(rows + 1),
            Self::Share(share) => (share * rows as f64).ceil() as usize,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub max_depth: Option<u32>,
    pub max_features: MaxFeatures,
    pub min_samples_leaf: RowCount,
    pub min_samples_split: RowCount,
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            max_depth: None,
            max_features: MaxFeatures::All,
            min_samples_leaf: RowCount::Count(1),
            min_samples_split: RowCount::Count(2),
        }
    }
}

impl Shape {
    pub(crate) fn depth(&self) -> u32 {
        self.max_depth.unwrap_or(u32::MAX)
    }

    pub(crate) fn limits(&self, features: &Features) -> Limits {
        let columns = features.columns().len().max(1);
        let max_features = match self.max_features {
            MaxFeatures::All => columns,
            MaxFeatures::Sqrt => columns.isqrt(),
            MaxFeatures::Log2 => columns.ilog2() as usize,
            MaxFeatures::Count(count) => count,
            MaxFeatures::Share(share) => (share * columns as f64) as usize,
        };
        let min_leaf = self.min_samples_leaf.of(features.rows()).max(1);
        Limits {
            max_features: max_features.clamp(1, columns),
            min_leaf,
            min_split: self.min_samples_split.of(features.rows()).max(2 * min_leaf),
            depth: self.depth(),
        }
    }
}

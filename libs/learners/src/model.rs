//! What every learner and every model can do.

use knobwise_numeric::Features;

use crate::{Ensemble, RandomForest, SharedWork};

/// What a learner learns from: at least one row, and one finite target for each.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub features: &'a Features,
    pub target: &'a [f64],
    pub seed: u64,
}

/// A method with its settings.
pub trait Learner: Send + Sync {
    fn fit(&self, training: Training) -> Box<dyn Model>;

    /// The same model as `fit`, sooner if `shared` has seen the same features and target.
    fn fit_sharing(&self, training: Training, _shared: &SharedWork) -> Box<dyn Model> {
        self.fit(training)
    }

    /// The same model as `fit`, from the `costly_part` of an earlier fit to the same training.
    fn rebuild(&self, training: Training, _costly_part: &[u8]) -> Box<dyn Model> {
        self.fit(training)
    }

    /// Lets a search over forests fit each family once.
    fn as_forest(&self) -> Option<RandomForest> {
        None
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub predicted: f64,
    pub high: f64,
}

impl Interval {
    pub fn exactly(value: f64) -> Self {
        Self { low: value, predicted: value, high: value }
    }
}

pub trait Model: Send + Sync {
    /// `features` has the training columns in the same order, with any levels.
    fn predict(&self, features: &Features) -> Vec<f64>;

    /// One line for people: a formula, or what was chosen.
    fn describe(&self) -> String;

    /// Predictions with bounds meant to hold the share `level` of new measurements.
    fn intervals(&self, _features: &Features, _level: f64) -> Option<Vec<Interval>> {
        None
    }

    /// What is worth storing, because finding it again is slow. Most models are quick to refit.
    fn costly_part(&self) -> Vec<u8> {
        vec![]
    }

    fn trees(&self) -> Option<&Ensemble> {
        None
    }
}

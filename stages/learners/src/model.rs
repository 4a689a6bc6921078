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

    /// Lets a search over forests fit each family once.
    fn as_forest(&self) -> Option<RandomForest> {
        None
    }
}

pub trait Model: Send + Sync {
    /// `features` has the training columns in the same order, with any levels.
    fn predict(&self, features: &Features) -> Vec<f64>;

    /// One line for people: a formula, or what was chosen.
    fn describe(&self) -> String;

    fn trees(&self) -> Option<&Ensemble> {
        None
    }
}

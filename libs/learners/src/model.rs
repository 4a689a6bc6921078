//! What every learner and every model can do.

use knobwise_numeric::Features;
use knobwise_wording::{Message, require};

use crate::{Ensemble, Extent, RandomForest, SharedWork};

/// Squares of larger numbers, and sums of them, would overflow.
const LARGEST_LEARNT: f64 = 1e100;

/// What a learner learns from, as level codes. It must pass [`Self::check`].
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub features: &'a Features,
    pub target: &'a [f64],
    pub seed: u64,
}

impl Training<'_> {
    /// Refuses rows that `learner` cannot take.
    pub fn check(self, learner: &dyn Learner) -> Result<(), Message> {
        require!(!self.target.is_empty(), "there is no measured row to learn from");
        let columns = self.features.columns().iter().map(|column| (&*column.name, &*column.levels));
        for (name, values) in columns.chain([("the target", self.target)]) {
            require!(
                values.iter().all(|value| value.abs() <= LARGEST_LEARNT),
                "{name} has a value beyond ±{LARGEST_LEARNT:e}"; "use a larger unit"
            );
        }
        learner.check_target(self.target)
    }
}

/// A method with its settings.
pub trait Learner: Send + Sync {
    fn check_target(&self, _target: &[f64]) -> Result<(), Message> {
        Ok(())
    }

    fn fit(&self, training: Training) -> Box<dyn Model>;

    /// The same model as `fit`, sooner if `shared` has seen the same features and target.
    fn fit_sharing(&self, training: Training, _shared: &SharedWork) -> Box<dyn Model> {
        self.fit(training)
    }

    /// The same model as `fit`, from the `saved_state` of an earlier fit to the same training.
    fn restore(&self, training: Training, _saved_state: &[u8]) -> Box<dyn Model> {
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

/// Lists of what measuring some rows might give. Rows that are alike err alike.
pub type Plausible = Vec<Vec<f64>>;

pub trait Model: Send + Sync {
    /// `features` has the training columns in the same order, with any levels.
    fn predict(&self, features: &Features) -> Vec<f64>;

    /// One line for people: a formula, or what was chosen.
    fn describe(&self) -> String;

    /// Predictions with bounds meant to hold the share `level` of new measurements.
    fn intervals(&self, _features: &Features, _level: f64) -> Option<Vec<Interval>> {
        None
    }

    /// So many lists, if it knows how its errors at these rows hang together.
    fn plausible(&self, _features: &Features, _count: usize) -> Option<Plausible> {
        None
    }

    /// What is worth storing, because finding it again is slow. Most models are quick to refit.
    fn saved_state(&self) -> Vec<u8> {
        vec![]
    }

    /// If it is a formula, each term with its coefficient. The constant is the term `1`.
    fn terms(&self) -> Option<Vec<(String, f64)>> {
        None
    }

    /// The values that it can speak about, if they are more than those of its training rows.
    fn extent(&self) -> Option<Extent> {
        None
    }

    fn trees(&self) -> Option<&Ensemble> {
        None
    }
}

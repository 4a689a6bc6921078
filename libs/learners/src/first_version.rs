//! The models that release 0.2.0 stored for the learners whose saved state has changed since.

use crate::auto::Blend;
use crate::gaussian::{Plan, Processes};
use crate::{Learner, Model, Training};

/// Restores such a model to the bit. Without a saved state, it fits today's learner.
#[derive(Clone, Copy, Debug)]
pub enum FirstVersion {
    Auto,
    GaussianProcess,
}

impl Learner for FirstVersion {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        self.restore(training, &[])
    }

    fn restore(&self, training: Training, saved_state: &[u8]) -> Box<dyn Model> {
        let plan = Plan { is_first_version: true, ..Plan::for_rows(training.target.len()) };
        match self {
            Self::Auto => Box::new(Blend::planned(training, plan, saved_state)),
            Self::GaussianProcess => Box::new(Processes::restore(training, plan, saved_state)),
        }
    }
}

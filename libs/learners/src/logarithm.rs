//! Any learner, on the logarithm of a positive target.

use knobwise_numeric::Features;

use crate::{Ensemble, Learner, Model, Training};

pub struct OnLogarithm(pub Box<dyn Learner>);

struct Exponential(Box<dyn Model>);

fn logarithms(target: &[f64]) -> Vec<f64> {
    target.iter().map(|&value| libm::log(value)).collect()
}

/// Finite, however far a model extrapolates.
fn exponentials(mut logs: Vec<f64>) -> Vec<f64> {
    logs.iter_mut().for_each(|log| *log = libm::exp(log.min(300.0)));
    logs
}

impl Learner for OnLogarithm {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        Box::new(Exponential(
            self.0.fit(Training { target: &logarithms(training.target), ..training }),
        ))
    }
}

impl Model for Exponential {
    fn predict(&self, features: &Features) -> Vec<f64> {
        exponentials(self.0.predict(features))
    }

    fn describe(&self) -> String {
        format!("exp({})", self.0.describe())
    }

    fn trees(&self) -> Option<&Ensemble> {
        self.0.trees()
    }
}

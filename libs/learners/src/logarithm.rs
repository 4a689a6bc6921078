//! Any learner, on the logarithm of a positive target.

use knobwise_numeric::Features;
use knobwise_wording::{Message, require};

use crate::{Ensemble, Learner, Model, Training};

pub struct OnLogarithm(pub Box<dyn Learner>);

struct Exponential(Box<dyn Model>);

pub(crate) fn logarithms(target: &[f64]) -> Vec<f64> {
    target.iter().map(|&value| libm::log(value)).collect()
}

/// Finite, however far a model extrapolates.
fn exponentials(mut logs: Vec<f64>) -> Vec<f64> {
    logs.iter_mut().for_each(|log| *log = libm::exp(log.min(300.0)));
    logs
}

impl Learner for OnLogarithm {
    fn check_target(&self, target: &[f64]) -> Result<(), Message> {
        let others = target.iter().filter(|&&value| value <= 0.0).count();
        require!(
            others == 0,
            "transform" => "`transform: log` needs a positive target, but {others} of {} training rows have 0 or less", target.len();
            "use `transform: none`"
        );
        Ok(())
    }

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

    fn terms(&self) -> Option<Vec<(String, f64)>> {
        self.0.terms()
    }

    fn trees(&self) -> Option<&Ensemble> {
        self.0.trees()
    }
}

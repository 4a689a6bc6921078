//! A learner with intervals, kept from predicting far above all that it has seen.
//!
//! An inferred scale can be steep at its upper end, where a slight doubt becomes a factor of 100.

use knobwise_numeric::Features;

use crate::columns::range;
use crate::{Interval, Learner, Model, Training};

const LEVEL: f64 = 0.9;
/// A prediction keeps half of its excess if its lower bound is this far below it, as logarithms.
const HALVING_DOUBT: f64 = 0.3;

/// A prediction exceeds the largest of positive targets only as far as the model is sure of it.
pub struct Tempered(pub Box<dyn Learner>);

struct Capped {
    model: Box<dyn Model>,
    largest: f64,
}

impl Learner for Tempered {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        self.restore(training, &[])
    }

    fn restore(&self, training: Training, saved_state: &[u8]) -> Box<dyn Model> {
        let (model, (least, largest)) =
            (self.0.restore(training, saved_state), range(training.target));
        if least > 0.0 { Box::new(Capped { model, largest }) } else { model }
    }
}

impl Capped {
    fn temper(&self, features: &Features, mut predicted: Vec<f64>) -> Vec<f64> {
        let above: Vec<u32> = (0..features.rows() as u32)
            .filter(|&row| predicted[row as usize] > self.largest)
            .collect();
        let intervals = self.model.intervals(&features.take(&above), LEVEL).unwrap_or_default();
        for (row, interval) in above.into_iter().zip(intervals) {
            let doubt = libm::log(interval.predicted / interval.low) / HALVING_DOUBT;
            let value = &mut predicted[row as usize];
            *value = self.largest * libm::pow(*value / self.largest, 1.0 / (1.0 + doubt * doubt));
        }
        predicted
    }
}

impl Model for Capped {
    fn predict(&self, features: &Features) -> Vec<f64> {
        self.temper(features, self.model.predict(features))
    }

    fn intervals(&self, features: &Features, level: f64) -> Option<Vec<Interval>> {
        let own = self.model.intervals(features, level)?;
        let tempered = self.temper(features, own.iter().map(|row| row.predicted).collect());
        let around = |(row, predicted): (Interval, f64)| Interval {
            low: row.low.min(predicted),
            predicted,
            high: row.high.max(predicted),
        };
        Some(own.into_iter().zip(tempered).map(around).collect())
    }

    fn describe(&self) -> String {
        self.model.describe()
    }

    fn saved_state(&self) -> Vec<u8> {
        self.model.saved_state()
    }
}

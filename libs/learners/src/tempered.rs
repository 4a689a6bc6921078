//! A learner with intervals, kept from predicting far above all that it has seen.
//!
//! An inferred scale can be steep at its upper end, where a slight doubt becomes a factor of 100.

use std::sync::OnceLock;

use knobwise_numeric::{Features, Random};

use crate::columns::{range, take};
use crate::trend::Trend;
use crate::{Extent, Interval, Learner, Model, Plausible, Training};

const LEVEL: f64 = 0.9;
/// A prediction keeps half of its excess if its lower bound is this far below it, as logarithms.
const HALVING_DOUBT: f64 = 0.3;
/// A trend is looked for in this many training rows.
const MOST_TREND_ROWS: usize = 200;

/// A prediction exceeds the largest of positive targets only as far as the model is sure of it,
/// or as far as a clear trend leads.
pub struct Tempered(pub Box<dyn Learner>);

struct Capped {
    model: Box<dyn Model>,
    largest: f64,
    extent: Extent,
    trend_rows: (Features, Vec<f64>),
    trend: OnceLock<Option<Trend>>,
}

impl Learner for Tempered {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        self.restore(training, &[])
    }

    fn restore(&self, training: Training, saved_state: &[u8]) -> Box<dyn Model> {
        let (model, (least, largest)) =
            (self.0.restore(training, saved_state), range(training.target));
        if least <= 0.0 {
            return model;
        }
        let mut kept = (0..training.target.len() as u32).collect();
        Random::new(0, "trend").thin(&mut kept, MOST_TREND_ROWS);
        let trend_rows = (training.features.take(&kept), take(training.target, &kept));
        let extent = Extent::new(training.features);
        Box::new(Capped { model, largest, extent, trend_rows, trend: OnceLock::new() })
    }
}

impl Capped {
    /// For each row, how high a prediction may be without being sure. Beyond the measured values a
    /// process doubts whatever it has seen, so there a trend speaks for it.
    fn ceilings(&self, features: &Features) -> Vec<f64> {
        let (is_unseen, mut ceilings) =
            (self.extent.unseen(features), vec![self.largest; features.rows()]);
        let (known, target) = &self.trend_rows;
        let find = || Trend::find(Training { features: known, target, seed: 0 });
        if is_unseen.contains(&true)
            && let Some(trend) = self.trend.get_or_init(find)
        {
            for (row, value) in trend.predict(features).into_iter().enumerate() {
                if is_unseen[row] {
                    ceilings[row] = self.largest.max(value);
                }
            }
        }
        ceilings
    }

    fn temper(&self, features: &Features, mut predicted: Vec<f64>) -> Vec<f64> {
        let above: Vec<u32> = (0..features.rows() as u32)
            .filter(|&row| predicted[row as usize] > self.largest)
            .collect();
        let asked = features.take(&above);
        let intervals = self.model.intervals(&asked, LEVEL).unwrap_or_default();
        for ((row, interval), ceiling) in
            above.into_iter().zip(intervals).zip(self.ceilings(&asked))
        {
            let doubt = libm::log(interval.predicted / interval.low) / HALVING_DOUBT;
            let value = &mut predicted[row as usize];
            if *value > ceiling {
                *value = ceiling * libm::pow(*value / ceiling, 1.0 / (1.0 + doubt * doubt));
            }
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

    fn plausible(&self, features: &Features, count: usize) -> Option<Plausible> {
        self.model.plausible(features, count)
    }

    fn describe(&self) -> String {
        self.model.describe()
    }

    fn saved_state(&self) -> Vec<u8> {
        self.model.saved_state()
    }

    fn extent(&self) -> Option<Extent> {
        self.model.extent()
    }
}

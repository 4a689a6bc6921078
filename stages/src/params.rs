//! Parameters that several stages have, and what their values mean.

use std::ops::Bound::Excluded;

use knobwise_engine::{Param, Type};
use knobwise_learners::Metric;

pub(crate) const METRIC_NAMES: [&str; 4] = ["mape", "mae", "rmse", "r2"];
pub(crate) const METRICS: [Metric; 4] = [Metric::Mape, Metric::Mae, Metric::Rmse, Metric::R2];

pub(crate) fn metric_param(about: &'static str) -> Param {
    Param::new("metric", Type::Choice(&METRIC_NAMES), about).default("mape")
}

pub(crate) fn metric_named(name: &str) -> Metric {
    METRICS[METRIC_NAMES.iter().position(|known| *known == name).expect("a declared metric")]
}

/// Why a metric has no value on rows that exist.
pub(crate) fn why_undefined(name: &str) -> String {
    let reason = match metric_named(name) {
        Metric::Mape => "a measurement is 0",
        Metric::R2 => "the measurements tested together are all equal",
        Metric::Mae | Metric::Rmse => "the errors overflow",
    };
    format!("`{name}` is undefined, since {reason}")
}

pub(crate) fn test_param() -> Param {
    let about =
        "The measured rows to test on: those outside the sample, all of them, or the sample's.";
    Param::new("test", Type::Choice(&["rest", "all", "sample"]), about).default("rest")
}

pub(crate) fn interval_param(about: &'static str) -> Param {
    Param::new("interval", share(), about)
}

/// The numbers strictly between 0 and 1.
pub(crate) fn share() -> Type {
    Type::number((Excluded(0.0), Excluded(1.0)))
}

knobwise_engine::choice! {
    /// What later steps take for the valid configurations.
    pub(crate) enum Reach { Model = "model", Measured = "measured" }
}

/// Whether samples of a step's data are drawn from the whole model.
pub(crate) fn space_param() -> Param {
    let about = "What later steps sample and predict: all valid configurations of the model, or only the measured ones.";
    Param::new("space", Reach::TYPE, about).default("model")
}

pub(crate) const NOTHING_LEFT: &str = "every measured row is in the sample, so none is left to test on; draw a smaller sample, or set `test: all` for the error on the training rows";

/// The first of `names` that stands among them twice.
pub(crate) fn repeated(names: &[String]) -> Option<&String> {
    itertools::Itertools::duplicates(names.iter()).next()
}

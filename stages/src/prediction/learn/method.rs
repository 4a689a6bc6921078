//! What `learn` and `tune` need to know of a learner.

use anyhow::{Context, Result, anyhow, ensure};
use knobwise_engine::{Arguments, Param, Type};
use knobwise_learners::{Learner, OnLogarithm};
use serde_json::{Map, Value};

use crate::data::dataset::Measured;

/// Squares of larger numbers, and sums of them, would overflow.
const LARGEST_LEARNT: f64 = 1e100;

#[derive(Clone, Copy)]
pub(crate) struct LearnerMethod {
    pub name: &'static str,
    pub about: &'static str,
    /// Raised whenever the same settings and rows give other predictions. What changes must
    /// leave version 1 within reach of [`super::first_version`].
    pub version: u32,
    /// Without `seed`.
    pub params: fn() -> Vec<Param>,
    pub is_seeded: bool,
    /// What `tune` tries unless it is told otherwise; `None` if there is nothing to tune.
    pub grid: Option<fn() -> Value>,
    pub most_rows: usize,
    pub learner: fn(&Arguments) -> Box<dyn Learner>,
}

/// What trees and linear models can take.
pub(super) const MANY_ROWS: usize = 10_000_000;

pub(super) fn transform() -> Param {
    let about = "With `log` it learns the logarithm of the target, which makes errors relative and effects multiply.";
    Param::new("transform", Type::Choice(&["none", "log"]), about).default("none")
}

pub(super) fn standardize() -> Param {
    let about =
        "Scales every option and the target to mean 0 and deviation 1 on the training rows first.";
    Param::new("standardize", Type::Bool, about).default(true)
}

pub(super) fn count(most: i64) -> Type {
    Type::Integer { min: 1, max: most }
}

pub(super) fn is_on_logarithm(settings: &Arguments) -> bool {
    settings.value_if_declared("transform").is_some_and(|transform| transform == "log")
}

impl LearnerMethod {
    pub fn named(name: &str) -> Result<&'static Self> {
        let found = super::METHODS.iter().find(|method| method.name == name);
        found
            .copied()
            .with_context(|| format!("this version has no learner `{name}`; run the study again"))
    }

    /// Checks settings and fills in the defaults. A `seed` among them is left out.
    pub fn settings(&self, mut given: Map<String, Value>) -> Result<Arguments> {
        given.remove("seed");
        Arguments::from_json(&(self.params)(), &given).map_err(|problem| anyhow!(problem))
    }

    /// The learner, if it can take these rows.
    pub fn for_rows(&self, settings: &Arguments, rows: &Measured) -> Result<Box<dyn Learner>> {
        let (count, target) = (rows.target.len(), &rows.target);
        ensure!(count > 0, "there is no measured row to learn from");
        ensure!(
            count <= self.most_rows,
            "`{}` takes up to {} rows, but there are {count}; draw a smaller sample, or use `auto`",
            self.name,
            self.most_rows
        );
        let columns = rows.features.columns().iter().map(|column| (&*column.name, &column.levels));
        for (name, values) in columns.chain([("the target", target)]) {
            ensure!(
                values.iter().all(|value| value.abs() <= LARGEST_LEARNT),
                "{name} has a value beyond ±{LARGEST_LEARNT:e}; use a larger unit"
            );
        }
        let learner = (self.learner)(settings);
        if !is_on_logarithm(settings) {
            return Ok(learner);
        }
        let others = target.iter().filter(|&&value| value <= 0.0).count();
        ensure!(
            others == 0,
            "`transform: log` needs a positive target, but {others} of {count} training rows have 0 or less; use `transform: none`"
        );
        Ok(Box::new(OnLogarithm(learner)))
    }
}

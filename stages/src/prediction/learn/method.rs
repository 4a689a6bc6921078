//! What `learn` and `tune` need to know of a learner.

use anyhow::{Result, anyhow};
use knobwise_engine::Arguments;
use knobwise_learners::Learner;
use knobwise_wording::require;
use serde_json::Value;

use super::settings::{AnyBuilder, Configured, Settings};
use crate::data::dataset::Measured;

#[derive(Clone, Copy)]
pub(crate) struct LearnerMethod {
    pub name: &'static str,
    pub about: &'static str,
    /// Raised whenever the same settings and rows give other predictions. What changes must
    /// leave version 1 within reach of `first_version.rs`.
    pub version: u32,
    pub is_seeded: bool,
    /// What `tune` tries unless it is told otherwise; `None` if there is nothing to tune.
    pub grid: Option<fn() -> Value>,
    pub most_rows: usize,
    /// Its struct of settings has no `seed`.
    pub builder: &'static dyn AnyBuilder,
}

/// What trees and linear models can take.
pub(super) const MANY_ROWS: usize = 10_000_000;

impl LearnerMethod {
    fn check(&self, settings: &Settings) -> Result<Arguments> {
        Arguments::from_json(&self.builder.declared().0, &settings.0)
            .map_err(|problem| anyhow!(problem))
    }

    /// Checks settings and fills in the defaults.
    pub fn complete(&self, settings: &Settings) -> Result<Settings> {
        Ok(Settings(self.check(settings)?.to_json()))
    }

    pub fn configure(&self, settings: &Settings) -> Result<Configured> {
        self.builder.build(&self.check(settings)?)
    }

    /// The learner, if it can take these rows.
    pub fn for_rows(&self, settings: &Settings, rows: &Measured) -> Result<Box<dyn Learner>> {
        let count = rows.target.len();
        require!(
            count <= self.most_rows,
            "`{}` takes up to {} rows, but there are {count}", self.name, self.most_rows;
            "draw a smaller sample, or use `auto`"
        );
        let learner = self.configure(settings)?.learner;
        rows.training(0).check(learner.as_ref())?;
        Ok(learner)
    }
}

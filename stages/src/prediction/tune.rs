//! `tune`: chooses a learner's settings by cross-validation inside the training sample.

mod candidates;
mod pooled;

use anyhow::{Context, Result, ensure};
use knobwise_engine::{
    Arguments, Cell, Declaration, Message, Method, Output, Param, Registry, Type,
};
use knobwise_learners::{Learner, cross_validate};

use crate::data::dataset::Dataset;
use crate::params::{metric_named, metric_param, why_undefined};
use crate::prediction::learn::{LearnerMethod, MEASURED, METHODS, Scope, TUNING, Tuning};

pub fn register(registry: &mut Registry) {
    for method in METHODS.iter().filter(|method| method.grid.is_some()) {
        registry.add(Tune(method));
    }
    registry.add(pooled::Pool);
}

/// Of the search. A learner's later versions add to it.
const VERSION: u32 = 2;

fn declaration() -> Declaration {
    Declaration::new("tune", "Chooses a learner's settings by cross-validation inside the training sample, for `learn` to use.")
        .output(&TUNING)
        .columns(&["candidate", "chosen", "tuning"])
        .more_columns("the tuned settings and the metric")
}

struct Tune(&'static LearnerMethod);

impl Method for Tune {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let repeats = "Averages over this many seeds of the learner, from `seed` on.";
        let declaration = declaration()
            .method(self.0.name, self.0.about)
            .version(VERSION - 1 + self.0.version)
            .input(&MEASURED)
            .params(candidates::params(self.0))
            .params([
                Param::new(
                    "folds",
                    Type::integer(2),
                    "The number of folds; one per row if there are fewer rows.",
                )
                .default(5),
                metric_param("What to compare on the held-out rows."),
                Param::seed(),
            ])
            .params(self.0.is_seeded.then(|| {
                Param::new("repeats", Type::Integer { min: 1, max: 1000 }, repeats).default(1)
            }));
        if self.0.name == "random-forest" { declaration.by_default() } else { declaration }
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        candidates::check(params)
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let (sample, params) = (cell.input::<Dataset>(0)?, cell.params);
        let rows = sample.measured()?;
        ensure!(
            rows.target.len() >= 2,
            "cross-validation needs two measured rows, but there are {}; draw a larger sample",
            rows.target.len()
        );
        let candidates = candidates::list(params);
        let learner =
            |index: usize| self.0.for_rows(&self.0.settings(candidates.settings(index))?, &rows);
        let learners = (0..candidates.values.len()).map(learner).collect::<Result<Vec<_>>>()?;
        let learners: Vec<&dyn Learner> = learners.iter().map(AsRef::as_ref).collect();

        let metric: String = params.get("metric");
        let repeats = if self.0.is_seeded { params.get("repeats") } else { 1 };
        let errors = cross_validate(
            &learners,
            rows.training(params.get("seed")),
            params.get("folds"),
            repeats,
            metric_named(&metric),
        );
        let tuning =
            Tuning::new(self.0.name.into(), Scope::PerCell, metric.clone(), candidates, errors);
        let tuning =
            tuning.with_context(|| format!("{}; set another `metric`", why_undefined(&metric)))?;
        let notes = sample.unmeasured_note();
        Ok(Output::new(tuning.made_on(sample)).with_notes(notes))
    }
}

//! `tune`: chooses a learner's settings by cross-validation inside the training sample.

mod candidates;
mod pooled;

use anyhow::Result;
use knobwise_engine::{
    Cell, Declaration, Group, Message, Method, Output, Param, Parameters, Registry, Type, choice,
    parameters,
};
use knobwise_learners::{Learner, cross_validate, validate_on};
use knobwise_wording::{message, require};

use crate::data::dataset::Dataset;
use crate::prediction::learn::{LearnerMethod, MEASURED, METHODS, Scope, TUNING, Tuning};
use crate::prediction::metric::Metric;
use crate::prediction::test_rows::all_rows;
use candidates::Grid;

pub fn register(registry: &mut Registry) {
    for method in METHODS.iter().filter(|method| method.grid.is_some()) {
        registry.add(Tune(method));
    }
    registry.add(pooled::Pool);
}

/// Of the search. A learner's later versions add to it.
const VERSION: u32 = 3;

fn declaration() -> Declaration {
    Declaration::new("tune", "Chooses a learner's settings by cross-validation inside the training sample, for `learn` to use. To tune a program's options, use `optimize`.")
        .output(&TUNING)
        .columns(&["candidate", "chosen", "tuning"])
        .more_columns("the tuned settings and the metric")
}

choice! {
    enum Tested { Folds = "folds", All = "all" }
}

parameters! {
    struct Search {
        grid: Grid = Grid::declared(),
        test: Tested = Tested::TYPE
            .about("Where candidates are compared: on held-out folds of the sample, or on all measured rows. The latter repeats studies that did so; its errors are too good, and results say `on-test-rows`.")
            .default("folds"),
        folds: usize = Type::integer(2)
            .about("The number of folds; one per row if there are fewer rows.")
            .default(5),
        metric: Metric = Metric::param("What to compare on the held-out rows."),
        seed: u64 = Param::seed(),
        repeats: Option<u64> = Type::Integer { min: 1, max: 1000 }
            .about("Averages over this many seeds of the learner, from `seed` on.")
            .default(1),
    }
}

struct Tune(&'static LearnerMethod);

impl Method for Tune {
    type Parameters = Search;

    fn declaration(&self) -> Declaration {
        let declaration = declaration()
            .method(self.0.name, self.0.about)
            .version(VERSION - 1 + self.0.version)
            .input(&MEASURED);
        if self.0.name == "random-forest" { declaration.by_default() } else { declaration }
    }

    fn parameters(&self) -> Group {
        let mut parameters = Search::declared().with("grid", |grid| Grid::of_learner(grid, self.0));
        parameters.0.retain(|param| self.0.is_seeded || param.name != "repeats");
        parameters
    }

    fn check(&self, search: &Search) -> Result<(), Message> {
        search.grid.check().map_err(|problem| problem.about("grid"))
    }

    fn run(
        &self,
        cell: &Cell,
        Search { grid, test, folds, metric, seed, repeats }: Search,
    ) -> Result<Output> {
        let sample = cell.input::<Dataset>(0)?;
        let rows = sample.measured()?;
        require!(
            rows.target.len() >= 2,
            "cross-validation needs two measured rows, but there are {}", rows.target.len();
            "draw a larger sample"
        );
        let candidates = grid.candidates(seed);
        let learner = |index: usize| self.0.for_rows(&candidates.settings(index), &rows);
        let learners = (0..candidates.values.len()).map(learner).collect::<Result<Vec<_>>>()?;
        let learners: Vec<&dyn Learner> = learners.iter().map(AsRef::as_ref).collect();
        let (training, repeats) = (rows.training(seed), repeats.unwrap_or(1));
        let (scope, errors) = match test {
            Tested::Folds => (
                Scope::PerCell,
                cross_validate(&learners, training, folds, repeats, metric.formula()),
            ),
            Tested::All => {
                let all = all_rows(&sample)?;
                let test = (&all.features, &all.target[..]);
                (
                    Scope::OnTestRows,
                    validate_on(&learners, training, test, repeats, metric.formula()),
                )
            }
        };
        let tuning = Tuning::new(self.0.name.into(), scope, metric, candidates, errors)
            .ok_or_else(|| metric.refusal())?;
        let notes = sample.unmeasured_note();
        let leak = (test == Tested::All).then(|| {
            message!("test" => "the settings are chosen on the rows that the model will be tested on, so its error is too good"; "remove `test: all` for an error that holds on new configurations")
        });
        Ok(Output::new(tuning.made_on(sample)).with_notes(notes).with_notes(leak))
    }
}

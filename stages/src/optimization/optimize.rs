//! `optimize`: tries one configuration after another, each chosen by what the earlier ones gave.

use std::path::Path;

use anyhow::Result;
use knobwise_engine::{Cell, Declaration, Digest, Facts, Handle, Message, Method, Output, Work};
use knobwise_search::Method as Strategy;
use knobwise_wording::require;

use super::live::{self};
use super::table;
use crate::data::dataset::{DATA, Dataset, SAMPLE, identity_of};
use crate::outside::Measuring;
use crate::related;
use crate::sections::SEARCHES;

use super::parameters::Optimizing;
use super::task::Task;

pub(super) struct Optimize(pub Strategy);

impl Method for Optimize {
    type Parameters = Optimizing;

    fn declaration(&self) -> Declaration {
        let about = "Searches for the best configuration in few trials, by running a program or by replaying a table. Further inputs are related measurements, which guide it.";
        let declaration = Declaration::new("optimize", about)
            .input(&const { [&DATA, &SAMPLE] })
            .optional_input(&const { [&DATA, &SAMPLE] })
            .more_inputs()
            .output(&DATA)
            .told(crate::statements::SEARCH)
            .observes()
            .rehearses()
            .with_facts()
            .reported(&SEARCHES)
            .columns(&table::COLUMNS)
            .more_columns("the options and the properties");
        match self.0 {
            Strategy::Model => declaration
                .method(
                    "model",
                    "Covers the space, then tries what a model of the trials finds most promising.",
                )
                .by_default()
                .version(2),
            Strategy::Random => {
                declaration.method("random", "Tries random configurations, as a yardstick.")
            }
        }
    }

    fn check(&self, parameters: &Optimizing) -> Result<(), Message> {
        let Optimizing { goals, measure, confirm, .. } = parameters;
        require!(
            !goals.minimize.is_empty() || !goals.maximize.is_empty(),
            "the search has no objective"; "name a property under `minimize` or `maximize`"
        );
        require!(*confirm != 1, "confirm" => "one run gives no interval"; "use 0, or 2 and more");
        if let Some(measuring) = &measure.0 {
            let campaign =
                measuring.campaign(Path::new("")).map_err(|error| error.about("measure"))?;
            goals.objectives(&campaign.procedure.properties())?;
        }
        Ok(())
    }

    fn check_inputs(&self, cell: &Cell, parameters: Optimizing) -> Result<()> {
        match cell.members().iter().all(|input| input.is_present()) {
            true => Task::new(cell, self.0, parameters).map(drop),
            false => Ok(()),
        }
    }

    fn facts(&self, cell: &Cell, parameters: Optimizing) -> Result<Facts> {
        let Some(measuring) = parameters.measure.0 else { return Ok(Facts::new()) };
        let (campaign, ground) = live::ground(cell, &*cell.input::<Dataset>(0)?, &measuring)?;
        live::facts(cell, &campaign, &ground, measuring.machine.as_deref())
    }

    fn command(&self, parameters: &Optimizing) -> Option<String> {
        parameters.measure.0.as_ref().map(Measuring::shown)
    }

    fn runs_alone(&self, parameters: &Optimizing) -> bool {
        parameters.measure.0.as_ref().is_some_and(|measuring| !measuring.concurrent)
    }

    /// At most: which configurations will be tried is not known, nor which will share a build.
    fn work(&self, cell: &Cell, parameters: Optimizing) -> Result<Work> {
        let task = Task::new(cell, self.0, parameters)?;
        let Some(measuring) = &task.parameters.measure.0 else { return Ok(Work::default()) };
        let (mut bench, mut trials) = (task.bench(cell, measuring)?, task.start(task.settings)?);
        trials.run(task.parameters.budget, &task.given()?, |configuration, _| {
            bench.recall(configuration)
        })?;
        let left = task.parameters.budget - trials.own().len();
        let builds = bench.campaign.procedure.build.as_ref().map_or(0, |_| left);
        // Made-up identities, which no other search shares.
        let related: Vec<Digest> = related::inputs(cell)?.iter().map(Handle::digest).collect();
        let search = (measuring.shown(), task.settings, task.input.digest(), related);
        let first = identity_of(Digest::of(format!("{search:?}").as_bytes()));
        let identities =
            |count: usize| (0..count as u128).map(|number| first.wrapping_add(number)).collect();
        Ok(Work {
            runs: identities(task.runs_of(left, &bench.campaign)),
            builds: identities(builds),
        })
    }

    fn run(&self, cell: &Cell, parameters: Optimizing) -> Result<Output> {
        let task = Task::new(cell, self.0, parameters)?;
        match (&task.parameters.measure.0, cell.rehearsal()) {
            (None, _) => task.replay(cell),
            (Some(measuring), None) => task.measure(task.bench(cell, measuring)?, measuring.space),
            (Some(measuring), Some(take)) => {
                task.rehearse(take, &measuring.campaign(cell.folder())?, measuring.space)
            }
        }
    }
}

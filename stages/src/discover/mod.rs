//! `discover`: rules whose rows have an exceptional target.

mod search;
mod subgroups;
mod syflow;
mod wording;

use anyhow::Result;
use knobwise_discovery::{Discoverer, discover, stability};
use knobwise_engine::{
    Cell, Declaration, Kind, Output, Param, ParamError, Params, Registry, Stage, Type,
};

use crate::dataset::{DATA, Dataset, SAMPLE};
pub use subgroups::{COLUMNS, SUBGROUPS, Subgroups, Weighting};

static INPUT: [&Kind; 2] = [&DATA, &SAMPLE];

const METHODS: [Method; 2] = [search::METHOD, syflow::METHOD];

pub fn register(registry: &mut Registry) {
    for method in METHODS {
        registry.add(method);
    }
}

/// One method of discovery.
struct Method {
    /// Adds its name, version and own parameters to what all methods share.
    declare: fn(Declaration) -> Declaration,
    /// Fails if parameters do not go together.
    build: fn(&Params) -> Result<Box<dyn Discoverer>, ParamError>,
}

impl Stage for Method {
    fn declaration(&self) -> Declaration {
        let shared = Declaration::new("discover", "Finds subgroups: rules whose rows have an exceptional target.")
            .input(&INPUT)
            .output(&SUBGROUPS)
            .columns(&COLUMNS)
            .params([
                Param::new("subgroups", Type::Integer { min: 1, max: 100 }, "The most subgroups to find.").default(5),
            ])
            .params(Weighting::params())
            .params([
                Param::new(
                    "resamples",
                    Type::Integer { min: 0, max: 10_000 },
                    "Repeats the discovery on this many bootstrap samples, and reports as `stability` the share that finds each subgroup again.",
                )
                .default(0),
                Param::seed(),
            ]);
        (self.declare)(shared)
    }

    fn check(&self, params: &Params) -> Result<(), ParamError> {
        (self.build)(params).map(drop)
    }

    fn run(&self, cell: &Cell) -> Result<Output> {
        let (params, method) = (cell.params, (self.build)(cell.params)?);
        let dataset = cell.input::<Dataset>(0)?;
        let table = dataset.measured()?;
        let (features, target) = (&table.features, &table.target);
        let discovery = discover(&*method, features, target);
        let members = subgroups::select(&discovery.rules, features)?;
        let resamples = params.get("resamples");
        let stable = (resamples > 0).then(|| {
            stability(&*method, features, target, &members, resamples, params.get("seed"))
        });
        let weighting = Weighting::of(params);
        let subgroups =
            Subgroups::new(dataset, weighting, discovery.rules, &members, target, stable);
        Ok(Output::new(subgroups).with_notes(discovery.notes))
    }
}

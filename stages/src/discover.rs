//! `discover`: rules whose rows have an exceptional target.

mod search;
mod subgroups;
mod syflow;
mod wording;

use anyhow::Result;
use fixedbitset::FixedBitSet;
use knobwise_discovery::{Discoverer, Discovery, discover, stability};
use knobwise_engine::{
    Cell, Declaration, Handle, Kind, Output, Param, ParamError, Params, Registry, Stage, Type,
};
use knobwise_frame::Column;
use knobwise_numeric::Features;

use crate::dataset::{DATA, Dataset, Measured, SAMPLE};
use crate::predict::{PREDICTION, Predicted, Prediction};
pub use subgroups::{COLUMNS, SUBGROUPS, Subgroups, Weighting};

static INPUT: [&Kind; 3] = [&DATA, &SAMPLE, &PREDICTION];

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
        if *cell.members()[0].kind() == PREDICTION {
            let prediction = cell.input::<Prediction>(0)?;
            let Predicted { features, values, is_measured, .. } = prediction.table()?;
            let target: Vec<f64> = values.iter().map(|value| value.predicted).collect();
            let table = Table { features, target: &target, is_measured: Some(is_measured) };
            return self.run_on(cell.params, prediction.sample().clone(), &table);
        }
        let dataset = cell.input::<Dataset>(0)?;
        let Measured { features, target, .. } = &dataset.measured()?;
        self.run_on(cell.params, dataset, &Table { features, target, is_measured: None })
    }
}

/// The rows in which subgroups are looked for.
struct Table<'a> {
    features: &'a Features,
    target: &'a [f64],
    /// Present if some of the target is predicted.
    is_measured: Option<&'a [bool]>,
}

impl Method {
    fn run_on(&self, params: &Params, dataset: Handle<Dataset>, table: &Table) -> Result<Output> {
        let (method, &Table { features, target, is_measured }) = ((self.build)(params)?, table);
        let Discovery { rules, mut notes } = discover(&*method, features, target);
        let members = subgroups::select(&rules, features)?;
        let mut extras = Vec::new();
        if let Some(is_measured) = is_measured {
            let measured =
                |rows: &FixedBitSet| rows.ones().filter(|&row| is_measured[row]).count() as i64;
            extras.push(Column::new("measured_rows", members.iter().map(measured)));
        }
        let resamples = params.get("resamples");
        if resamples > 0 {
            let shares =
                stability(&*method, features, target, &members, resamples, params.get("seed"));
            extras.push(Column::new("stability", shares));
            notes.extend(is_measured.map(|_| {
                "`stability` takes the predictions as given; to see how much the sample matters, sweep its `seed` and `match` the results".to_owned()
            }));
        }
        let weighting = Weighting::of(params);
        let subgroups = Subgroups::new(dataset, weighting, rules, &members, target, extras);
        Ok(Output::new(subgroups).with_notes(notes))
    }
}

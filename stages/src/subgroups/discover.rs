//! `discover`: rules whose rows have an exceptional target.

mod search;
mod subgroups;
mod syflow;
mod wording;

use anyhow::Result;
use fixedbitset::FixedBitSet;
use knobwise_discovery::{Discoverer, Discovery, discover, influential, stability};
use knobwise_engine::{
    Arguments, Cell, Declaration, Handle, Kind, Message, Method, Output, Param, Registry, Type,
};
use knobwise_frame::Column;
use knobwise_numeric::Features;

use crate::data::dataset::{DATA, Dataset, Measured, SAMPLE};
use crate::prediction::predict::{PREDICTION, Predicted, Prediction};
pub use subgroups::{COLUMNS, SUBGROUPS, Subgroups, Weighting};

static INPUT: [&Kind; 3] = [&DATA, &SAMPLE, &PREDICTION];

const NO_EFFECT: &str = "no subgroups: in the measured rows, no option has an effect beyond chance";

const METHODS: [DiscoveryMethod; 2] = [search::METHOD, syflow::METHOD];

pub fn register(registry: &mut Registry) {
    for method in METHODS {
        registry.add(method);
    }
}

type Built = Result<Box<dyn Discoverer>, Message>;

/// One method of discovery.
struct DiscoveryMethod {
    /// Adds its name, version and own parameters to what all methods share.
    declare: fn(Declaration) -> Declaration,
    /// Whether it reports only what exceeds chance. If not, a column says which rules do.
    excludes_chance: bool,
    /// Fails if parameters do not go together.
    build: fn(&Arguments, is_predicted: bool) -> Built,
}

impl Method for DiscoveryMethod {
    type Parameters = Arguments;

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

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        (self.build)(params, false).map(drop)
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        if *cell.members()[0].kind() != PREDICTION {
            let dataset = cell.input::<Dataset>(0)?;
            let measured @ Measured { features, target, .. } = &dataset.measured()?;
            let table = Table { features, target, measured, is_measured: None };
            return self.run_on(cell.params, dataset, &table);
        }
        let prediction = cell.input::<Prediction>(0)?;
        let Predicted { features, values, is_measured, .. } = prediction.table()?;
        let target: Vec<f64> = values.iter().map(|value| value.predicted).collect();
        let measured = &prediction.sample().measured()?;
        let table = Table { features, target: &target, measured, is_measured: Some(is_measured) };
        self.run_on(cell.params, prediction.sample().clone(), &table)
    }
}

/// The rows in which subgroups are looked for.
struct Table<'a> {
    features: &'a Features,
    target: &'a [f64],
    /// The only evidence: the same rows, or those that a prediction was learnt from.
    measured: &'a Measured,
    /// Present if some of the target is predicted.
    is_measured: Option<&'a [bool]>,
}

impl Table<'_> {
    /// The columns that the measured rows show to matter. Any other effect is the model's own.
    fn influential_features(&self) -> Features {
        let verdicts = influential(&self.measured.features, &self.measured.target);
        let columns = self.features.columns().iter().zip(verdicts);
        let kept = columns.filter(|&(_, matters)| matters).map(|(column, _)| column.clone());
        Features::new(self.features.rows(), kept.collect())
    }
}

impl DiscoveryMethod {
    fn run_on(
        &self,
        params: &Arguments,
        dataset: Handle<Dataset>,
        table: &Table,
    ) -> Result<Output> {
        let &Table { target, measured, is_measured, .. } = table;
        let method = (self.build)(params, is_measured.is_some())?;
        let screened =
            (self.excludes_chance && is_measured.is_some()).then(|| table.influential_features());
        let features = screened.as_ref().unwrap_or(table.features);
        let Discovery { rules, mut notes } = match &screened {
            Some(features) if features.columns().is_empty() => {
                Discovery { rules: Vec::new(), notes: vec![NO_EFFECT.to_owned()] }
            }
            _ => discover(&*method, features, target),
        };
        let members = subgroups::select(&rules, features)?;
        let mut extras = Vec::new();
        if !self.excludes_chance {
            extras.push(subgroups::chance_column(&rules, measured));
        }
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

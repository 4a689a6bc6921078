//! `discover`: rules whose rows have an exceptional target.

mod method;
mod search;
mod subgroups;
mod syflow;
mod wording;

use std::marker::PhantomData;

use anyhow::Result;
use fixedbitset::FixedBitSet;
use knobwise_discovery::{Discoverer, Discovery, WithSets, discover, influential, stability};
use knobwise_engine::{Cell, Declaration, Handle, Kind, Method, Output, Registry};
use knobwise_frame::Column;
use knobwise_numeric::Features;
use knobwise_space::Encoding;
use knobwise_wording::{Message, message};

use crate::data::dataset::{DATA, Dataset, Measured, SAMPLE};
use crate::prediction::predict::{PREDICTION, Predicted, Prediction};
pub use method::Weighting;
use method::{DiscoveryMethod, Shared};
pub use subgroups::{COLUMNS, SUBGROUPS, Subgroups};
use wording::Vocabulary;

pub(crate) const ABOUT: &str = "Finds subgroups: rules whose rows have an exceptional target.";

static INPUT: [&Kind; 3] = [&DATA, &SAMPLE, &PREDICTION];

pub fn register(registry: &mut Registry) {
    registry.add(Discover::<search::Searching>(PhantomData));
    registry.add(Discover::<syflow::GradientAscent>(PhantomData));
}

struct Discover<M>(PhantomData<fn(M)>);

impl<M: DiscoveryMethod> Method for Discover<M> {
    type Parameters = M;

    fn declaration(&self) -> Declaration {
        M::declare(
            Declaration::new("discover", ABOUT)
                .reported(&crate::sections::DISCOVERIES)
                .input(&INPUT)
                .told(crate::statements::SUBGROUPS)
                .output(&SUBGROUPS)
                .columns(&COLUMNS),
        )
    }

    fn check(&self, parameters: &M) -> Result<(), Message> {
        parameters.build(false).map(drop)
    }

    fn run(&self, cell: &Cell, parameters: M) -> Result<Output> {
        if *cell.members()[0].kind() != PREDICTION {
            let dataset = cell.input::<Dataset>(0)?;
            let encoding = dataset.encoding().as_numbers(dataset.space());
            let measured @ Measured { features, target, .. } =
                &dataset.measured_for_rules(&encoding)?;
            let table = Table { features, target, measured, is_measured: None };
            return find(&parameters, (dataset, encoding), &table);
        }
        let prediction = cell.input::<Prediction>(0)?;
        let Predicted { configurations, values, is_measured, .. } = prediction.table()?;
        let sample = prediction.sample();
        let encoding = sample.encoding().as_numbers(sample.space());
        let features = &encoding.rule_features(sample.space(), configurations);
        let target: Vec<f64> = values.iter().map(|value| value.predicted).collect();
        let measured = &sample.measured_for_rules(&encoding)?;
        let table = Table { features, target: &target, measured, is_measured: Some(is_measured) };
        find(&parameters, (sample.clone(), encoding), &table)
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

fn find<M: DiscoveryMethod>(
    parameters: &M,
    (dataset, encoding): (Handle<Dataset>, Encoding),
    table: &Table,
) -> Result<Output> {
    let &Shared { weighting, resamples, seed, .. } = parameters.shared();
    let &Table { target, measured, is_measured, .. } = table;
    let method = parameters.build(is_measured.is_some())?;
    let categories = &Vocabulary::new(dataset.space(), &encoding).categories();
    let with_sets = WithSets { method: &*method, categories };
    let method: &dyn Discoverer = if M::EXCLUDES_CHANCE { &with_sets } else { &*method };
    let screened =
        (M::EXCLUDES_CHANCE && is_measured.is_some()).then(|| table.influential_features());
    let features = screened.as_ref().unwrap_or(table.features);
    let Discovery { rules, mut notes } = match &screened {
        Some(features) if features.columns().is_empty() => {
            let note = message!(
                "no subgroups: in the measured rows, no option has an effect beyond chance"
            );
            Discovery { rules: Vec::new(), notes: vec![note] }
        }
        _ => discover(method, features, target),
    };
    let members = subgroups::select(&rules, features)?;
    let mut extras = Vec::new();
    if !M::EXCLUDES_CHANCE {
        extras.push(subgroups::chance_column(&rules, measured));
    }
    if let Some(is_measured) = is_measured {
        let measured =
            |rows: &FixedBitSet| rows.ones().filter(|&row| is_measured[row]).count() as i64;
        extras.push(Column::new("measured_rows", members.iter().map(measured)));
    }
    if resamples > 0 {
        let shares = stability(method, features, target, &members, resamples, seed);
        extras.push(Column::new("stability", shares));
        notes.extend(is_measured.map(|_| {
            message!(
                "`stability` takes the predictions as given";
                "to see how much the sample matters, sweep its `seed` and `match` the results"
            )
        }));
    }
    let subgroups = Subgroups::new((dataset, encoding), weighting, rules, &members, target, extras);
    Ok(Output::new(subgroups).with_notes(notes))
}

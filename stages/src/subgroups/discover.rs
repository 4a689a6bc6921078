//! `discover`: rules whose rows have an exceptional target.

mod finder;
mod method;
mod search;
mod subgroups;
mod syflow;
mod wording;

use std::marker::PhantomData;

use anyhow::Result;
use knobwise_engine::{Cell, Declaration, Kind, Method, Output, Registry};
use knobwise_wording::Message;

use crate::data::dataset::{DATA, Dataset, SAMPLE};
use crate::prediction::predict::{PREDICTION, Prediction};
use finder::{Finder, Found, Whole};
use method::DiscoveryMethod;
pub use method::Weighting;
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
        let is_predicted = *cell.members()[0].kind() == PREDICTION;
        let prediction = is_predicted.then(|| cell.input::<Prediction>(0)).transpose()?;
        let dataset = match &prediction {
            Some(prediction) => prediction.sample().clone(),
            None => cell.input::<Dataset>(0)?,
        };
        let encoding = dataset.encoding().as_numbers(dataset.space());
        let measured = &dataset.measured_for_rules(&encoding)?;
        let finder = Finder {
            parameters: &parameters,
            categories: Vocabulary::new(dataset.space(), &encoding).categories(),
            measured,
        };
        let whole = prediction.as_deref().map(|it| Whole::new(it, &encoding)).transpose()?;
        let (Found { rules, members, extras, notes }, target) = match &whole {
            Some(whole) => (finder.in_prediction(whole)?, &whole.target),
            None => (finder.in_measurements()?, &measured.target),
        };
        let weighting = parameters.shared().weighting;
        let subgroups =
            Subgroups::new((dataset, encoding), weighting, rules, &members, target, extras);
        Ok(Output::new(subgroups).with_notes(notes))
    }
}

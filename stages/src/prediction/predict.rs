//! `predict`: a value for every configuration, measured where the sample has one.

mod predicted;
mod stored;

use std::sync::OnceLock;

use anyhow::Result;
use knobwise_engine::{
    Artifact, Cell, Declaration, Decode, Digest, Handle, Kind, Loader, Method, Output, Reader,
    Registry, choice, parameters,
};
use knobwise_frame::Frame;

use crate::data::dataset::Dataset;
use crate::prediction::learn::{FITTED, Fitted};
use crate::shared_parameters::share;
pub use predicted::Predicted;
use stored::Stored;

pub static PREDICTION: Kind = Kind::of::<Prediction>("prediction");

pub fn register(registry: &mut Registry) {
    registry.add(Predict);
}

pub struct Prediction {
    model: Handle<Fitted>,
    is_of_whole_space: bool,
    level: Option<f64>,
    /// Absent from those of release 0.2.0, which only name their model.
    stored: Option<Stored>,
    table: OnceLock<Predicted>,
}

/// A prediction's model, whether it is of the whole space, and the level of its intervals.
type Head = (Digest, bool, Option<f64>);

impl Prediction {
    fn read(head: Head, stored: Option<Stored>, loader: &Loader) -> Result<Self> {
        let (model, is_of_whole_space, level) = head;
        let (model, table) = (loader.load(model)?, OnceLock::new());
        Ok(Self { model, is_of_whole_space, level, stored, table })
    }

    /// What the model learnt from.
    pub fn sample(&self) -> &Handle<Dataset> {
        self.model.sample()
    }

    pub(crate) fn model(&self) -> &Fitted {
        &self.model
    }

    pub fn table(&self) -> Result<&Predicted> {
        if let Some(table) = self.table.get() {
            return Ok(table);
        }
        let table = match &self.stored {
            Some(stored) => stored.table(self.sample()),
            None => {
                let rows = self.sample().predictable(self.is_of_whole_space)?;
                Predicted::bare(&self.model, rows, self.level)?
            }
        };
        Ok(self.table.get_or_init(|| table))
    }
}

impl Artifact for Prediction {
    fn encode(&self) -> Vec<u8> {
        let head: Head = (self.model.digest(), self.is_of_whole_space, self.level);
        postcard::to_stdvec(&(head, &self.stored)).expect("a prediction serializes")
    }

    fn frame(&self) -> Result<Frame> {
        Ok(Frame::new(self.table()?.columns(
            &self.model,
            self.sample().encoding(),
            self.level.is_some(),
        )?)?)
    }
}

impl Decode for Prediction {
    const TAG: &'static str = "prediction-2";
    const EARLIER: &'static [(&'static str, Reader<Self>)] =
        &[("prediction", |bytes, loader| Self::read(postcard::from_bytes(bytes)?, None, loader))];

    fn decode(bytes: &[u8], loader: &Loader) -> Result<Self> {
        let (head, stored) = postcard::from_bytes(bytes)?;
        Self::read(head, stored, loader)
    }
}

choice! {
    enum Rows { Valid = "valid", Data = "data" }
}

parameters! {
    struct Request {
        rows: Rows = Rows::TYPE
            .about("Which configurations: all valid ones, or those that the data has a row for.")
            .default("valid"),
        interval: Option<f64> = share().about("Adds the bounds of prediction intervals of this level."),
    }
}

struct Predict;

impl Method for Predict {
    type Parameters = Request;

    fn declaration(&self) -> Declaration {
        Declaration::new("predict", "Gives every configuration a value: its measurement if it is in the sample, else the model's prediction.")
            .version(3)
            .input(&FITTED)
            .output(&PREDICTION)
            .columns(&["measured", "unseen", "failed", "low", "high", "tuning"])
            .more_columns("the options and the target")
    }

    fn run(&self, cell: &Cell, Request { rows, interval: level }: Request) -> Result<Output> {
        let (model, is_of_whole_space) = (cell.input::<Fitted>(0)?, rows == Rows::Valid);
        let table =
            Predicted::stated(&model, model.sample().predictable(is_of_whole_space)?, level)?;
        // Few rows, but every column, so that a clash of names fails the cell.
        Frame::new(table.with_each_mark(&model).columns(
            &model,
            model.sample().encoding(),
            level.is_some(),
        )?)?;
        let (note, stored) = (table.unseen_note(), Some(Stored::of(&table, level.is_some())));
        let prediction =
            Prediction { model, is_of_whole_space, level, stored, table: table.into() };
        Ok(Output::new(prediction).with_notes(note))
    }
}

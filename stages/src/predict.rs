//! `predict`: a value for every configuration, measured where the sample has one.

use std::sync::OnceLock;

use anyhow::Result;
use knobwise_engine::{
    Artifact, Cell, Declaration, Decode, Digest, Handle, Kind, Loader, Output, Param, Registry,
    Stage, Type,
};
use knobwise_frame::{Column, Frame};
use knobwise_learners::Interval;
use knobwise_numeric::Features;
use knobwise_space::Configurations;

use crate::dataset::{Dataset, option_columns};
use crate::learn::{FITTED, Fitted};
use crate::params::interval_param;

pub static PREDICTION: Kind = Kind::of::<Prediction>("prediction");

pub fn register(registry: &mut Registry) {
    registry.add(Predict);
}

/// Only the model is stored: its predictions are large, and can be made again exactly.
pub struct Prediction {
    model: Handle<Fitted>,
    is_of_whole_space: bool,
    level: Option<f64>,
    table: OnceLock<Predicted>,
}

/// Configurations with a value each. No measurement outside the sample is among them.
pub struct Predicted {
    pub configurations: Configurations,
    /// In the encoding of the model's sample.
    pub features: Features,
    /// A measured row's bounds equal its measurement.
    pub values: Vec<Interval>,
    pub is_measured: Vec<bool>,
}

impl Predicted {
    pub(crate) fn new(
        model: &Fitted,
        configurations: Configurations,
        level: Option<f64>,
    ) -> Result<Self> {
        let sample = model.sample();
        let features = sample.encoding().features(sample.space(), &configurations);
        let mut values = model.predict(&features, level)?;
        let mut is_measured = vec![false; values.len()];
        let (sampled, target) = (sample.measured_rows()?, &sample.target()?.values);
        for (position, row) in configurations.iter().enumerate() {
            if let Some(row) =
                sample.data().find(row).filter(|row| sampled.binary_search(row).is_ok())
            {
                (values[position], is_measured[position]) =
                    (Interval::exactly(target[row as usize]), true);
            }
        }
        Ok(Self { configurations, features, values, is_measured })
    }

    pub(crate) fn take(&self, rows: &[u32]) -> Self {
        Self {
            configurations: self.configurations.take(rows),
            features: self.features.take(rows),
            values: rows.iter().map(|&row| self.values[row as usize]).collect(),
            is_measured: rows.iter().map(|&row| self.is_measured[row as usize]).collect(),
        }
    }

    pub(crate) fn columns(&self, model: &Fitted, with_bounds: bool) -> Result<Vec<Column>> {
        let sample = model.sample();
        let mut columns: Vec<_> =
            option_columns(sample.space(), sample.encoding(), &self.configurations).collect();
        columns
            .push(Column::new(&sample.target()?.name, self.values.iter().map(|row| row.predicted)));
        columns.push(Column::new("measured", self.is_measured.iter().copied()));
        if with_bounds {
            columns.push(Column::new("low", self.values.iter().map(|row| row.low)));
            columns.push(Column::new("high", self.values.iter().map(|row| row.high)));
        }
        columns.extend(model.tuning_column(self.values.len()));
        Ok(columns)
    }
}

impl Prediction {
    /// What the model learnt from.
    pub fn sample(&self) -> &Handle<Dataset> {
        self.model.sample()
    }

    pub fn table(&self) -> Result<&Predicted> {
        if let Some(table) = self.table.get() {
            return Ok(table);
        }
        let rows = self.sample().predictable(self.is_of_whole_space)?;
        let table = Predicted::new(&self.model, rows, self.level)?;
        Ok(self.table.get_or_init(|| table))
    }
}

impl Artifact for Prediction {
    fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(&(self.model.digest(), self.is_of_whole_space, self.level))
            .expect("a prediction serializes")
    }

    fn frame(&self) -> Result<Frame> {
        Ok(Frame::new(self.table()?.columns(&self.model, self.level.is_some())?)?)
    }
}

impl Decode for Prediction {
    const TAG: &'static str = "prediction";

    fn decode(bytes: &[u8], loader: &Loader) -> Result<Self> {
        let (model, is_of_whole_space, level): (Digest, _, _) = postcard::from_bytes(bytes)?;
        Ok(Self { model: loader.load(model)?, is_of_whole_space, level, table: OnceLock::new() })
    }
}

struct Predict;

impl Stage for Predict {
    fn declaration(&self) -> Declaration {
        let rows = "Which configurations: all valid ones, or those that the data has a row for.";
        Declaration::new("predict", "Gives every configuration a value: its measurement if it is in the sample, else the model's prediction.")
            .input(&FITTED)
            .output(&PREDICTION)
            .params([
                Param::new("rows", Type::Choice(&["valid", "data"]), rows).default("valid"),
                interval_param("Adds the bounds of prediction intervals of this level."),
            ])
            .columns(&["measured", "low", "high", "tuning"])
            .more_columns("the options and the target")
    }

    fn run(&self, cell: &Cell) -> Result<Output> {
        let prediction = Prediction {
            model: cell.input(0)?,
            is_of_whole_space: cell.params.value("rows") == "valid",
            level: cell.params.get("interval"),
            table: OnceLock::new(),
        };
        // No rows, but every column, so that a clash of names fails the cell.
        let header = prediction.table()?.take(&[]);
        Frame::new(header.columns(&prediction.model, prediction.level.is_some())?)?;
        Ok(Output::new(prediction))
    }
}

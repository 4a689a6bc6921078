//! The model of an outside program, of which only its predictions are known.

use anyhow::{Context, Result};
use knobwise_numeric::Features;
use knobwise_space::{Configurations, RowIndex};
use serde::{Deserialize, Serialize};

use crate::data::dataset::Dataset;

/// A prediction for each of [`Self::questions`].
#[derive(Serialize, Deserialize)]
pub(crate) struct Answers {
    pub of_whole_space: bool,
    pub values: Vec<f64>,
}

/// Finds answers by the features of their rows.
pub(super) struct Lookup {
    rows: Configurations,
    index: RowIndex,
    values: Vec<f64>,
}

impl Answers {
    /// The rows that a program is asked about.
    pub fn questions(sample: &Dataset, of_whole_space: bool) -> Result<Features> {
        Ok(sample.encoding().features(sample.space(), &sample.predictable(of_whole_space)?))
    }
}

fn codes(features: &Features) -> Configurations {
    let columns: Vec<_> = features.columns().iter().map(|column| &column.codes).collect();
    Configurations::from_columns(features.rows(), &columns)
}

impl Lookup {
    pub fn new(sample: &Dataset, answers: Answers) -> Result<Self> {
        let rows = codes(&Answers::questions(sample, answers.of_whole_space)?);
        Ok(Self { index: RowIndex::new(&rows), rows, values: answers.values })
    }

    pub fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        let answer = |row| Some(self.values[self.index.find(&self.rows, row)? as usize]);
        codes(features).iter().map(answer).collect::<Option<_>>().context(
            "the outside program was not asked about all of these configurations; `rows: valid` in its step asks about every valid one",
        )
    }
}

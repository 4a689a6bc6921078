//! The model of an outside program, of which only its predictions are known.

use anyhow::Result;
use knobwise_numeric::{Feature, Features};
use knobwise_space::{Configurations, RowIndex};
use knobwise_wording::message;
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
    levels: Vec<Vec<f64>>,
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

/// The codes that the rows have among `levels`, which for a range depend on the rows.
fn codes(features: &Features, levels: &[Vec<f64>]) -> Configurations {
    let of_column = |(column, levels): (&Feature, &Vec<f64>)| {
        let code = |value: &f64| {
            levels
                .binary_search_by(|level| level.total_cmp(value))
                .map_or(u32::MAX, |code| code as u32)
        };
        let known: Vec<u32> = column.levels.iter().map(code).collect();
        column.codes.iter().map(|&code| known[code as usize]).collect()
    };
    let columns: Vec<Vec<u32>> = features.columns().iter().zip(levels).map(of_column).collect();
    Configurations::from_columns(features.rows(), &columns)
}

impl Lookup {
    pub fn new(sample: &Dataset, answers: Answers) -> Result<Self> {
        let questions = Answers::questions(sample, answers.of_whole_space)?;
        let levels: Vec<_> =
            questions.columns().iter().map(|column| column.levels.clone()).collect();
        let rows = codes(&questions, &levels);
        Ok(Self { index: RowIndex::new(&rows), levels, rows, values: answers.values })
    }

    pub fn predict(&self, features: &Features) -> Result<Vec<f64>> {
        let answer = |row| Some(self.values[self.index.find(&self.rows, row)? as usize]);
        let unasked = || message!("the outside program was not asked about all of these configurations"; "`rows: valid` in its step asks about every valid one");
        Ok(codes(features, &self.levels)
            .iter()
            .map(answer)
            .collect::<Option<_>>()
            .ok_or_else(unasked)?)
    }
}

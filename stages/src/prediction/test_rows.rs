//! The measured rows that a model is tested on.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use knobwise_engine::{Handle, Message, Param, choice};
use knobwise_space::Encoding;
use knobwise_wording::message;

use crate::data::dataset::{Dataset, Measured};
use crate::prediction::learn::Fitted;

choice! {
    pub(crate) enum TestRows { Rest = "rest", All = "all", Sample = "sample" }
}

impl TestRows {
    pub fn param() -> Param {
        let about =
            "The measured rows to test on: those outside the sample, all of them, or the sample's.";
        Self::TYPE.about(about).default("rest")
    }

    pub fn takes(self, is_sampled: bool) -> bool {
        self == Self::All || is_sampled == (self == Self::Sample)
    }

    pub fn none_left() -> Message {
        message!("test" => "every measured row is in the sample, so none is left to test on"; "draw a smaller sample, or set `test: all` for the error on the training rows")
    }
}

/// All measured rows of some data in the encodings last asked for, for the cells that test on them.
#[derive(Default)]
struct EncodedRows(Mutex<Vec<(Encoding, Arc<Measured>)>>);

/// Every measured row of a sample's data, in its encoding.
pub(super) fn all_rows(sample: &Handle<Dataset>) -> Result<Arc<Measured>> {
    const MOST_ENCODINGS: usize = 3;
    let memo = Dataset::origin(sample).memo::<EncodedRows>();
    let mut known = memo.0.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, rows)) = known.iter().find(|(encoding, _)| encoding == sample.encoding()) {
        return Ok(rows.clone());
    }
    let rows = Arc::new(sample.take(sample.all_rows())?);
    known.insert(0, (sample.encoding().clone(), rows.clone()));
    known.truncate(MOST_ENCODINGS);
    Ok(rows)
}

impl Fitted {
    /// Every measured row of the sample's data, in the model's encoding.
    pub(crate) fn all_rows(&self) -> Result<Arc<Measured>> {
        all_rows(self.sample())
    }

    /// As positions in [`Self::all_rows`].
    pub(crate) fn test_positions(&self, test: TestRows) -> Result<Vec<u32>> {
        let all = self.all_rows()?;
        let mut sampled = self.sample().measured_rows()?.into_iter().peekable();
        let is_tested = |&(_, row): &(u32, &u32)| test.takes(sampled.next_if_eq(row).is_some());
        Ok((0..).zip(&all.rows).filter(is_tested).map(|(position, _)| position).collect())
    }
}

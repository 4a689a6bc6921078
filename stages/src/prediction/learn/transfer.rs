//! The default learner with related measurements.

use std::sync::Arc;

use anyhow::Result;
use knobwise_engine::{Handle, Message};
use knobwise_learners::{Learner, Related, Tempered, Transfer};

use crate::data::dataset::{Dataset, Measured};
use crate::related::{self, Translation, counterpart};

/// Refuses related data that holds a test row of `sample`, and says what of it cannot be used.
pub(super) fn vet(sample: &Dataset, related: &[Handle<Dataset>]) -> Result<Vec<Message>> {
    let (sampled, mut notes) = (sample.measured_rows()?, Vec::new());
    let is_tested = |row: u32| sampled.binary_search(&row).is_err();
    for other in related {
        let translation = Translation::new(sample, other, true)?;
        notes.extend(related::vet(&translation, &sample.target()?.name, &is_tested)?);
    }
    Ok(notes)
}

/// `None` if no related row has a value.
pub(super) fn learner(
    sample: &Dataset,
    rows: &Measured,
    related: &[Handle<Dataset>],
) -> Result<Option<Box<dyn Learner>>> {
    let mut contexts = Vec::new();
    for other in related {
        if let Some(property) = counterpart(sample, other, &sample.target()?.name) {
            let translation = Translation::new(sample, other, true)?;
            contexts.extend(related::contexts(&translation, &property.values)?);
        }
    }
    if contexts.is_empty() {
        return Ok(None);
    }
    let related = Related::new(contexts, rows.target.iter().all(|&value| value > 0.0));
    Ok(Some(Box::new(Tempered(Box::new(Transfer(Arc::new(related)))))))
}

//! The default learner with related measurements.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use knobwise_engine::{Digest, Handle, Message};
use knobwise_learners::{Learner, Related, Tempered, Transfer};
use knobwise_space::Encoding;

use crate::data::dataset::{Dataset, Measured};
use crate::related::{self, Translation, counterpart};

/// Refuses related data that holds a test row of `sample`, and says what of it cannot be used.
pub(super) fn vet(sample: &Dataset, related: &[Handle<Dataset>]) -> Result<Vec<Message>> {
    let (sampled, mut notes) = (sample.measured_rows()?, Vec::new());
    let is_tested = |row: u32| sampled.binary_search(&row).is_err();
    for other in related {
        let translation = Translation::new(sample, other, true)?;
        let name = &sample.target()?.name;
        counterpart(sample, other, name).ok_or_else(|| related::lack_of(name))?;
        notes.extend(related::vet(&translation, name, &is_tested)?);
    }
    Ok(notes)
}

/// What [`Related`] depends on besides the sample's data.
type Sources = (Vec<Digest>, Encoding, bool);

/// The latest, for the other samples of the same data, since its models take longer than theirs.
#[derive(Default)]
struct Latest(Mutex<Option<(Sources, Option<Arc<Related>>)>>);

/// `None` if no related row has a value.
pub(super) fn learner(
    sample: &Handle<Dataset>,
    rows: &Measured,
    related: &[Handle<Dataset>],
) -> Result<Option<Box<dyn Learner>>> {
    if related.is_empty() {
        return Ok(None);
    }
    let is_relative = rows.target.iter().all(|&value| value > 0.0);
    let digests = related.iter().map(Handle::digest).collect();
    let sources = (digests, sample.encoding().clone(), is_relative);
    let memo = Dataset::origin(sample).memo::<Latest>();
    let mut latest = memo.0.lock().unwrap_or_else(PoisonError::into_inner);
    let related = match &*latest {
        Some((known, related)) if *known == sources => related.clone(),
        _ => latest.insert((sources, translated(sample, related, is_relative)?)).1.clone(),
    };
    Ok(related.map(|related| Box::new(Tempered(Box::new(Transfer(related)))) as _))
}

fn translated(
    sample: &Dataset,
    related: &[Handle<Dataset>],
    is_relative: bool,
) -> Result<Option<Arc<Related>>> {
    let mut contexts = Vec::new();
    for other in related {
        if let Some(property) = counterpart(sample, other, &sample.target()?.name) {
            let translation = Translation::new(sample, other, true)?;
            contexts.extend(related::contexts(&translation, &property.values)?);
        }
    }
    Ok((!contexts.is_empty()).then(|| Arc::new(Related::new(contexts, is_relative))))
}

//! Single runs of a program: observations that are stored one by one, beside their cell's result.
//!
//! A record names the single runs that it uses after its [`Provenance`], so that whatever keeps or
//! exports the record can take them along.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use knobwise_cache::{Error, Key, Record};
use serde::Serialize;

use crate::key::Fingerprint;
use crate::{Cell, Provenance, lock};

/// Stands in each key where a cell's has its method's version. It is never raised: a new version
/// of a method must find the runs that the old one made.
const VERSION: u32 = 1;

/// What one execution of a cell has done with single runs.
#[derive(Default)]
pub(crate) struct Uses {
    pub all: BTreeSet<Key>,
    /// Recalled, and named by no stored record yet.
    unnamed: Vec<Key>,
    /// Asked for and on record, but damaged.
    lost: BTreeSet<Key>,
    made: usize,
}

/// The single runs that a record rests on. `None` for a record from before they were noted.
pub fn runs_used_by(record: &Record) -> Option<Vec<Key>> {
    let (_, rest) = postcard::take_from_bytes::<Provenance>(&record.detail).ok()?;
    postcard::from_bytes(rest).ok()
}

/// Only a cell's result has a time.
pub fn is_single_run(record: &Record) -> bool {
    record.is_observation && Provenance::of(record).is_some_and(|made| made.wall.is_zero())
}

pub(crate) fn using(runs: impl IntoIterator<Item = Key>, record: Record) -> Record {
    let runs: Vec<_> = runs.into_iter().collect();
    let detail = postcard::to_extend(&runs, record.detail.into_vec()).expect("keys serialize");
    Record { detail: detail.into(), ..record }
}

impl Cell<'_> {
    /// What [`Self::keep`] stored under `identity`, in any run of any study.
    pub fn recall(&self, identity: &impl Serialize) -> anyhow::Result<Option<Vec<u8>>> {
        let (cache, key) = (self.evaluation.cache, self.observation_key(identity));
        match cache.record(&key).map(|record| cache.blob(&record.output)) {
            None | Some(Err(Error::Lost(_))) => {
                lock(&self.uses).lost.extend(cache.is_lost(&key).then_some(key));
                Ok(None)
            }
            Some(bytes) => {
                let mut uses = lock(&self.uses);
                if uses.all.insert(key) {
                    uses.unnamed.push(key);
                }
                Ok(Some(bytes?))
            }
        }
    }

    /// Stores an observation that cannot be recomputed. Once this returns, it survives a kill.
    /// `identity` must cover all that it depends on but the stage and method.
    pub fn keep(&self, identity: &impl Serialize, bytes: &[u8]) -> anyhow::Result<()> {
        self.refuse_changed_files()?;
        let key = self.observation_key(identity);
        self.store_with_recalled(key, bytes, true)?;
        let mut uses = lock(&self.uses);
        uses.all.insert(key);
        uses.made += 1;
        if uses.made <= uses.lost.len() {
            self.evaluation.measured_anew.fetch_add(1, Ordering::Relaxed);
        }
        Ok(self.evaluation.cache.flush()?)
    }

    /// Fails if a file among the cell's parameters is no longer what went into its key.
    pub fn refuse_changed_files(&self) -> anyhow::Result<()> {
        let mut files = self.params.arguments().iter().flat_map(|argument| &argument.files);
        files.try_for_each(|file| file.refuse_change())
    }

    /// A cell that fails has no record, but its next attempt needs the same single runs.
    pub(crate) fn note_attempt(&self, key: Key) -> Result<(), Error> {
        if lock(&self.uses).unnamed.is_empty() {
            return Ok(());
        }
        let key = Fingerprint::new("attempt").add(&(key, self.run)).finish();
        self.store_with_recalled(key, &[], false)
    }

    /// Names the runs recalled so far, in case that the cell never ends.
    fn store_with_recalled(&self, key: Key, bytes: &[u8], observed: bool) -> Result<(), Error> {
        let cache = self.evaluation.cache;
        let provenance = Provenance { run: self.run, ..Provenance::default() };
        let record = provenance.into_record(cache.put_blob(bytes)?, observed);
        cache.put_record(key, using(std::mem::take(&mut lock(&self.uses).unnamed), record))
    }

    fn observation_key(&self, identity: &impl Serialize) -> Key {
        let declaration = &self.evaluation.graph.recipe(self.id).method.declaration;
        let method = (declaration.stage, declaration.method_name(), VERSION);
        let identity = serde_json::to_string(identity).expect("an identity serializes");
        Fingerprint::new("observation").add(&method).add(&identity).finish()
    }
}

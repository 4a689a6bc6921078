//! Single runs of a program: observations that are stored one by one, beside their cell's result.
//!
//! Each observation has a second record that lists the single runs which it uses, so that whatever
//! keeps or exports it can take them along.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use knobwise_cache::{Cache, Error, Key, Record};
use serde::Serialize;

use crate::key::Fingerprint;
use crate::{Cell, Provenance, lock};

/// Stands in each key where a cell's has its stage, method and version. It never changes, so that
/// any method, in any version, finds the runs that another one made.
const FILED_UNDER: (&str, Option<&str>, u32) = ("measure", None, 1);

/// What one execution of a cell has done with single runs.
#[derive(Default)]
pub(crate) struct SingleRuns {
    all: BTreeSet<Key>,
    /// Recalled, and named by no stored record yet.
    unnamed: Vec<Key>,
    /// Asked for and on record, but damaged.
    lost: BTreeSet<Key>,
    made: usize,
}

/// The single runs that a record rests on.
pub enum Uses {
    Listed {
        /// Of the record that lists them.
        list: Key,
        runs: Vec<Key>,
    },
    /// It has no list, as no pure result and no observation of release 0.2.0 has.
    Unlisted,
    /// Its list is damaged.
    Lost,
}

impl Uses {
    pub fn of(cache: &Cache, key: &Key) -> Self {
        let Some(list) = cache.with_record(key, |record| list_key(key, record)) else {
            return Self::Unlisted;
        };
        if cache.record(&list).is_none() && !cache.is_lost(&list) {
            return Self::Unlisted;
        }
        let read = |record: Record| postcard::from_bytes(&cache.blob(&record.output).ok()?).ok();
        cache.record(&list).and_then(read).map_or(Self::Lost, |runs| Self::Listed { list, runs })
    }
}

/// It covers the whole record, since another one under the same key may use other runs.
fn list_key(key: &Key, record: &Record) -> Key {
    Key::of(&[b"uses", &key.as_bytes()[..], record.output.as_bytes(), &record.detail].concat())
}

impl Cell<'_> {
    /// What [`Self::keep`] stored under `identity`, in any run of any study.
    pub fn recall(&self, identity: &impl Serialize) -> anyhow::Result<Option<Vec<u8>>> {
        let (cache, key) = (self.evaluation.cache, observation_key(identity));
        match cache.record(&key).map(|record| cache.blob(&record.output)) {
            None | Some(Err(Error::Lost(_))) => {
                lock(&self.single_runs).lost.extend(cache.is_lost(&key).then_some(key));
                Ok(None)
            }
            Some(bytes) => {
                let mut runs = lock(&self.single_runs);
                if runs.all.insert(key) {
                    runs.unnamed.push(key);
                }
                Ok(Some(bytes?))
            }
        }
    }

    /// Stores an observation that cannot be recomputed. Once this returns, it survives a kill.
    /// `identity` must cover all that it depends on.
    pub fn keep(&self, identity: &impl Serialize, bytes: &[u8]) -> anyhow::Result<()> {
        self.refuse_changed_files()?;
        let key = observation_key(identity);
        // In case that the cell never ends.
        self.note_recalled()?;
        self.store_using(key, self.untimed_record(bytes, true)?, &[])?;
        let mut runs = lock(&self.single_runs);
        runs.all.insert(key);
        runs.made += 1;
        if runs.made <= runs.lost.len() {
            self.evaluation.measured_anew.fetch_add(1, Ordering::Relaxed);
        }
        Ok(self.evaluation.cache.flush()?)
    }

    /// Fails if a file among the cell's parameters is no longer what went into its key.
    pub fn refuse_changed_files(&self) -> anyhow::Result<()> {
        let mut files = self.arguments.arguments().iter().flat_map(|argument| &argument.files);
        files.try_for_each(|file| file.refuse_change())
    }

    pub(crate) fn store_result(&self, key: Key, record: Record) -> Result<(), Error> {
        if !record.is_observation {
            return self.evaluation.cache.put_record(key, record);
        }
        let runs = Vec::from_iter(std::mem::take(&mut lock(&self.single_runs).all));
        self.store_using(key, record, &runs)
    }

    /// A cell that fails has no record, but its next attempt needs the same single runs.
    pub(crate) fn note_recalled(&self) -> Result<(), Error> {
        let runs = std::mem::take(&mut lock(&self.single_runs).unnamed);
        if runs.is_empty() {
            return Ok(());
        }
        let key = Fingerprint::new("attempt").add(&(&runs, self.run)).finish();
        self.store_using(key, self.untimed_record(&[], false)?, &runs)
    }

    /// The list goes first, so that a kill leaves no record without one.
    fn store_using(&self, key: Key, record: Record, runs: &[Key]) -> Result<(), Error> {
        let (cache, list) =
            (self.evaluation.cache, postcard::to_stdvec(runs).expect("keys serialize"));
        cache.put_record(list_key(&key, &record), self.untimed_record(&list, false)?)?;
        cache.put_record(key, record)
    }

    fn untimed_record(&self, bytes: &[u8], is_observation: bool) -> Result<Record, Error> {
        let provenance = Provenance { run: self.run, ..Provenance::default() };
        Ok(provenance.into_record(self.evaluation.cache.put_blob(bytes)?, is_observation))
    }
}

fn observation_key(identity: &impl Serialize) -> Key {
    let identity = serde_json::to_string(identity).expect("an identity serializes");
    Fingerprint::new("observation").add(&FILED_UNDER).add(&identity).finish()
}

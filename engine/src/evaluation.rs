//! What is known of each cell of a graph, given a cache.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use knobwise_cache::{Cache, Digest, Key, Record};
use knobwise_frame::Frame;
use serde::{Deserialize, Serialize};

use crate::descent::KnownDescents;
use crate::facts::KnownFacts;
use crate::rehearsal::Rehearsal;
use crate::{Artifact, CellId, Decode, Graph, Handle, Kind, Loader, Message, Surroundings, key};

/// How a cell ended. A cell without an outcome has yet to run.
#[derive(Clone, Debug)]
pub enum Outcome {
    Done {
        key: Key,
        output: Digest,
        has_notes: bool,
    },
    /// Its method returned an error or panicked.
    Failed {
        key: Key,
        message: Arc<Message>,
    },
    /// It needs the result of this cell, which failed.
    Blocked {
        by: CellId,
    },
}

/// The message of each key that failed.
pub type Failures = HashMap<Key, Arc<Message>>;

/// Identifies one run of a study: the nanoseconds from 1970 to its start.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct RunId(pub u64);

/// How a cached result came about. None of it is in any key or digest.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Provenance {
    pub run: RunId,
    pub cpu: Duration,
    pub wall: Duration,
    pub notes: Vec<String>,
}

impl Provenance {
    pub fn of(record: &Record) -> Option<Self> {
        postcard::from_bytes(&record.detail).ok()
    }

    pub fn into_record(self, output: Digest, is_observation: bool) -> Record {
        Record {
            output,
            is_observation,
            detail: postcard::to_stdvec(&self).expect("provenance serializes").into(),
        }
    }
}

/// The outcomes of a graph's cells, first as far as the cache knows them, then as they run.
pub struct Evaluation<'a> {
    pub graph: &'a Graph,
    pub cache: &'a Cache,
    pub(crate) loader: Loader<'a>,
    pub surroundings: Surroundings,
    pub(crate) outcomes: Vec<OnceLock<Outcome>>,
    /// The CPU time of each cell that ran here.
    pub(crate) spent: Vec<OnceLock<f32>>,
    /// Whether no cell starts once one has failed.
    pub fails_fast: bool,
    pub(crate) has_stopped: AtomicBool,
    pub(crate) rehearsal: Option<Rehearsal<'a>>,
    pub(crate) measured_anew: AtomicUsize,
    pub(crate) facts: KnownFacts,
    pub(crate) descents: KnownDescents,
    /// The ready cells that run alone. They wait until no other cell can run.
    pub(crate) waiting_alone: Mutex<BTreeSet<CellId>>,
}

impl<'a> Evaluation<'a> {
    /// Knows nothing until [`Self::look_up`] or [`Self::run`].
    pub fn new(graph: &'a Graph, cache: &'a Cache, surroundings: Surroundings) -> Self {
        let cells = graph.cell_count();
        let (outcomes, spent) = (vec![OnceLock::new(); cells], vec![OnceLock::new(); cells]);
        Self {
            graph,
            cache,
            loader: Loader::new(cache, surroundings.jobs),
            surroundings,
            outcomes,
            spent,
            fails_fast: false,
            has_stopped: AtomicBool::new(false),
            facts: KnownFacts::default(),
            descents: KnownDescents::default(),
            waiting_alone: Mutex::default(),
            rehearsal: None,
            measured_anew: AtomicUsize::new(0),
        }
    }

    /// Whether it was to fail fast and a cell has failed, so that it runs nothing more.
    pub fn has_stopped(&self) -> bool {
        self.has_stopped.load(Ordering::Relaxed)
    }

    /// How many single runs were made here because the cache had lost them.
    pub fn measured_anew(&self) -> usize {
        self.measured_anew.load(Ordering::Relaxed)
    }

    /// Finds out which of `cells` are cached, reading no result. They must be in order, with all
    /// that they depend on. Anything known of them before is forgotten.
    pub fn look_up(&mut self, cells: impl IntoIterator<Item = CellId>) {
        self.look_up_with_failures(cells, &HashMap::default());
    }

    /// Also takes the keys in `failures` as failed, to show a study as its last run left it.
    pub fn look_up_with_failures(
        &mut self,
        cells: impl IntoIterator<Item = CellId>,
        failures: &Failures,
    ) {
        self.descents = KnownDescents::default();
        for cell in cells {
            let failed = |key| Some(Outcome::Failed { key, message: failures.get(&key)?.clone() });
            let known = match (!failures.is_empty()).then(|| self.blocker(cell)).flatten() {
                Some(by) => Some(Outcome::Blocked { by }),
                None => self.key(cell).and_then(|key| self.cached(key).or_else(|| failed(key))),
            };
            self.outcomes[cell] = known.map(OnceLock::from).unwrap_or_default();
        }
    }

    /// Looks up every cell that has no outcome yet.
    pub fn look_up_rest(&mut self) {
        let rest: Vec<_> =
            (0..self.graph.cell_count()).filter(|&cell| self.outcome(cell).is_none()).collect();
        self.look_up(rest);
    }

    pub(crate) fn cached(&self, key: Key) -> Option<Outcome> {
        self.cache.with_record(&key, |record| {
            let has_notes =
                Provenance::of(record).is_some_and(|provenance| !provenance.notes.is_empty());
            Outcome::Done { key, output: record.output, has_notes }
        })
    }

    pub fn outcome(&self, cell: CellId) -> Option<&Outcome> {
        self.outcomes[cell].get()
    }

    /// The key and output of a cell that is done.
    pub fn done(&self, cell: CellId) -> Option<(Key, Digest)> {
        match self.outcome(cell)? {
            Outcome::Done { key, output, .. } => Some((*key, *output)),
            _ => None,
        }
    }

    pub fn output(&self, cell: CellId) -> Option<Digest> {
        self.done(cell).map(|(_, output)| output)
    }

    /// A cell has a key once its inputs are done, or for a gather, once they have all ended.
    pub fn key(&self, cell: CellId) -> Option<Key> {
        let gathers = self.graph.step_of(cell).gathers;
        let is_ready = |input| {
            self.outcome(input)
                .is_some_and(|ended| gathers || matches!(ended, Outcome::Done { .. }))
        };
        self.graph
            .inputs(cell)
            .all(is_ready)
            .then(|| {
                key::of_cell(self.graph, cell, self.descent_key(cell), |input| self.done(input))
            })
            .map(|key| self.key_with_facts(cell, key))
    }

    /// The failed cell that keeps this one from running. A gather needs only one result.
    pub(crate) fn blocker(&self, cell: CellId) -> Option<CellId> {
        let mut failures = self.graph.inputs(cell).map(|input| match self.outcome(input)? {
            Outcome::Done { .. } => None,
            Outcome::Failed { .. } => Some(input),
            Outcome::Blocked { by } => Some(*by),
        });
        if self.graph.step_of(cell).gathers {
            failures.try_fold(None, |first, failure| Some(first.or(Some(failure?))))?
        } else {
            failures.find_map(|failure| failure)
        }
    }

    /// The CPU seconds that the cell took, if it ran here.
    pub fn spent(&self, cell: CellId) -> Option<f64> {
        self.spent[cell].get().copied().map(f64::from)
    }

    /// Counts the results that other processes computed for `run` as having run here.
    pub fn adopt(&self, run: RunId) {
        let done =
            || (0..self.graph.cell_count()).filter_map(|cell| Some((cell, self.done(cell)?.0)));
        let mut counted: HashSet<_> =
            done().filter(|&(cell, _)| self.spent(cell).is_some()).map(|(_, key)| key).collect();
        for (cell, _) in done().filter(|(_, key)| counted.insert(*key)) {
            if let Some(provenance) =
                self.provenance(cell).filter(|provenance| provenance.run == run)
            {
                self.spent[cell].get_or_init(|| provenance.cpu.as_secs_f32());
            }
        }
    }

    pub fn notes(&self, cell: CellId) -> Vec<String> {
        let has_notes = matches!(self.outcome(cell), Some(Outcome::Done { has_notes: true, .. }));
        has_notes
            .then(|| self.provenance(cell))
            .flatten()
            .map(|provenance| provenance.notes)
            .unwrap_or_default()
    }

    pub fn provenance(&self, cell: CellId) -> Option<Provenance> {
        self.cache.with_record(&self.done(cell)?.0, Provenance::of)?
    }

    pub(crate) fn required_output(&self, cell: CellId) -> anyhow::Result<Digest> {
        self.output(cell)
            .ok_or_else(|| anyhow::anyhow!("{} has no result", self.graph.describe(cell)))
    }

    pub fn load<T: Decode>(&self, cell: CellId) -> anyhow::Result<Handle<T>> {
        self.loader.load(self.required_output(cell)?)
    }

    /// Any cached result of a known kind, as a table.
    pub fn frame_of(&self, output: Digest, kind: &Kind) -> anyhow::Result<Frame> {
        self.loader.load_with(output, kind.decode)?.frame()
    }

    pub fn artifact(&self, cell: CellId) -> anyhow::Result<Arc<dyn Artifact>> {
        self.loader.load_with(self.required_output(cell)?, self.graph.step_of(cell).kind.decode)
    }
}

//! The record of every run, kept as JSON in the cache's journal.

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

use knobwise_cache::{Cache, Digest, Error, Key};
use knobwise_engine::{CellId, Evaluation, Facts, Failures, Message, Outcome, RunId};
use serde::{Deserialize, Serialize};

use super::{CellState, Manifest};

/// Written when a run starts, and again, with its steps, when it ends.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub id: RunId,
    pub study: String,
    /// The study's file, from the folder that holds the cache, to tell apart studies of one name.
    pub file: String,
    /// The blob of the study's text.
    pub text: Digest,
    /// Its `--set` overrides.
    #[serde(rename = "settings")]
    pub overrides: Vec<String>,
    pub host: String,
    /// Of knobwise.
    pub version: String,
    /// What its cells saw outside the study, such as the versions of programs.
    #[serde(default, skip_serializing_if = "Facts::is_empty")]
    pub facts: Facts,
    /// Empty if the run was interrupted, or was one shard of several.
    pub steps: Vec<StepEntry>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StepEntry {
    pub name: String,
    pub from: Vec<String>,
    pub manifest: Key,
    pub counts: Counts,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    pub cells: usize,
    pub ran: usize,
    pub cached: usize,
    pub failed: usize,
    pub blocked: usize,
    pub cpu_seconds: f64,
}

impl Counts {
    pub fn of(evaluation: &Evaluation, cells: impl IntoIterator<Item = CellId>) -> Self {
        let mut counts = Self::default();
        for cell in cells {
            let spent = evaluation.spent(cell);
            counts.cells += 1;
            counts.cpu_seconds += spent.unwrap_or(0.0);
            match evaluation.outcome(cell) {
                Some(Outcome::Done { .. }) if spent.is_some() => counts.ran += 1,
                Some(Outcome::Done { .. }) => counts.cached += 1,
                Some(Outcome::Failed { .. }) => counts.failed += 1,
                Some(Outcome::Blocked { .. }) => counts.blocked += 1,
                None => {}
            }
        }
        counts
    }
}

impl Run {
    /// Fails at once if the cache cannot be written.
    pub fn start(
        cache: &Cache,
        study: &str,
        file: &str,
        text: &str,
        overrides: Vec<String>,
    ) -> Result<Self, Error> {
        let now =
            SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_nanos() as u64);
        // Runs stay in order even if the clock is set back.
        let after_last = History::load(cache).runs.last().map_or(0, |run| run.id.0 + 1);
        let run = Self {
            id: RunId(now.max(after_last)),
            study: study.to_owned(),
            file: file.to_owned(),
            text: cache.put_blob(text.as_bytes())?,
            overrides,
            host: gethostname::gethostname().to_string_lossy().into_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            facts: Facts::new(),
            steps: Vec::new(),
        };
        cache.put_journal(&run.to_bytes())?;
        cache.flush().map(|()| run)
    }

    pub fn finish(&mut self, evaluation: &Evaluation) -> Result<(), Error> {
        for step in evaluation.graph.steps() {
            let manifest = Manifest::store(evaluation, step, self.id)?;
            self.steps.push(StepEntry {
                name: step.name.clone(),
                from: step
                    .inputs()
                    .map(|input| evaluation.graph.steps()[input].name.clone())
                    .collect(),
                manifest,
                counts: Counts::of(evaluation, step.cells.clone()),
            });
        }
        self.facts = evaluation.facts();
        evaluation.cache.put_journal(&self.to_bytes())
    }

    pub fn to_bytes(&self) -> Box<[u8]> {
        serde_json::to_vec(self).expect("a run serializes").into()
    }

    pub fn is_finished(&self) -> bool {
        !self.steps.is_empty()
    }

    pub fn step(&self, name: &str) -> Option<&StepEntry> {
        self.steps.iter().find(|entry| entry.name == name)
    }

    pub fn manifest(&self, cache: &Cache, step: &str) -> Option<Manifest> {
        Manifest::load(cache, &self.step(step)?.manifest)
    }

    pub fn failures(&self, cache: &Cache) -> Failures {
        let mut failures = Failures::default();
        let failing = self.steps.iter().filter(|step| step.counts.failed > 0);
        for manifest in failing.filter_map(|step| Manifest::load(cache, &step.manifest)) {
            for cell in 0..manifest.labels.cells {
                if let CellState::Failed(key, message) = manifest.state(cell) {
                    failures.insert(*key, Message::new(&**message).into());
                }
            }
        }
        failures
    }
}

pub struct History {
    /// Oldest first.
    pub runs: Vec<Run>,
}

impl History {
    pub fn load(cache: &Cache) -> Self {
        let mut runs = BTreeMap::new();
        for run in
            cache.journal().iter().filter_map(|entry| serde_json::from_slice::<Run>(entry).ok())
        {
            if run.is_finished() || !runs.contains_key(&run.id) {
                runs.insert(run.id, run);
            }
        }
        Self { runs: runs.into_values().collect() }
    }

    /// The latest value of each fact in any run.
    pub fn latest_facts(cache: &Cache) -> Facts {
        Self::load(cache).runs.into_iter().flat_map(|run| run.facts).collect()
    }

    pub fn get(&self, id: RunId) -> Option<&Run> {
        self.runs.iter().find(|run| run.id == id)
    }

    /// A study's finished runs count from 1.
    pub fn number_of(&self, run: &Run) -> Option<usize> {
        self.of(&run.study).position(|other| other.id == run.id).map(|position| position + 1)
    }

    /// The finished runs of one study, oldest first.
    pub fn of<'a>(&'a self, study: &'a str) -> impl DoubleEndedIterator<Item = &'a Run> {
        self.runs.iter().filter(move |run| run.study == study && run.is_finished())
    }
}

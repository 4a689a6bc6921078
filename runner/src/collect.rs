//! Deciding what a cache keeps.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use knobwise_cache::{Cache, Selection, Usage};
use knobwise_engine::Provenance;
use knobwise_engine::history::{History, Manifest, Run};
use serde::Serialize;

pub struct Policy {
    /// How many finished runs stay, for each study and each set of `--set` overrides.
    pub runs: usize,
    /// Whether observations go too, unless a kept run uses them.
    pub drop_measurements: bool,
}

#[derive(Serialize)]
pub struct Collection {
    pub kept_results: usize,
    pub kept_bytes: u64,
    pub removed_results: usize,
    pub removed_bytes: u64,
    pub removed_runs: usize,
    /// Those kept only because they cannot be recomputed.
    pub spared_measurements: usize,
}

/// Adds a run's record and every result that it names. Says whether the record was whole.
pub(crate) fn select_run(cache: &Cache, run: &Run, selection: &mut Selection) -> bool {
    selection.journal.push(run.to_bytes());
    selection.blobs.insert(run.text);
    let mut is_whole = true;
    for step in &run.steps {
        // Runs share the manifests of unchanged steps.
        if selection.keys.insert(step.manifest) {
            let manifest = Manifest::load(cache, &step.manifest);
            is_whole &= manifest.is_some();
            selection.keys.extend(manifest.iter().flat_map(Manifest::keys));
        }
    }
    is_whole
}

/// What `policy` keeps, and what that would free.
pub fn select(cache: &Cache, policy: &Policy) -> Result<(Selection, Collection)> {
    let history = History::load(cache);
    let mut selection = Selection::default();
    let mut later_runs = BTreeMap::new();
    let mut interrupted = BTreeSet::new();
    for run in history.runs.iter().rev() {
        let later = later_runs.entry((&run.study, &run.file, &run.overrides)).or_insert(0);
        if *later < policy.runs {
            if !select_run(cache, run, &mut selection) {
                bail!(
                    "the record of a run of `{}` is damaged, so its results cannot be told from garbage; run the study again first",
                    run.study
                );
            }
            // No record names the work of a run that did not finish, so it is found by its run.
            interrupted.extend((!run.is_finished()).then_some(run.id));
            *later += usize::from(run.is_finished());
        }
    }
    let mut spared_measurements = 0;
    cache.each_record(|key, record| {
        if Provenance::of(record).is_some_and(|provenance| interrupted.contains(&provenance.run)) {
            selection.keys.insert(*key);
        } else if record.is_observation && !policy.drop_measurements {
            spared_measurements += usize::from(selection.keys.insert(*key));
        }
    });
    let (Usage { records, bytes }, kept) = (cache.usage(), cache.usage_of(&selection));
    let collection = Collection {
        kept_results: kept.records,
        kept_bytes: kept.bytes,
        removed_results: records - kept.records,
        removed_bytes: bytes - kept.bytes,
        removed_runs: history.runs.len() - selection.journal.len(),
        spared_measurements,
    };
    Ok((selection, collection))
}

//! Deciding what a cache keeps.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use knobwise_cache::{Cache, Damage, Key, Selection, Usage};
use knobwise_cancellation::Cancellation;
use knobwise_engine::{Provenance, Uses};
use knobwise_wording::refuse;
use serde::Serialize;

use crate::history::{History, Manifest, Run};
use crate::temporary::removed_on_cancel;

#[derive(Clone, Copy)]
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
    /// Files that stay because their index is missing or damaged.
    pub spared_files: Vec<PathBuf>,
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

/// Adds the single runs that the selected records use, and the lists that say so.
pub(crate) fn select_single_runs(cache: &Cache, history: &History, selection: &mut Selection) {
    let mut observations = BTreeSet::new();
    cache.each_record(|key, record| observations.extend(record.is_observation.then_some(*key)));
    if observations.is_empty() {
        return;
    }
    let (mut open, mut is_in_doubt) = (Vec::from_iter(selection.keys.iter().copied()), false);
    while let Some(key) = open.pop() {
        let used = match Uses::of(cache, &key) {
            Uses::Listed { list, runs } => runs.into_iter().chain([list]).collect(),
            Uses::Unlisted if observations.contains(&key) && !is_in_doubt => {
                is_in_doubt = true;
                unlisted_single_runs(cache, history, &observations)
            }
            Uses::Unlisted => Vec::new(),
            Uses::Lost => std::mem::take(&mut observations).into_iter().collect(),
        };
        open.extend(used.into_iter().filter(|&key| selection.keys.insert(key)));
    }
}

/// Release 0.2.0 wrote no lists, so one of its observations may use any single run of that
/// release: any observation without a list that is not the result of a cell.
fn unlisted_single_runs(
    cache: &Cache,
    history: &History,
    observations: &BTreeSet<Key>,
) -> Vec<Key> {
    let mut results = Selection::default();
    history.runs.iter().for_each(|run| _ = select_run(cache, run, &mut results));
    let is_unlisted = |key: &Key| matches!(Uses::of(cache, key), Uses::Unlisted);
    observations.difference(&results.keys).copied().filter(is_unlisted).collect()
}

/// Drops all but `selection`, unless the cache has new damage, which it then returns.
pub fn retain(
    cache: Cache,
    selection: &Selection,
    cancellation: &Cancellation,
) -> Result<Vec<Damage>> {
    cache.retain(selection, |copy| {
        let guard = removed_on_cancel(cancellation, copy)?;
        Ok(|| Ok(guard.withdraw()?))
    })
}

/// What `policy` keeps, and what that would free.
pub fn select(cache: &Cache, policy: &Policy) -> Result<(Selection, Collection)> {
    let history = History::load(cache);
    let mut selection = Selection::default();
    let mut later_runs = BTreeMap::new();
    let mut kept_runs = BTreeSet::new();
    for run in history.runs.iter().rev() {
        let later = later_runs.entry((&run.study, &run.file, &run.overrides)).or_insert(0);
        if *later < policy.runs {
            if !select_run(cache, run, &mut selection) {
                refuse!("the record of a run of `{}` is damaged, so its results cannot be told from garbage", run.study; "run the study again first");
            }
            kept_runs.insert(run.id);
            *later += usize::from(run.is_finished());
        }
    }
    // No manifest names the work of a run that did not finish, or of a cell that failed.
    cache.each_record(|key, record| {
        if Provenance::of(record).is_some_and(|provenance| kept_runs.contains(&provenance.run)) {
            selection.keys.insert(*key);
        }
    });
    select_single_runs(cache, &history, &mut selection);
    let mut spared_measurements = 0;
    cache.each_record(|key, record| {
        if record.is_observation && !policy.drop_measurements {
            spared_measurements += usize::from(selection.keys.insert(*key));
        }
    });
    if spared_measurements > 0 {
        // For their lists.
        select_single_runs(cache, &history, &mut selection);
    }
    let (Usage { records, bytes }, kept) = (cache.usage(), cache.usage_of(&selection));
    let collection = Collection {
        kept_results: kept.records,
        kept_bytes: kept.bytes,
        removed_results: records - kept.records,
        removed_bytes: bytes - kept.bytes,
        removed_runs: history.runs.len() - selection.journal.len(),
        spared_measurements,
        spared_files: cache.unlisted_files(),
    };
    Ok((selection, collection))
}

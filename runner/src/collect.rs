//! Deciding what a cache keeps.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, bail};
use knobwise_cache::{Cache, Damage, Key, Selection, Usage};
use knobwise_engine::{Provenance, is_single_run, runs_used_by};
use serde::Serialize;

use crate::history::{History, Manifest, Run};
use crate::temporary::removed_on_stop;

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

/// Adds the single runs that the selected records use. Release 0.2.0 did not note them, so one of
/// its records brings along all single runs that it could have used: those of that release.
pub(crate) fn select_single_runs(cache: &Cache, selection: &mut Selection) {
    let (mut used, mut unnoted, mut is_in_doubt) = (Vec::<Key>::new(), Vec::new(), false);
    cache.each_record(|key, record| {
        let is_selected = selection.keys.contains(key);
        match runs_used_by(record) {
            Some(runs) => used.extend(runs.into_iter().filter(|_| is_selected)),
            None if record.is_observation => {
                is_in_doubt |= is_selected;
                unnoted.extend(is_single_run(record).then_some(*key));
            }
            None => {}
        }
    });
    selection.keys.extend(used.into_iter().chain(unnoted.into_iter().filter(|_| is_in_doubt)));
}

/// Drops all but `selection`, unless the cache has new damage, which it then returns.
pub fn retain(cache: Cache, selection: &Selection) -> Result<Vec<Damage>> {
    Ok(cache.retain(selection, removed_on_stop)?)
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
                bail!(
                    "the record of a run of `{}` is damaged, so its results cannot be told from garbage; run the study again first",
                    run.study
                );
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
    select_single_runs(cache, &mut selection);
    let mut spared_measurements = 0;
    cache.each_record(|key, record| {
        if record.is_observation && !policy.drop_measurements {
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
        spared_files: cache.unlisted_files(),
    };
    Ok((selection, collection))
}

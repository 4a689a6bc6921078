//! Checking that a cache holds what it says.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::HashSet;
use itertools::Itertools;
use knobwise_cache::{Cache, Key};
use knobwise_engine::Evaluation;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};
use serde::Serialize;

use crate::history::{History, Manifest, Run, StepEntry};

#[derive(Default, Serialize)]
pub struct Verification {
    pub checked: usize,
    /// The places whose bytes are not those that were written.
    pub damage: Vec<String>,
    /// What the latest run of each study used, and the cache no longer holds.
    pub lost: Vec<Loss>,
    /// Keys that have led to different results although their methods are deterministic.
    pub conflicts: Vec<String>,
    pub recomputed: usize,
    /// The cells whose recomputation gave other bytes.
    pub mismatches: Vec<String>,
}

#[derive(Serialize)]
pub struct Loss {
    pub study: String,
    pub step: String,
    pub cells: Vec<String>,
    /// The steps whose results rest on this one.
    pub dependents: BTreeSet<String>,
}

impl Verification {
    pub fn is_sound(&self) -> bool {
        self.damage.is_empty()
            && self.lost.is_empty()
            && self.conflicts.is_empty()
            && self.mismatches.is_empty()
    }

    /// Reads every result and checks its digest.
    pub fn of(cache: &Cache) -> Result<Self> {
        let checked = cache.verify()?;
        let history = History::load(cache);
        let studies: BTreeSet<_> = history.runs.iter().map(|run| &run.study).collect();
        let latest = studies.into_iter().filter_map(|study| history.of(study).next_back());
        let conflicts = cache.shadowed().into_iter().filter(|(_, record)| !record.is_observation);
        Ok(Self {
            checked,
            lost: latest.flat_map(|run| losses(cache, run)).collect(),
            damage: cache.take_damage().iter().map(ToString::to_string).collect(),
            conflicts: conflicts.map(|(key, _)| key.to_string()).collect(),
            ..Self::default()
        })
    }

    /// Runs a `share` of each step's cached cells again, at least one, and compares the bytes.
    /// Observations and outside commands are left out.
    pub fn recompute(&mut self, evaluation: &Evaluation, share: f64) -> Result<()> {
        let graph = evaluation.graph;
        let mut seen: HashSet<Key> = HashSet::default();
        for step in graph.steps() {
            let is_pure = |&cell: &usize| {
                !graph.recipe(cell).observes() && graph.recipe(cell).command().is_none()
            };
            let done = step
                .cells
                .clone()
                .filter(is_pure)
                .filter_map(|cell| Some((evaluation.done(cell)?, cell)));
            let mut cells: Vec<_> = done.filter(|((key, _), _)| seen.insert(*key)).collect();
            // Keys are hashes, so the smallest are a fair sample, and the same one each time.
            cells.sort_unstable();
            cells.truncate((cells.len() as f64 * share).ceil() as usize);
            for ((_, output), cell) in cells {
                evaluation.surroundings.cancellation.check()?;
                self.recomputed += 1;
                match evaluation.recompute(cell) {
                    Ok(digest) if digest == output => {}
                    Ok(_) => self.mismatches.push(graph.describe(cell)),
                    Err(error) => {
                        self.mismatches.push(format!("{}: {error:#}", graph.describe(cell)))
                    }
                }
            }
        }
        Ok(())
    }
}

fn losses(cache: &Cache, run: &Run) -> Vec<Loss> {
    let mut flow = DiGraph::<&String, ()>::new();
    for step in &run.steps {
        let inputs =
            flow.node_indices().filter(|&other| step.from.contains(flow[other])).collect_vec();
        let reader = flow.add_node(&step.name);
        inputs.into_iter().for_each(|input| _ = flow.add_edge(input, reader, ()));
    }
    let loss = |(position, step): (usize, &StepEntry)| {
        let cells: Vec<_> = match Manifest::load(cache, &step.manifest) {
            None => vec!["the record of its cells".to_owned()],
            Some(manifest) => {
                let is_lost = |&cell: &usize| {
                    manifest.key(cell).is_some_and(|key| cache.with_record(&key, |_| ()).is_none())
                };
                (0..manifest.labels.cells)
                    .filter(is_lost)
                    .map(|cell| manifest.labels.describe(cell))
                    .collect()
            }
        };
        let dependents = Dfs::new(&flow, NodeIndex::new(position)).iter(&flow).skip(1);
        (!cells.is_empty()).then(|| Loss {
            study: run.study.clone(),
            step: step.name.clone(),
            cells,
            dependents: dependents.map(|later| flow[later].clone()).collect(),
        })
    };
    run.steps.iter().enumerate().filter_map(loss).collect()
}

//! Where one cell's result comes from.

use std::collections::BTreeMap;

use foldhash::HashMap;
use indexmap::IndexSet;
use knobwise_engine::{CellId, Evaluation, Key, Outcome};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::history::{Comparison, History, Manifest, Reason, RecordedArgument, Run};
use crate::runs::started;

/// One cell of a lineage.
#[derive(Serialize)]
pub struct Origin {
    pub step: String,
    pub labels: Map<String, Value>,
    #[serde(skip)]
    pub title: String,
    pub stage: &'static str,
    pub method: Option<&'static str>,
    pub version: u32,
    #[serde(rename = "params")]
    pub arguments: Map<String, Value>,
    pub files: Vec<FileOrigin>,
    /// `cached`, `not run`, or what went wrong.
    pub status: String,
    pub key: Option<String>,
    pub digest: Option<String>,
    pub computed: Option<Computed>,
    pub notes: Vec<String>,
    /// Positions in the lineage.
    pub inputs: Vec<usize>,
    /// For a gather: how many cells of each step it read.
    pub gathers: BTreeMap<String, usize>,
}

#[derive(Serialize)]
pub struct FileOrigin {
    #[serde(rename = "param")]
    pub parameter: &'static str,
    pub path: String,
    pub digest: String,
}

#[derive(Serialize)]
pub struct Computed {
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    /// The start of its run.
    pub time: String,
    /// The rest is known for as long as the record of that run is kept.
    pub run: Option<usize>,
    pub study: Option<String>,
    pub host: Option<String>,
    pub knobwise: Option<String>,
    pub reasons: Vec<String>,
}

/// The cell, then what it read, down to the files. Of the cells that a gather read, only those
/// that read files are listed; `why` on the gathered step shows any of the others.
pub fn lineage(evaluation: &Evaluation, cell: CellId) -> Vec<Origin> {
    let graph = evaluation.graph;
    let mut tracer = Tracer {
        evaluation,
        history: History::load(evaluation.cache),
        manifests: BTreeMap::new(),
        cells: BTreeMap::new(),
    };
    let has_files = |cell: &CellId| {
        graph.recipe(*cell).arguments.arguments().iter().any(|argument| !argument.files.is_empty())
    };
    let mut cells = IndexSet::from([cell]);
    let mut origins = Vec::new();
    while let Some(&cell) = cells.get_index(origins.len()) {
        let mut origin = tracer.origin(cell);
        let mut inputs: Vec<_> = graph.inputs(cell).collect();
        if graph.step_of(cell).gathers {
            origin.gathers = graph
                .by_step(&inputs)
                .map(|(step, cells)| (step.name.clone(), cells.len()))
                .collect();
            inputs = graph.with_ancestors(inputs).into_iter().filter(has_files).collect();
        }
        origin.inputs = inputs.into_iter().map(|input| cells.insert_full(input).0).collect();
        origins.push(origin);
    }
    origins
}

struct Tracer<'a> {
    evaluation: &'a Evaluation<'a>,
    history: History,
    manifests: BTreeMap<Key, Option<Manifest>>,
    /// For a manifest, the first cell that has each key.
    cells: BTreeMap<Key, HashMap<Key, usize>>,
}

impl Tracer<'_> {
    fn origin(&mut self, cell: CellId) -> Origin {
        let (evaluation, graph) = (self.evaluation, self.evaluation.graph);
        let (step, recipe) = (graph.step_of(cell), graph.recipe(cell));
        let declaration = &recipe.method.declaration;
        let (mut arguments, mut files) = (Map::new(), Vec::new());
        for argument in recipe.arguments.arguments() {
            let value = if argument.files.is_empty() {
                argument.value.clone()
            } else {
                RecordedArgument::of(argument).to_string().into()
            };
            arguments.insert(argument.name.to_owned(), value);
            let origin = |file: &knobwise_engine::InputFile| FileOrigin {
                parameter: argument.name,
                path: file.name.clone(),
                digest: file.digest.to_string(),
            };
            files.extend(argument.files.iter().map(origin));
        }
        let provenance = evaluation.provenance(cell);
        let computed =
            provenance.as_ref().zip(evaluation.done(cell)).map(|(provenance, (key, _))| {
                let run = self.history.get(provenance.run).cloned();
                Computed {
                    cpu_seconds: provenance.cpu.as_secs_f64(),
                    wall_seconds: provenance.wall.as_secs_f64(),
                    time: started(provenance.run),
                    run: run.as_ref().and_then(|run| self.history.number_of(run)),
                    reasons: run
                        .as_ref()
                        .and_then(|run| self.reasons(run, &step.name, key))
                        .unwrap_or_default(),
                    study: run.as_ref().map(|run| run.study.clone()),
                    host: run.as_ref().map(|run| run.host.clone()),
                    knobwise: run.map(|run| run.version),
                }
            });
        Origin {
            step: step.name.clone(),
            labels: step
                .labels
                .of(cell - step.cells.start)
                .map(|(name, value)| (name.to_owned(), value.to_json()))
                .collect(),
            title: graph.describe(cell),
            stage: step.stage,
            method: declaration.method_name(),
            version: declaration.version,
            arguments,
            files,
            status: match evaluation.outcome(cell) {
                Some(Outcome::Done { .. }) => "cached".to_owned(),
                _ => evaluation.fault(cell).unwrap_or_default(),
            },
            key: evaluation.key(cell).map(|key| key.to_string()),
            digest: evaluation.output(cell).map(|digest| digest.to_string()),
            computed,
            notes: provenance.map(|provenance| provenance.notes).unwrap_or_default(),
            inputs: Vec::new(),
            gathers: BTreeMap::new(),
        }
    }

    /// Why `run` had to compute `key`, judged against the run before it.
    fn reasons(&mut self, run: &Run, step: &str, key: Key) -> Option<Vec<String>> {
        let then = run.step(step)?.manifest;
        let earlier = self.history.of(&run.study).rev().filter(|other| other.id < run.id);
        let Some(before) =
            earlier.filter_map(|other| other.step(step)).map(|entry| entry.manifest).next()
        else {
            return Some(vec![Reason::NewStep.to_string()]);
        };
        for manifest in [then, before] {
            self.manifests
                .entry(manifest)
                .or_insert_with(|| Manifest::load(self.evaluation.cache, &manifest));
        }
        let cells = self.cells.entry(then);
        let (then, before) = (self.manifests[&then].as_ref()?, self.manifests[&before].as_ref()?);
        let keyed = (0..then.labels.cells).rev().filter_map(|cell| Some((then.key(cell)?, cell)));
        let cell = *cells.or_insert_with(|| keyed.collect()).get(&key)?;
        let comparison = Comparison::new(&then.labels, before);
        let changes = comparison.changes(cell, then.recipe(cell));
        Some(comparison.reasons(cell, key, changes).iter().map(Reason::to_string).collect())
    }
}

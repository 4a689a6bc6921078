//! A step as one run saw it: each cell's labels, parameters and key.

use std::sync::Arc;

use foldhash::HashMap;
use knobwise_cache::{Cache, Digest, Key};
use knobwise_engine::{
    Argument, Evaluation, Fingerprint, Labels, Outcome, Provenance, Recipe, RunId, Step,
};
use serde::{Deserialize, Serialize};

/// Its fields and their order are part of the cache's format.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    pub stage: String,
    pub kind: String,
    pub labels: Labels,
    arguments: Vec<RecordedArgument>,
    recipes: Vec<RecipeEntry>,
    cells: Vec<(u32, CellState)>,
}

#[derive(Serialize, Deserialize)]
struct RecipeEntry {
    method: Option<String>,
    version: u32,
    arguments: Vec<u32>,
}

/// One argument as it went into a key.
#[derive(Clone, Serialize, Deserialize)]
pub struct RecordedArgument {
    pub name: String,
    /// The normal form, as JSON.
    pub value: String,
    /// Each file's path in the study, and its content's digest.
    pub files: Vec<(String, Digest)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum CellState {
    Done(Key),
    Failed(Key, Arc<str>),
    NotRun,
}

impl RecordedArgument {
    pub fn of(argument: &Argument) -> Self {
        let files = argument.files.iter().map(|file| (file.name.clone(), file.digest)).collect();
        Self { name: argument.name.to_owned(), value: argument.value.to_string(), files }
    }
}

/// The files by name, text without quotes, and `none` for no value.
impl std::fmt::Display for RecordedArgument {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match serde_json::from_str::<Option<String>>(&self.value) {
            _ if !self.files.is_empty() => f.write_str(
                &self.files.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", "),
            ),
            Ok(text) => f.write_str(text.as_deref().unwrap_or("none")),
            Err(_) => f.write_str(&self.value),
        }
    }
}

fn state(evaluation: &Evaluation, cell: usize) -> CellState {
    match evaluation.outcome(cell) {
        Some(Outcome::Done { key, .. }) => CellState::Done(*key),
        Some(Outcome::Failed { key, message }) => {
            CellState::Failed(*key, message.to_string().into())
        }
        Some(Outcome::Blocked { .. }) | None => CellState::NotRun,
    }
}

impl Manifest {
    fn of(evaluation: &Evaluation, step: &Step) -> Self {
        let mut arguments = Vec::new();
        let mut positions = HashMap::default();
        let mut position = |argument: &Arc<Argument>| {
            *positions.entry(Arc::as_ptr(argument)).or_insert_with(|| {
                arguments.push(RecordedArgument::of(argument));
                arguments.len() as u32 - 1
            })
        };
        let entry = |recipe: &Recipe| RecipeEntry {
            method: recipe.method.declaration.method_name().map(str::to_owned),
            version: recipe.method.declaration.version,
            arguments: recipe.arguments.arguments().iter().map(&mut position).collect(),
        };
        let recipes = step.recipes.iter().map(entry).collect();
        let cells = step
            .cells
            .clone()
            .map(|cell| (evaluation.graph.recipe_index(cell) as u32, state(evaluation, cell)));
        let (name, stage, kind) =
            (step.name.clone(), step.stage.to_owned(), step.kind.name.to_owned());
        Self {
            name,
            stage,
            kind,
            labels: step.labels.clone(),
            arguments,
            recipes,
            cells: cells.collect(),
        }
    }

    /// Stores the step's manifest, unless an earlier run has stored the same.
    pub(crate) fn store(
        evaluation: &Evaluation,
        step: &Step,
        run: RunId,
    ) -> Result<Key, knobwise_cache::Error> {
        let mut fingerprint = Fingerprint::new("manifest");
        fingerprint.add(&step.name).add(&step.labels);
        let arguments = step.recipes.iter().flat_map(|recipe| recipe.arguments.arguments());
        fingerprint.add(
            &arguments
                .flat_map(|argument| &argument.files)
                .map(|file| &file.name)
                .collect::<Vec<_>>(),
        );
        for cell in step.cells.clone() {
            match state(evaluation, cell) {
                // The key covers the recipe.
                CellState::Done(key) => fingerprint.add_hash(Some(key.as_bytes())),
                other => {
                    fingerprint.add_hash(None).add(&(other, evaluation.graph.recipe(cell).digest))
                }
            };
        }
        let (key, cache) = (fingerprint.finish(), evaluation.cache);
        if cache.record(&key).is_none() {
            let blob = cache.put_blob(
                &postcard::to_stdvec(&Self::of(evaluation, step)).expect("a manifest serializes"),
            )?;
            cache.put_record(
                key,
                Provenance { run, ..Provenance::default() }.into_record(blob, false),
            )?;
        }
        Ok(key)
    }

    /// `None` if it has been collected or damaged.
    pub fn load(cache: &Cache, key: &Key) -> Option<Self> {
        postcard::from_bytes(&cache.blob(&cache.record(key)?.output).ok()?).ok()
    }

    pub fn state(&self, cell: usize) -> &CellState {
        &self.cells[cell].1
    }

    /// The key of a cell that was done.
    pub fn key(&self, cell: usize) -> Option<Key> {
        if let CellState::Done(key) = self.state(cell) { Some(*key) } else { None }
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> + '_ {
        (0..self.cells.len()).filter_map(|cell| self.key(cell))
    }

    fn entry(&self, cell: usize) -> &RecipeEntry {
        &self.recipes[self.cells[cell].0 as usize]
    }

    /// The method's name, or else the stage's.
    pub fn method(&self, cell: usize) -> &str {
        self.entry(cell).method.as_ref().unwrap_or(&self.stage)
    }

    pub fn recipe(
        &self,
        cell: usize,
    ) -> RecipeView<'_, impl Iterator<Item = &RecordedArgument> + Clone> {
        let RecipeEntry { version, arguments, .. } = self.entry(cell);
        let arguments = arguments.iter().map(|&position| &self.arguments[position as usize]);
        RecipeView { method: self.method(cell), version: *version, arguments }
    }
}

/// A recipe in the form in which two are compared.
pub struct RecipeView<'a, Arguments> {
    pub method: &'a str,
    pub version: u32,
    pub arguments: Arguments,
}

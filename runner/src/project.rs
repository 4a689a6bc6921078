//! A compiled study and the folders that belong to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use knobwise_cache::{Access, Cache, Digest};
use knobwise_engine::{CellId, Evaluation, Event, Graph, InputFile, Registry, RunId, Surroundings};
use knobwise_specs::{Compiled, Diagnostic, Study, folder_of};
use knobwise_wording::{message, suggestion};

use crate::history::{History, Run};

pub struct Project {
    pub study: Study,
    pub graph: Graph,
    pub warnings: Vec<Diagnostic>,
    pub cache_folder: PathBuf,
    pub out_folder: PathBuf,
    pub surroundings: Surroundings,
}

impl Project {
    /// The name of the cache's folder beside a study.
    pub const CACHE: &str = ".knobwise";

    /// Checks the study, and takes the default folders beside it.
    pub fn compile(study: Study, registry: &Registry) -> Result<Self, Diagnostic> {
        let Compiled { graph, warnings } = study.compile(registry)?;
        let (path, name) = (&study.path, &study.name);
        let out_folder = path.with_file_name("results").join(name);
        let surroundings =
            Surroundings { recorded_facts: History::latest_facts, ..Surroundings::default() };
        Ok(Self {
            cache_folder: Self::cache_beside(path),
            out_folder,
            study,
            graph,
            warnings,
            surroundings,
        })
    }

    /// The default cache of a study, or of the studies in a folder.
    pub fn cache_beside(study: &Path) -> PathBuf {
        if study.is_dir() { study.join(Self::CACHE) } else { study.with_file_name(Self::CACHE) }
    }

    pub fn cache(&self, access: Access) -> Result<Arc<Cache>> {
        Ok(Arc::new(Cache::open(&self.cache_folder, access)?))
    }

    /// It knows nothing yet.
    pub fn evaluation<'a>(&'a self, cache: &'a Cache) -> Evaluation<'a> {
        Evaluation::new(&self.graph, cache, self.surroundings.clone())
    }

    pub fn step(&self, name: &str) -> Result<usize> {
        let names = self.graph.steps().iter().map(|step| &step.name);
        let unknown = || {
            message!("the study has no step `{name}`")
                .advise(suggestion(name, names.clone()))
                .into()
        };
        names.clone().position(|other| other == name).ok_or_else(unknown)
    }

    /// The named steps, or without names, those that no other step reads or that are meant for readers.
    pub fn targets(&self, names: &[String]) -> Result<Vec<usize>> {
        let mut steps = names.iter().map(|name| self.step(name)).collect::<Result<Vec<_>>>()?;
        if names.is_empty() {
            let is_target = |&step: &usize| {
                self.graph.is_final(step) || self.graph.steps()[step].kind.is_always_written
            };
            steps.extend((0..self.graph.steps().len()).filter(is_target));
        }
        steps.sort_unstable();
        steps.dedup();
        Ok(steps)
    }

    /// All cells of `targets` and of the steps upstream of them, in order.
    pub fn cells_for(&self, targets: &[usize]) -> Vec<CellId> {
        let steps = self.graph.steps().iter().zip(self.graph.steps_behind(targets.iter().copied()));
        steps.filter(|(_, is_needed)| *is_needed).flat_map(|(step, _)| step.cells.clone()).collect()
    }

    /// Every file that the study names, once, sorted by name.
    pub fn files(&self) -> Vec<&InputFile> {
        let recipes = self.graph.steps().iter().flat_map(|step| &step.recipes);
        let mut files: Vec<_> = recipes
            .flat_map(|recipe| recipe.arguments.arguments())
            .flat_map(|argument| &argument.files)
            .chain(&self.graph.swept_files)
            .collect();
        files.sort_by_key(|file| &file.name);
        files.dedup_by_key(|file| &file.name);
        files
    }

    /// Overrides that make the study mean on any machine what it means on this one.
    pub fn portable_overrides(&self) -> Vec<String> {
        let mut pinned = std::collections::BTreeSet::new();
        for step in self.graph.steps() {
            for recipe in &step.recipes {
                let local = recipe.method.declaration.parameters.iter().filter(|parameter| {
                    parameter.is_local
                        && recipe
                            .arguments
                            .find(parameter.name)
                            .is_some_and(|argument| argument.value == parameter.default)
                });
                pinned.extend(local.map(|parameter| {
                    format!("{}.{}?={}", step.name, parameter.name, parameter.default)
                }));
            }
        }
        self.study.overrides_and_pins().chain(pinned).unique().collect()
    }

    pub fn start_run(&self, cache: &Cache) -> Result<Run> {
        let Study { name, .. } = &self.study;
        Ok(Run::start(cache, name, &self.file_name(), self.study.text(), self.study.overrides())?)
    }

    /// The study's file: by name if the cache lies beside it, so that both can move, else by path.
    fn file_name(&self) -> String {
        let real = |folder: &Path| folder.canonicalize().unwrap_or_default();
        let (own, name) =
            (real(self.study.folder()), self.study.path.file_name().unwrap_or_default());
        let is_beside = own == real(folder_of(&self.cache_folder));
        if is_beside { name.into() } else { own.join(name) }.to_string_lossy().into_owned()
    }

    /// Another study that has the same name, and was the last to run under it with this cache.
    pub fn other_study_of_this_name(&self, cache: &Cache) -> Option<PathBuf> {
        let history = History::load(cache);
        let other =
            folder_of(&self.cache_folder).join(&history.of(&self.study.name).next_back()?.file);
        (other.canonicalize().ok()? != self.study.path.canonicalize().ok()?).then_some(other)
    }

    /// Of the study's text and files: all that its cells depend on but the overrides.
    pub fn digest(&self) -> Digest {
        let files =
            self.files().iter().map(|file| (&file.name, file.digest.to_string())).collect_vec();
        Digest::of(format!("{:?}", (self.study.text(), files)).as_bytes())
    }

    /// Runs what the steps `targets` need, and returns what `read` makes of the results. One that
    /// proves damaged on reading is computed again. The outer error is that of a cache that cannot
    /// be written.
    pub fn run<'a, T>(
        &self,
        evaluation: &mut Evaluation<'a>,
        targets: &[usize],
        run: RunId,
        observe: &(dyn Fn(Event) + Sync),
        read: impl Fn(&Evaluation<'a>) -> Result<T>,
    ) -> Result<Result<T>> {
        let cells = self.cells_for(targets);
        loop {
            evaluation.run(&cells, run, observe)?;
            evaluation.look_up_rest();
            let (losses, results) = (evaluation.cache.losses(), read(evaluation));
            if evaluation.cache.losses() == losses {
                return Ok(results);
            }
        }
    }

    /// The overrides of the study's last run, if they are not the present ones.
    pub fn other_overrides(&self, cache: &Cache) -> Option<Vec<String>> {
        let last = History::load(cache).of(&self.study.name).next_back()?.overrides.clone();
        Some(last).filter(|last| *last != self.study.overrides())
    }

    /// What is known of `cells` and their ancestors without running anything. Cells that failed in
    /// the last run count as failed, so the partial results made from the others can be found.
    pub fn as_last_run<'a>(&'a self, cache: &'a Cache, cells: &[CellId]) -> Evaluation<'a> {
        let history = History::load(cache);
        let overrides = self.study.overrides();
        let runs = || history.of(&self.study.name).rev();
        let last = runs().find(|run| run.overrides == overrides).or(runs().next());
        let failures = last.map(|run| run.failures(cache)).unwrap_or_default();
        let mut evaluation = self.evaluation(cache);
        evaluation
            .look_up_with_failures(self.graph.with_ancestors(cells.iter().copied()), &failures);
        evaluation
    }
}

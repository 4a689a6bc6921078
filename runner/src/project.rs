//! A compiled study and the folders that belong to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use knobwise_cache::{Access, Cache};
use knobwise_engine::history::{History, Run};
use knobwise_engine::{CellId, Evaluation, Graph, InputFile, Registry};
use knobwise_expr::spelling;
use knobwise_specs::{Compiled, Diagnostic, Study};

pub struct Project {
    pub study: Study,
    pub graph: Graph,
    pub warnings: Vec<Diagnostic>,
    pub cache_folder: PathBuf,
    pub out_folder: PathBuf,
}

impl Project {
    /// The name of the cache's folder beside a study.
    pub const CACHE: &str = ".knobwise";

    /// Checks the study, and takes the default folders beside it.
    pub fn open(path: &Path, settings: &[String], registry: &Registry) -> Result<Self, Diagnostic> {
        let study = Study::load(path, settings)?;
        let Compiled { graph, warnings } = study.compile(registry)?;
        let out_folder = path.with_file_name("results").join(&study.name);
        Ok(Self {
            cache_folder: path.with_file_name(Self::CACHE),
            out_folder,
            study,
            graph,
            warnings,
        })
    }

    pub fn cache(&self, access: Access) -> Result<Arc<Cache>> {
        Ok(Arc::new(Cache::open(&self.cache_folder, access)?))
    }

    pub fn step(&self, name: &str) -> Result<usize> {
        let names = self.graph.steps().iter().map(|step| &step.name);
        let unknown =
            || anyhow!("the study has no step `{name}`{}", spelling::hint(name, names.clone()));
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
        let steps = self.graph.steps();
        let mut is_needed = vec![false; steps.len()];
        for (index, step) in steps.iter().enumerate().rev() {
            is_needed[index] |= targets.contains(&index);
            if is_needed[index] {
                step.inputs().for_each(|input| is_needed[input] = true);
            }
        }
        steps
            .iter()
            .zip(is_needed)
            .filter(|(_, is_needed)| *is_needed)
            .flat_map(|(step, _)| step.cells.clone())
            .collect()
    }

    /// Every file that the study names, once, sorted by name.
    pub fn files(&self) -> Vec<&InputFile> {
        let recipes = self.graph.steps().iter().flat_map(|step| &step.recipes);
        let mut files: Vec<_> = recipes
            .flat_map(|recipe| recipe.params.arguments())
            .flat_map(|argument| &argument.files)
            .collect();
        files.sort_by_key(|file| &file.name);
        files.dedup_by_key(|file| &file.name);
        files
    }

    /// Overrides that make the study mean on any machine what it means on this one.
    pub fn portable_settings(&self) -> Vec<String> {
        let mut pinned = std::collections::BTreeSet::new();
        for step in self.graph.steps() {
            for recipe in &step.recipes {
                let local = recipe.method.declaration.params.iter().filter(|param| {
                    param.is_local && *recipe.params.value(param.name) == param.default
                });
                pinned.extend(
                    local.map(|param| format!("{}.{}={}", step.name, param.name, param.default)),
                );
            }
        }
        self.study.settings().into_iter().chain(pinned).collect()
    }

    pub fn start_run(&self, cache: &Cache) -> Result<Run> {
        let file = self.study.path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Run::start(cache, &self.study.name, &file, self.study.text(), self.study.settings())?)
    }

    /// The overrides of the study's last run, if they are not the present ones.
    pub fn other_settings(&self, cache: &Cache) -> Option<Vec<String>> {
        let last = History::load(cache).of(&self.study.name).next_back()?.settings.clone();
        Some(last).filter(|last| *last != self.study.settings())
    }

    /// What is known of `cells` and their ancestors without running anything. Cells that failed in
    /// the last run count as failed, so the partial results made from the others can be found.
    pub fn as_last_run<'a>(&'a self, cache: &'a Cache, cells: &[CellId]) -> Evaluation<'a> {
        let history = History::load(cache);
        let settings = self.study.settings();
        let runs = || history.of(&self.study.name).rev();
        let last = runs().find(|run| run.settings == settings).or(runs().next());
        let failures = last.map(|run| run.failures(cache)).unwrap_or_default();
        let mut evaluation = Evaluation::new(&self.graph, cache, 1);
        evaluation
            .look_up_with_failures(self.graph.with_ancestors(cells.iter().copied()), &failures);
        evaluation
    }
}

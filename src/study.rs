//! Opening a study.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use knobwise_cache::Cache;
use knobwise_runner::Project;
use knobwise_wording::message;

use crate::notice::{Level, Notice};
use crate::settings::Settings;

/// A study that has been compiled, with its files as they were then. Clones are cheap.
#[derive(Clone)]
pub struct Study {
    pub(crate) project: Arc<Project>,
    pub(crate) settings: Arc<Settings>,
}

impl Study {
    pub fn open(path: impl AsRef<Path>, settings: &Settings) -> Result<Self> {
        Self::compile(knobwise_specs::Study::load(path.as_ref(), &settings.set)?, settings)
    }

    /// Opens `text` as if it were saved at `path`. That gives its default name, and the folder that
    /// its paths start from.
    pub fn from_text(
        text: impl Into<String>,
        path: impl AsRef<Path>,
        settings: &Settings,
    ) -> Result<Self> {
        Self::compile(
            knobwise_specs::Study::parse(text.into(), path.as_ref(), &settings.set)?,
            settings,
        )
    }

    fn compile(study: knobwise_specs::Study, settings: &Settings) -> Result<Self> {
        let mut project = Project::compile(study, &settings.registry)?;
        project.cache_folder = settings.cache.clone().unwrap_or(project.cache_folder);
        project.out_folder = settings.out.clone().unwrap_or(project.out_folder);
        project.surroundings.jobs = settings.jobs.max(1);
        project.surroundings.helper = settings.helper.clone();
        project.surroundings.cancellation = settings.cancellation.clone();
        for warning in &project.warnings {
            settings.observer.notify(&Notice::located(Level::Warning, warning));
        }
        Ok(Self { project: Arc::new(project), settings: Arc::new(settings.clone()) })
    }

    pub fn name(&self) -> &str {
        &self.project.study.name
    }

    /// What the study says that a step is for.
    pub fn about(&self, step: &str) -> Option<&str> {
        self.project.study.about(self.project.step(step).ok()?)
    }

    /// Each stands after those that it reads.
    pub fn steps(&self) -> impl Iterator<Item = &str> {
        self.project.graph.steps().iter().map(|step| step.name.as_str())
    }

    /// Where a run writes its result files.
    pub fn out_folder(&self) -> &Path {
        &self.project.out_folder
    }

    /// For a call that may take long, so that a cancellation need not wait for it.
    pub(crate) fn cancellable<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let study = self.clone();
        self.settings.cancellation.abandon_on_cancel(move || work(&study))
    }

    /// The result files may then hold other numbers than this study gives.
    pub(crate) fn note_other_overrides(&self, cache: &Cache) {
        let Some(overrides) = self.project.other_overrides(cache) else { return };
        let flags = match overrides.is_empty() {
            true => "no --set".to_owned(),
            false => format!("--set {}", overrides.join(" --set ")),
        };
        let note = message!("the last run had {flags}"; "do the same here to see its results");
        self.settings.observer.notify(&Notice::note(note));
    }
}

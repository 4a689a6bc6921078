//! Auditing and maintaining a cache, which any number of studies may share.

use std::path::{Path, PathBuf};

use anyhow::Result;
pub use knobwise_cache::FORMAT;
use knobwise_cache::{self as store, Access};
use knobwise_frame::{Column, Frame};
pub use knobwise_runner::archive::Exported;
pub use knobwise_runner::collect::{Collection, Policy};
use knobwise_runner::history::{Counts, History, Run};
pub use knobwise_runner::{Loss, Verification};
use knobwise_runner::{Project, archive, collect, started};
use knobwise_wording::{message, require};

use crate::notice::Notice;
use crate::settings::Settings;
use crate::study::Study;

/// A cache that exists.
pub struct Cache {
    folder: PathBuf,
    settings: Settings,
}

pub struct Listing {
    /// A row for each recorded run.
    pub runs: Frame,
    pub results: usize,
    pub bytes: u64,
}

impl Cache {
    /// That of `settings`, or else the one beside a study or in a folder. An empty `place` is the
    /// current folder.
    pub fn of(place: impl AsRef<Path>, settings: &Settings) -> Result<Self> {
        let folder = settings.cache.clone().unwrap_or(Project::cache_beside(place.as_ref()));
        require!(
            store::Cache::exists(&folder)?,
            "{} is no cache", folder.display(); "name a study that has run, or give --cache"
        );
        Ok(Self { folder, settings: settings.clone() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn list(&self) -> Result<Listing> {
        self.opened(Access::Read, |cache, settings| {
            let (history, usage) = (History::load(&cache), cache.usage());
            settings.observer.report_damage(&cache);
            Ok(Listing { runs: table_of(&history)?, results: usage.records, bytes: usage.bytes })
        })
    }

    /// Checks every digest. Given a study and a share, it also runs that share of each step's
    /// cached cells again, and compares the bytes.
    pub fn verify(&self, recompute: Option<(Study, f64)>) -> Result<Verification> {
        self.opened(Access::Inspect, |cache, _| {
            let mut found = Verification::of(&cache)?;
            if let Some((study, share)) = recompute {
                found.recompute(&study.all_as_last_run(&cache), share)?;
            }
            Ok(found)
        })
    }

    /// What [`Self::collect`] would do.
    pub fn plan_collection(&self, policy: Policy) -> Result<Collection> {
        self.opened(Access::Read, move |cache, settings| {
            let (_, collection) = collect::select(&cache, &policy)?;
            settings.observer.report_damage(&cache);
            warn_of_spared_files(&collection, settings);
            Ok(collection)
        })
    }

    /// Removes what `policy` does not keep. `None` if it met new damage, and so removed nothing.
    pub fn collect(&self, policy: Policy) -> Result<Option<Collection>> {
        self.opened(Access::Exclusive, move |cache, settings| {
            let (selection, collection) = collect::select(&cache, &policy)?;
            if let Some(place) = collect::retain(cache, &selection, &settings.cancellation)?.first()
            {
                settings.observer.notify(&Notice::error(message!(
                    "the cache is damaged at {place}, so nothing was removed";
                    "restore that file from a backup, or run `gc` again to drop what is damaged"
                )));
                return Ok(None);
            }
            warn_of_spared_files(&collection, settings);
            Ok(Some(collection))
        })
    }

    fn opened<T: Send + 'static>(
        &self,
        access: Access,
        work: impl FnOnce(store::Cache, &Settings) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (folder, settings) = (self.folder.clone(), self.settings.clone());
        let work = move || work(store::Cache::open(&folder, access)?, &settings);
        self.settings.cancellation.abandon_on_cancel(work)
    }
}

impl Study {
    /// Writes the study with its files and results as one archive.
    pub fn export(&self, archive: impl Into<PathBuf>) -> Result<Exported> {
        let path = archive.into();
        self.cancellable(move |study @ Self { project, settings }| {
            let cache = project.cache(Access::Inspect)?;
            let evaluation = study.all_as_last_run(&cache);
            let exported = archive::export(project, &evaluation, &path, knobwise_report::html);
            settings.observer.report_damage(&cache);
            exported
        })
    }

    fn all_as_last_run<'a>(&'a self, cache: &'a store::Cache) -> knobwise_engine::Evaluation<'a> {
        self.project.as_last_run(cache, &Vec::from_iter(0..self.project.graph.cell_count()))
    }
}

/// Unpacks an archive into `folder`, and returns the path of its study.
pub fn import(
    archive: impl Into<PathBuf>,
    folder: impl Into<PathBuf>,
    settings: &Settings,
) -> Result<PathBuf> {
    let (path, folder, cancellation) =
        (archive.into(), folder.into(), settings.cancellation.clone());
    let cache = settings.cache.clone().unwrap_or(folder.join(Project::CACHE));
    settings
        .cancellation
        .abandon_on_cancel(move || archive::import(&path, &folder, &cache, &cancellation))
}

fn warn_of_spared_files(collection: &Collection, settings: &Settings) {
    for file in &collection.spared_files {
        settings.observer.notify(&Notice::warning(message!(
            "{} is kept: its index is missing or damaged, and it may hold measurements", file.display();
            "restore the index from a backup, or delete the file"
        )));
    }
}

fn table_of(history: &History) -> Result<Frame> {
    let runs = &history.runs;
    let total = |name, count: fn(&Counts) -> usize| {
        let sum = |run: &Run| run.steps.iter().map(|step| count(&step.counts)).sum::<usize>();
        Column::new(name, runs.iter().map(|run| run.is_finished().then(|| sum(run))))
    };
    Ok(Frame::new(vec![
        Column::new("study", runs.iter().map(|run| run.study.as_str())),
        Column::new("run", runs.iter().map(|run| history.number_of(run))),
        Column::new("started", runs.iter().map(|run| started(run.id))),
        Column::new("finished", runs.iter().map(Run::is_finished)),
        total("cells", |counts| counts.cells),
        total("ran", |counts| counts.ran),
        total("failed", |counts| counts.failed),
        Column::new("set", runs.iter().map(|run| run.overrides.join(" "))),
    ])?)
}

//! A run from its start to the sealing of its cache.

use anyhow::Result;
use knobwise_cache::Access;
use knobwise_engine::{self as engine, CellId, Evaluation, RunId, Step};
use knobwise_runner::{Cluster, Shard, write_results};
use knobwise_wording::{message, require};

use crate::event::Event;
use crate::notice::Notice;
use crate::statements;
use crate::study::Study;
use crate::summary::{self, Summary};

#[derive(Clone, Default)]
pub struct RunOptions {
    /// Run only these and what they need. None stands for all.
    pub steps: Vec<String>,
    /// Start no more cells once one has failed.
    pub fails_fast: bool,
    pub executor: Executor,
    /// How many rows each of [`Summary::previews`] has. With 0 there are none.
    pub preview_rows: usize,
}

/// Where cells run.
#[derive(Clone, Default)]
pub enum Executor {
    #[default]
    Local,
    Slurm(Cluster),
    /// Here, but only one part of them, and no result file is written.
    Shard {
        shard: Shard,
        /// For a task of a cluster: the run that it works for.
        part_of: Option<u64>,
        /// The digest that the study and its files had when that run began.
        expected: Option<String>,
    },
}

impl Study {
    /// Computes what the cache lacks, and writes the result files. A cell that fails is no error of
    /// the call: see [`Summary::status`].
    pub fn run(&self) -> Result<Summary> {
        self.run_with(&RunOptions::default())
    }

    pub fn run_with(&self, options: &RunOptions) -> Result<Summary> {
        let options = options.clone();
        self.cancellable(move |study| study.carry_out(&options))
    }

    fn carry_out(&self, options: &RunOptions) -> Result<Summary> {
        let Self { project, settings } = self;
        if let Executor::Shard { expected: Some(digest), .. } = &options.executor {
            require!(
                *digest == project.digest().to_string(),
                "the study or one of its files has changed since this task was submitted"; "run it again"
            );
        }
        let targets = project.targets(&options.steps)?;
        let cells = project.cells_for(&targets);
        let cache = project.cache(Access::Write)?;
        // Running cells are abandoned, which is safe: the cache only ever holds whole results.
        let to_flush = cache.clone();
        let _flush = settings.cancellation.on_cancel(move || Ok(to_flush.flush()?))?;
        let mut evaluation = project.evaluation(&cache);
        evaluation.fails_fast = options.fails_fast;
        // Told at once, while a backup can still save the measuring.
        settings.observer.report_damage(&cache);
        if let Executor::Shard { shard, part_of, .. } = options.executor {
            return self.run_shard(evaluation, &cells, shard, part_of.map(RunId));
        }
        if evaluation.rehearse(&cells)? {
            return Ok(Summary::of_refusal(project, &evaluation));
        }
        self.run_whole(evaluation, &targets, &cells, options)
    }

    fn run_shard(
        &self,
        mut evaluation: Evaluation,
        cells: &[CellId],
        shard: Shard,
        part_of: Option<RunId>,
    ) -> Result<Summary> {
        let cache = evaluation.cache;
        let run = part_of.map_or_else(|| self.project.start_run(cache).map(|run| run.id), Ok)?;
        let steps = self.project.graph.by_step(cells).map(|(step, _)| step);
        let gates =
            steps.filter(|step| step.gathers && step.kind.has_verdicts && part_of.is_none());
        let unchecked = gates.map(|Step { name, .. }| {
            Notice::note(message!("a shard does not check `{name}`"; "the plain run that follows the shards does"))
        });
        let cells = shard.cells(&mut evaluation, cells);
        evaluation.run(&cells, run, &|event| self.relay(event))?;
        self.settings.observer.report_damage(cache);
        cache.seal()?;
        let mut summary = Summary::of(&self.project, &evaluation, &cells);
        summary.notices.extend(unchecked);
        Ok(summary)
    }

    fn run_whole(
        &self,
        mut evaluation: Evaluation,
        targets: &[usize],
        cells: &[CellId],
        options: &RunOptions,
    ) -> Result<Summary> {
        let (project, observer, cache) =
            (&*self.project, &self.settings.observer, evaluation.cache);
        if let Some(other) = project.other_study_of_this_name(cache) {
            observer.notify(&Notice::warning(message!(
                "{} is also named `{}`, so `plan` and `diff` take the two for one study", other.display(), self.name();
                "give each a `name` of its own"
            )));
        }
        let mut run = project.start_run(cache)?;
        let relay = |event: engine::Event| self.relay(event);
        if let Executor::Slurm(cluster) = &options.executor {
            cluster.fill(project, &mut evaluation, cells, run.id, &relay, &|event| {
                observer.tell(Event::Slurm(event))
            })?;
        }
        let results = project.run(&mut evaluation, targets, run.id, &relay, |evaluation| {
            let written = write_results(project, evaluation, targets, knobwise_report::html)?;
            let is_listed = |step: &usize| written.unlisted.iter().all(|(other, _)| other != step);
            let listed = targets.iter().copied().filter(is_listed);
            let previews = summary::previews(evaluation, listed, options.preview_rows)?;
            Ok((written, previews, statements::of(evaluation, targets)?))
        })?;
        self.settings.cancellation.check()?;
        observer.report_damage(cache);
        run.finish(&evaluation)?;
        cache.seal()?;
        let summary = Summary::of(project, &evaluation, cells);
        // With no summary to hold them, the failures of cells must not get lost.
        let (written, previews, statements) = results
            .inspect_err(|_| summary.notices.iter().for_each(|notice| observer.notify(notice)))?;
        Ok(Summary { previews, ..summary.with_files(project, written).with_statements(statements) })
    }

    /// Cells that were abandoned end unheard.
    pub(crate) fn relay(&self, event: engine::Event) {
        let (graph, observer) = (&self.project.graph, &self.settings.observer);
        let name = |cell| graph.step_of(cell).name.as_str();
        match event {
            _ if self.settings.cancellation.is_cancelled() => {}
            engine::Event::WillRun(cells) => {
                let steps = graph.by_step(cells).map(|(step, cells)| (&*step.name, cells.len()));
                observer.tell(Event::WillRun(&steps.collect::<Vec<_>>()));
            }
            engine::Event::Measuring { cell, done, total } => {
                observer.tell(Event::Measuring { step: name(cell), done, total })
            }
            engine::Event::Working { cell, activity, share } => {
                observer.tell(Event::Working { step: name(cell), activity, share })
            }
            engine::Event::DidEnd(cell) => observer.tell(Event::DidEnd { step: name(cell) }),
        }
    }
}

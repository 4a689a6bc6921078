use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use knobwise_cache::Access;
use knobwise_engine::{CellId, Evaluation, RunId};
use knobwise_runner::history::Counts;
use knobwise_runner::{Cluster, Project, Shard, Snapshot, write_results};
use knobwise_wording::counted;

use crate::arguments::Shared;
use crate::progress::Progress;
use crate::{Status, print, signals, summary};

#[derive(clap::Args)]
pub struct Run {
    study: PathBuf,
    /// Run only these steps and what they need
    steps: Vec<String>,
    /// Run again whenever the study or one of its files is saved
    #[arg(long, conflicts_with = "shard")]
    watch: bool,
    /// Start no more cells once one has failed
    #[arg(long)]
    fail_fast: bool,
    /// Compute only part I of N into the cache; a plain run afterwards gathers
    #[arg(long, value_name = "I/N", conflicts_with = "executor")]
    shard: Option<Shard>,
    /// The run that a shard works for
    #[arg(long, hide = true, requires = "shard")]
    part_of: Option<u64>,
    /// The digest that the study and its files had when that run began
    #[arg(long, hide = true, requires = "part_of")]
    expect: Option<String>,
    /// Where cells run [default: local]
    #[arg(long)]
    executor: Option<Executor>,
    #[command(flatten)]
    slurm: Slurm,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Executor {
    Local,
    Slurm,
}

#[derive(clap::Args)]
#[command(next_help_heading = "With --executor slurm")]
struct Slurm {
    /// The partition to submit to
    #[arg(long, requires = "executor")]
    partition: Option<String>,
    /// Each task's time limit, as sbatch takes it, such as 2:00:00
    #[arg(long, requires = "executor")]
    time: Option<String>,
    /// Each task's memory, such as 4G
    #[arg(long, alias = "mem", requires = "executor")]
    memory: Option<String>,
    /// The most tasks in an array
    #[arg(long, default_value_t = 64, requires = "executor", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    tasks: u16,
    /// Each task's cores
    #[arg(long, default_value_t = 1, requires = "executor", value_parser = clap::value_parser!(u16).range(1..=4096))]
    cpus: u16,
    /// A further argument of sbatch, such as --sbatch=--account=lab
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true, requires = "executor")]
    sbatch: Vec<String>,
}

impl Slurm {
    fn cluster(&self) -> Cluster {
        let named = [("partition", &self.partition), ("time", &self.time), ("mem", &self.memory)];
        let named = named
            .into_iter()
            .filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?)));
        Cluster {
            tasks: self.tasks.into(),
            cpus: self.cpus.into(),
            options: named.chain(self.sbatch.iter().cloned()).collect(),
        }
    }
}

impl Run {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        if self.watch {
            return self.keep_running(shared);
        }
        let start = Instant::now();
        self.run(&shared.open(&self.study)?, shared, start)
    }

    fn keep_running(&self, shared: &Shared) -> Result<Status> {
        ensure!(self.study.is_file(), "{}: no such file", self.study.display());
        let mut files = vec![self.study.clone()];
        let mut last_error = None;
        loop {
            // Taken first, so that a save during the run is not missed.
            let (snapshot, start) = (Snapshot::of(files.clone()), Instant::now());
            let project = match shared.open(&self.study) {
                Ok(project) => project,
                Err(error) => {
                    if last_error.replace(error.to_string()) != Some(error.to_string()) {
                        print::error(&error);
                    }
                    // The cure may be a file that does not exist yet.
                    snapshot.wait_for_change(Some(Duration::from_secs(1)));
                    continue;
                }
            };
            last_error = None;
            let named: Vec<_> = project
                .files()
                .iter()
                .map(|file| file.path.clone())
                .chain([self.study.clone()])
                .collect();
            if named != files {
                files = named;
                continue;
            }
            if let Err(error) = self.run(&project, shared, start) {
                print::error(&error);
            }
            print::message(format_args!("watching {}; Ctrl-C stops", counted(files.len(), "file")));
            snapshot.wait_for_change(None);
        }
    }

    fn run(&self, project: &Project, shared: &Shared, start: Instant) -> Result<Status> {
        ensure!(
            self.expect.as_ref().is_none_or(|digest| *digest == project.digest().to_string()),
            "the study or one of its files has changed since this task was submitted; run it again"
        );
        let targets = project.targets(&self.steps)?;
        let mut cells = project.cells_for(&targets);
        let cache = project.cache(Access::Write)?;
        let _flush = signals::flush_on_stop(&cache);
        let mut evaluation = project.evaluation(&cache);
        evaluation.fails_fast = self.fail_fast;
        // Told at once, while a backup can still save the measuring.
        print::damage(&cache);
        if self.shard.is_none() && evaluation.rehearse(&cells)? {
            summary::report(project, &evaluation, &[]);
            print::message(
                "error: nothing was run, since these cells would fail whatever the commands before them give; mend them, or name the steps to run",
            );
            return Ok(Status::BadInput);
        }
        let progress = Progress::new(&project.graph);
        let observe = |event: knobwise_engine::Event| progress.observe(event);

        if let Some(shard) = self.shard {
            let run = self
                .part_of
                .map_or_else(|| project.start_run(&cache).map(|run| run.id), |id| Ok(RunId(id)))?;
            cells = shard.cells(&mut evaluation, &cells);
            evaluation.run(&cells, run, &observe)?;
            drop(progress);
            print::damage(&cache);
            cache.seal()?;
            let status = summary::report(project, &evaluation, &cells);
            return print_counts(&evaluation, &cells, shared, start).map(|()| status);
        }

        if let Some(other) = project.namesake(&cache) {
            print::message(format_args!(
                "warning: {} is also named `{}`, so `plan` and `diff` take the two for one study; give each a `name` of its own",
                other.display(),
                project.study.name
            ));
        }
        let mut run = project.start_run(&cache)?;
        if self.executor == Some(Executor::Slurm) {
            self.slurm.cluster().fill(
                project,
                &mut evaluation,
                &cells,
                run.id,
                &observe,
                &|event| progress.observe_array(event),
            )?;
        }
        let results = project.run(&mut evaluation, &targets, run.id, &observe, |evaluation| {
            let written = write_results(project, evaluation, &targets, knobwise_report::html)?;
            let mut printed = targets.clone();
            printed.retain(|step| {
                !shared.json && written.unlisted.iter().all(|(other, _)| other != step)
            });
            Ok((written, summary::previews(evaluation, &printed)?))
        })?;
        drop(progress);
        print::damage(&cache);
        run.finish(&evaluation)?;
        cache.seal()?;
        if let Ok((_, previews)) = &results {
            summary::print_tables(previews)?;
        }
        let status = summary::report(project, &evaluation, &cells);
        let (written, _) = results?;
        summary::warn_about_files(project, &written);
        print_counts(&evaluation, &cells, shared, start)?;
        if !shared.json {
            summary::print_files(project, &written);
        }
        Ok(status)
    }
}

fn print_counts(
    evaluation: &Evaluation,
    cells: &[CellId],
    shared: &Shared,
    start: Instant,
) -> Result<()> {
    if shared.json {
        return print::json(&summary::as_json(evaluation, cells));
    }
    summary::print_totals(Counts::of(evaluation, cells.iter().copied()), start);
    Ok(())
}

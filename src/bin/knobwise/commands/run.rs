mod summary;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use knobwise::{Cluster, RunOptions, Shard, Status, Study};

use crate::print;
use crate::shared::Shared;
use crate::signals;

/// How much of a final table is printed. Its file has all of it.
const ROWS_PRINTED: usize = 60;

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
        if !self.watch {
            let start = Instant::now();
            return self.run(&shared.open(&self.study)?, shared, start);
        }
        let Err(error) = knobwise::watch(&self.study, &shared.settings, |study| {
            if let Err(error) = study.and_then(|study| self.run(&study, shared, Instant::now())) {
                print::error(&error);
            }
        });
        Err(error)
    }

    fn run(&self, study: &Study, shared: &Shared, start: Instant) -> Result<Status> {
        let executor = match (self.shard, self.executor) {
            (Some(shard), _) => knobwise::Executor::Shard {
                shard,
                part_of: self.part_of,
                expected: self.expect.clone(),
            },
            (None, Some(Executor::Slurm)) => knobwise::Executor::Slurm(self.slurm.cluster()),
            (None, Some(Executor::Local) | None) => knobwise::Executor::Local,
        };
        let summary = study.run_with(&RunOptions {
            steps: self.steps.clone(),
            fails_fast: self.fail_fast,
            executor,
            preview_rows: if shared.json { 0 } else { ROWS_PRINTED },
        });
        signals::yield_to_stop(&shared.settings.cancellation);
        shared.progress.clear();
        let summary = summary?;
        summary::print(&summary, study, shared.json, start).map(|()| summary.status)
    }
}

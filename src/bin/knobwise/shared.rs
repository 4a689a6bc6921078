//! The flags that commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use knobwise::{Cancellation, Observer, Settings, Study};

use crate::progress::Progress;

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Flags {
    /// Override a param, or a step's parameter as STEP.PARAMETER=VALUE; VALUE is YAML
    #[arg(long, global = true, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// The cache's folder [default: .knobwise beside the study]
    #[arg(long, global = true, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// The folder for result files [default: results/NAME beside the study]
    #[arg(long, global = true, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many cells run at once [default: the number of cores]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
    /// Print JSON instead of tables
    #[arg(long, global = true)]
    json: bool,
}

/// What every command works with.
pub struct Shared {
    pub settings: Settings,
    pub json: bool,
    pub progress: Arc<Progress>,
}

impl Shared {
    pub fn new(Flags { set, cache, out, jobs, json }: Flags, cancellation: &Cancellation) -> Self {
        let (defaults, progress) = (Settings::default(), Arc::new(Progress::new()));
        let shown = progress.clone();
        let settings = Settings {
            set,
            cache,
            out,
            jobs: jobs.map_or(defaults.jobs, usize::from),
            helper: std::env::current_exe().unwrap_or(defaults.helper),
            cancellation: cancellation.clone(),
            observer: Observer::new(move |event| shown.observe(event)),
            registry: defaults.registry,
        };
        Self { settings, json, progress }
    }

    pub fn open(&self, study: &Path) -> Result<Study> {
        Study::open(study, &self.settings)
    }
}

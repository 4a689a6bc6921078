//! The flags that commands share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, Parser};
use knobwise_runner::Project;

use crate::commands::Command;
use crate::print;

/// Cached, auditable studies of configurable software.
#[derive(Parser)]
#[command(name = "knobwise", version, max_term_width = 100, disable_help_subcommand = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// Override a param, or a step's parameter as STEP.PARAMETER=VALUE; VALUE is YAML
    #[arg(long, global = true, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// The cache's folder [default: .knobwise beside the study]
    #[arg(long, global = true, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// The folder for result files [default: results/NAME beside the study]
    #[arg(long, global = true, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// How many cells run at once [default: the number of cores]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
    /// Print JSON instead of tables
    #[arg(long, global = true)]
    pub json: bool,
}

impl Shared {
    pub fn jobs(&self) -> usize {
        self.jobs.map_or_else(
            || std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            usize::from,
        )
    }

    pub fn open(&self, study: &Path) -> anyhow::Result<Project> {
        let mut project = Project::open(study, &self.set, &knobwise_stages::registry())?;
        project.cache_folder = self.cache.clone().unwrap_or(project.cache_folder);
        project.out_folder = self.out.clone().unwrap_or(project.out_folder);
        project.surroundings.jobs = self.jobs();
        project.warnings.iter().for_each(print::message);
        Ok(project)
    }
}

//! One module for each command.

mod cache;
mod check;
mod diff;
mod graph;
mod help;
mod init;
mod model;
mod plan;
mod run;
mod show;
mod why;

use clap::{CommandFactory, Parser, Subcommand};
use knobwise::{Cancellation, Status};

use crate::print;
use crate::shared::{Flags, Shared};

/// Cached, auditable studies of configurable software.
#[derive(Parser)]
#[command(name = "knobwise", version, max_term_width = 100, disable_help_subcommand = true)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Write a working study to edit, from a template or for a table of yours
    Init(init::Init),
    /// Check a study and its files, and count its cells
    Check(check::Check),
    /// Say what a run would compute, why, and how long that should take
    Plan(plan::Plan),
    /// Run a study, print its final tables and write its result files
    Run(run::Run),
    /// Print any step's cached result
    Show(show::Show),
    /// Trace one cell down to the input files
    Why(why::Why),
    /// Say what changed between two runs
    Diff(diff::Diff),
    /// Draw the steps, with their cell counts and cache state
    Graph(graph::Graph),
    /// Audit and maintain the cache
    #[command(subcommand)]
    Cache(cache::Cache),
    /// Count, analyse or convert a feature model
    #[command(subcommand)]
    Model(model::Model),
    /// Print the JSON Schema of studies, for editors
    Schema,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Explain a command, a stage or a method
    Help(help::Help),
}

impl Arguments {
    /// What to say when it is stopped.
    pub fn farewell(&self) -> Option<&'static str> {
        matches!(self.command, Command::Run(_))
            .then_some("\nstopped; the cells that had finished are cached, so run again to go on")
    }

    pub fn execute(self, cancellation: &Cancellation) -> anyhow::Result<Status> {
        let shared = Shared::new(self.flags, cancellation);
        match self.command {
            Command::Init(command) => command.execute(&shared),
            Command::Check(command) => command.execute(&shared),
            Command::Plan(command) => command.execute(&shared),
            Command::Run(command) => command.execute(&shared),
            Command::Show(command) => command.execute(&shared),
            Command::Why(command) => command.execute(&shared),
            Command::Diff(command) => command.execute(&shared),
            Command::Graph(command) => command.execute(&shared),
            Command::Cache(command) => command.execute(&shared),
            Command::Model(command) => command.execute(&shared),
            Command::Schema => print::json(&knobwise::reference::schema(&shared.settings.registry))
                .map(|()| Status::Success),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "knobwise", &mut script);
                print::bytes(&script).map(|()| Status::Success)
            }
            Command::Help(command) => command.execute(&shared, Self::command()),
        }
    }
}

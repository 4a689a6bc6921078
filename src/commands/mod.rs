//! One module for each command.

mod check;
mod run;
mod show;

use clap::Subcommand;

use crate::Status;
use crate::arguments::Arguments;

#[derive(Subcommand)]
pub enum Command {
    /// Check a study and its files, and count its cells
    Check(check::Check),
    /// Run a study, print its final tables and write its result files
    Run(run::Run),
    /// Print any step's cached result
    Show(show::Show),
}

pub fn dispatch(Arguments { command, shared }: Arguments) -> anyhow::Result<Status> {
    match command {
        Command::Check(command) => command.execute(&shared),
        Command::Run(command) => command.execute(&shared),
        Command::Show(command) => command.execute(&shared),
    }
}

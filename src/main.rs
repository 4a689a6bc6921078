//! The `knobwise` command: arguments, progress and printing.

mod arguments;
mod commands;
mod print;
mod progress;
mod signals;
mod summary;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How a command ended. An error is [`Status::BadInput`] too.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Success = 0,
    /// Cells failed, or a check found damage.
    Faults = 1,
    BadInput = 2,
}

fn main() -> ExitCode {
    knobwise_process::supervise_if_asked();
    let arguments = arguments::Arguments::parse();
    let status =
        signals::install().and_then(|()| commands::dispatch(arguments)).unwrap_or_else(|error| {
            print::error(&error);
            Status::BadInput
        });
    ExitCode::from(status as u8)
}

//! The `knobwise` command: arguments, progress and printing. The library does all else.

mod commands;
mod print;
mod progress;
mod shared;
mod signals;

use std::process::ExitCode;

use clap::Parser;
use knobwise::{Cancellation, Status};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if knobwise::supervise_if_asked() {
        return ExitCode::SUCCESS;
    }
    let (arguments, cancellation) = (commands::Arguments::parse(), Cancellation::default());
    let result = signals::cancel_on_stop(&cancellation, arguments.farewell())
        .and_then(|()| arguments.execute(&cancellation));
    signals::yield_to_stop(&cancellation);
    let status = result.unwrap_or_else(|error| {
        print::error(&error);
        Status::BadInput
    });
    ExitCode::from(status as u8)
}

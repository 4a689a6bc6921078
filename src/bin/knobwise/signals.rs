//! Stopping on request without losing finished work.

use knobwise::Cancellation;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use crate::print;

/// A signal to stop cancels, says `farewell` and ends the process, whatever the main thread is at.
pub fn cancel_on_stop(
    cancellation: &Cancellation,
    farewell: Option<&'static str>,
) -> anyhow::Result<()> {
    // Catching SIGXFSZ turns a file size limit into an ordinary write error.
    let mut wanted = vec![SIGINT, SIGTERM, SIGXFSZ];
    // Under `nohup` there is no terminal to lose, and the hangup must stay ignored.
    if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
        wanted.push(SIGHUP);
    }
    let (mut signals, cancellation) = (Signals::new(wanted)?, cancellation.clone());
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            match cancellation.cancel() {
                Ok(()) => farewell.into_iter().for_each(print::message),
                Err(error) => print::error(&error),
            }
            std::process::exit(128 + signal);
        }
    });
    Ok(())
}

/// Never returns during a stop, so that the last words and the exit status are the signal's.
pub fn yield_to_stop(cancellation: &Cancellation) {
    while cancellation.is_cancelled() {
        std::thread::park();
    }
}

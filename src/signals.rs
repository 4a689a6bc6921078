//! Stopping on request without losing finished work.

use std::sync::Arc;

use knobwise_cache::Cache;
use knobwise_engine::interrupt;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use crate::print;

pub fn install() -> anyhow::Result<()> {
    // Catching SIGXFSZ turns a file size limit into an ordinary write error.
    let mut wanted = vec![SIGINT, SIGTERM, SIGXFSZ];
    // Under `nohup` there is no terminal to lose, and the hangup must stay ignored.
    if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
        wanted.push(SIGHUP);
    }
    let mut signals = Signals::new(wanted)?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            interrupt::stop(128 + signal);
        }
    });
    Ok(())
}

/// Running cells are abandoned, which is safe: the cache only ever holds whole results.
pub fn flush_on_stop(cache: &Arc<Cache>) -> interrupt::Guard {
    let cache = cache.clone();
    interrupt::on_stop(move || match cache.flush() {
        Ok(()) => print::message(
            "\nstopped; the cells that had finished are cached, so run again to go on",
        ),
        Err(error) => print::error(&error.into()),
    })
}

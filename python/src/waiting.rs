//! Long work, with the interpreter's lock released and an ear for Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Duration;

use knobwise::Cancellation;
use pyo3::prelude::*;

use crate::errors::{fault, refusal};

const PATIENCE: Duration = Duration::from_millis(100);
/// That of a main thread.
const STACK: usize = 8 << 20;

/// For work that leaves nothing to clean up. After Ctrl-C it ends in the background.
pub fn wait<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    attend(py, &Cancellation::default(), || Ok(()), work)
}

/// Calls `tick` now and then. An exception from it or from a signal cancels the work. Only this
/// thread touches the interpreter, so the work may outlive it.
pub fn attend<T: Send + 'static>(
    py: Python<'_>,
    cancellation: &Cancellation,
    mut tick: impl FnMut() -> PyResult<()>,
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::channel();
    let work = move || drop(sender.send(catch_unwind(AssertUnwindSafe(work))));
    std::thread::Builder::new().stack_size(STACK).spawn(work)?;
    loop {
        let waiting = &mut receiver;
        if let Ok(result) = py.detach(move || waiting.recv_timeout(PATIENCE)) {
            return result.map_err(fault)?.map_err(refusal);
        }
        if let Err(interruption) = py.check_signals().and_then(|()| tick()) {
            let unclean = py.detach(|| cancellation.cancel()).err();
            interruption.set_cause(py, unclean.map(refusal));
            return Err(interruption);
        }
    }
}

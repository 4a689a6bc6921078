//! Long work, with the interpreter's lock released and an ear for Ctrl-C.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use knobwise::{Cancellation, Cores, Meter, Reading};
use pyo3::prelude::*;

use crate::errors::{fault, refusal};

/// What is under way, and how much is done of how many. Without a total, that is a share.
pub type Bar = (String, f64, Option<usize>);

const PATIENCE: Duration = Duration::from_millis(100);
/// Briefer parts of the work would only make the display flicker.
const SHOWN_AFTER: Duration = Duration::from_millis(500);
/// That of the engine's workers.
const STACK: usize = 32 << 20;

/// All calls outside studies share them. joblib sets the variable in its workers.
static CORES: LazyLock<Cores> = LazyLock::new(|| {
    let limit = std::env::var("OMP_NUM_THREADS").ok().and_then(|text| text.parse().ok());
    let count = std::thread::available_parallelism().ok().into_iter().chain(limit).min();
    Cores::new(count.map_or(1, NonZeroUsize::get), Cancellation::default())
});

/// For work that must not be left half done. After Ctrl-C it ends in the background.
pub fn wait<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    attend(py, &Cancellation::default(), || Ok(()), move || CORES.work(work).0)
}

/// For work that `display` shows the progress of, and that Ctrl-C ends at its next step.
pub fn watch<T: Send + 'static>(
    display: &Bound<'_, PyAny>,
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (cancellation, meter) = (Cancellation::default(), Meter::default());
    let (cores, watching) = (CORES.cancelled_by(cancellation.clone()), meter.clone());
    let tick = || {
        let bar = |Reading { activity, share }| -> Bar { (activity.into(), share, None) };
        display.call1(([(); 0], Vec::from_iter(meter.read(SHOWN_AFTER).map(bar)))).map(drop)
    };
    attend(display.py(), &cancellation, tick, move || cores.work(|| watching.watch(work)).0)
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

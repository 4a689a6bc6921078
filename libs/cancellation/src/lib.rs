//! Cancelling work from another thread.
//!
//! Work may be deep in a computation, or blocked, so a cancellation does not wait for it. Instead,
//! work leaves actions that clean up after it, and the thread that cancels carries them out.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;
use std::{fmt, thread};

use anyhow::Result;

/// That of a main thread.
const STACK: usize = 8 << 20;

/// A switch that its clones share. Once cancelled, it stays so.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// Only set while `actions` is locked, so whoever sees it and then locks finds them all done.
    is_cancelled: AtomicBool,
    actions: Mutex<Actions>,
}

/// A later one has a higher number.
type Actions = BTreeMap<u64, Box<dyn FnOnce() -> Result<()> + Send>>;

/// The error of work that was cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

impl fmt::Display for Cancelled {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("cancelled")
    }
}

impl std::error::Error for Cancelled {}

/// Withdraws its action when dropped.
#[must_use]
pub struct Guard {
    cancellation: Cancellation,
    action: u64,
}

impl Cancellation {
    /// Returns when all is cleaned up. An error says what could not be.
    pub fn cancel(&self) -> Result<()> {
        let mut actions = self.actions();
        self.0.is_cancelled.store(true, Ordering::Relaxed);
        let latest_first = std::mem::take(&mut *actions).into_values().rev();
        let results: Vec<_> = latest_first.map(|action| action()).collect();
        results.into_iter().collect()
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Ordering::Relaxed)
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }

    /// Leaves an action for as long as the guard lives. It must not use this cancellation.
    pub fn on_cancel(
        &self,
        action: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Result<Guard, Cancelled> {
        let mut actions = self.actions();
        self.check()?;
        let number = actions.last_key_value().map_or(0, |(last, _)| last + 1);
        actions.insert(number, Box::new(action));
        Ok(Guard { cancellation: self.clone(), action: number })
    }

    /// Does short work wholly before a cancellation, or not at all. It must not make or drop a [`Guard`].
    pub fn undisturbed<T>(&self, work: impl FnOnce() -> T) -> Result<T, Cancelled> {
        let _held_up = self.actions();
        self.check().map(|()| work())
    }

    pub fn sleep(&self, time: Duration) -> Result<(), Cancelled> {
        let (alarm, sleeper) = mpsc::channel();
        let _wake = self.on_cancel(move || Ok(alarm.send(())?))?;
        sleeper.recv_timeout(time).map_or(Ok(()), |()| Err(Cancelled))
    }

    /// Does `work` on a thread of its own. If it is cancelled, this returns [`Cancelled`] as soon
    /// as the actions are done, and leaves the thread to notice.
    pub fn abandon_on_cancel<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = mpsc::channel();
        let alarm = sender.clone();
        let _wake = self.on_cancel(move || {
            drop(alarm.send(Ok(Err(Cancelled.into()))));
            Ok(())
        })?;
        thread::Builder::new()
            .stack_size(STACK)
            .spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(work)))))?;
        match receiver.recv()?.unwrap_or_else(|panic| resume_unwind(panic)) {
            // An action may have caused it, by removing a file or ending a program.
            Err(_) if self.is_cancelled() => Err(Cancelled.into()),
            result => result,
        }
    }

    fn actions(&self) -> MutexGuard<'_, Actions> {
        self.0.actions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Guard {
    /// Fails if its action may have been carried out.
    pub fn withdraw(self) -> Result<(), Cancelled> {
        let cancellation = self.cancellation.clone();
        drop(self);
        cancellation.check()
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let _withdrawn = self.cancellation.actions().remove(&self.action);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_actions_that_stand_run_latest_first_and_nothing_starts_after_them() {
        let (cancellation, (sender, done)) = (Cancellation::default(), mpsc::channel());
        let leave = |number| {
            let sender = sender.clone();
            cancellation.on_cancel(move || Ok(sender.send(number)?))
        };
        let [first, second, _third] = [1, 2, 3].map(|number| leave(number).unwrap());
        second.withdraw().unwrap();
        cancellation.cancel().unwrap();
        assert_eq!(done.try_iter().collect::<Vec<_>>(), [3, 1]);
        assert!(first.withdraw().is_err() && leave(4).is_err());
        assert_eq!(cancellation.undisturbed(|| ()), Err(Cancelled));
    }

    #[test]
    fn blocked_work_is_abandoned() {
        let (cancellation, (_silent, never)) = (Cancellation::default(), mpsc::channel::<()>());
        let inner = cancellation.clone();
        let result = cancellation.abandon_on_cancel(move || {
            inner.cancel()?;
            Ok(never.recv()?)
        });
        assert!(result.unwrap_err().is::<Cancelled>());
    }
}

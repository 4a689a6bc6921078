//! How far a long computation has come, for another thread to show.
//!
//! A long loop holds a [`Progress`] and sets it as it goes. That costs one store, and needs no
//! parameter from the callers in between. Whoever wants to know reads a [`Meter`] now and then, so
//! short work is never shown.
//!
//! ```
//! use knobwise_progress::{Meter, Progress};
//!
//! let meter = Meter::default();
//! meter.watch(|| {
//!     let progress = Progress::start("drawing rows", 1000);
//!     progress.set(250);
//!     assert_eq!(meter.read(Default::default()).unwrap().share, 0.25);
//! });
//! ```

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

thread_local! {
    static WATCHING: RefCell<Option<Meter>> = const { RefCell::new(None) };
}

/// A piece of work that is under way until this is dropped.
#[must_use]
pub struct Progress {
    work: Arc<Work>,
    meter: Option<Meter>,
}

struct Work {
    activity: &'static str,
    done: AtomicU64,
    total: u64,
    start: Instant,
}

impl Progress {
    /// `activity` is shown to the user, as in "shrinking the array". `total` is in any unit, and
    /// may be a limit that the work does not reach.
    pub fn start(activity: &'static str, total: u64) -> Self {
        let work =
            Arc::new(Work { activity, done: AtomicU64::new(0), total, start: Instant::now() });
        let meter = WATCHING.with_borrow(Clone::clone);
        meter.iter().for_each(|meter| meter.under_way().push(work.clone()));
        Self { work, meter }
    }

    pub fn set(&self, done: u64) {
        self.work.done.store(done, Ordering::Relaxed);
    }

    pub fn advance(&self) {
        self.work.done.fetch_add(1, Ordering::Relaxed);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(meter) = &self.meter {
            meter.under_way().retain(|work| !Arc::ptr_eq(work, &self.work));
        }
    }
}

/// Shows the work of the thread that it watches. Its clones show the same.
#[derive(Clone, Default)]
pub struct Meter(Arc<Mutex<Vec<Arc<Work>>>>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub activity: &'static str,
    /// From 0 to 1.
    pub share: f64,
}

impl Meter {
    /// Does `work` on this thread, and shows each [`Progress`] that it starts there.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<Meter>);
        impl Drop for Restore {
            fn drop(&mut self) {
                WATCHING.set(self.0.take());
            }
        }
        let _earlier = Restore(WATCHING.replace(Some(self.clone())));
        work()
    }

    /// Of the work that has been under way for `at_least`, that which was started last.
    pub fn read(&self, at_least: Duration) -> Option<Reading> {
        let work = self.under_way().iter().rfind(|work| work.start.elapsed() >= at_least)?.clone();
        let share = work.done.load(Ordering::Relaxed) as f64 / work.total.max(1) as f64;
        Some(Reading { activity: work.activity, share: share.min(1.0) })
    }

    fn under_way(&self) -> MutexGuard<'_, Vec<Arc<Work>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_meter_shows_the_innermost_work_of_its_own_thread() {
        let meter = Meter::default();
        let activity =
            || meter.read(Duration::ZERO).map(|reading| (reading.activity, reading.share));
        meter.watch(|| {
            let outer = Progress::start("outer", 4);
            outer.set(1);
            let inner = Progress::start("inner", 0);
            inner.set(7);
            assert_eq!(activity(), Some(("inner", 1.0)));
            assert_eq!(meter.read(Duration::MAX), None);
            drop(inner);
            let _other = std::thread::spawn(|| Progress::start("other", 1)).join().unwrap();
            assert_eq!(activity(), Some(("outer", 0.25)));
        });
        let _unwatched = Progress::start("later", 1);
        assert_eq!(activity(), None);
    }
}

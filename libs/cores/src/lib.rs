//! Lets a long computation borrow the cores that nothing else is using.
//!
//! A computation hands its independent pieces to [`map`]. That is an ordinary loop, unless the
//! thread works for some [`Cores`] of which one is idle. The results come in the pieces' order, so
//! they never depend on the number of cores.
//!
//! ```
//! use knobwise_cores::{Cores, map};
//!
//! let cores = Cores::new(4, Default::default());
//! let (squares, _cpu_time) = cores.work(|| map("squaring", 0..4, |number| number * number));
//! assert_eq!(squares, [0, 1, 4, 9]);
//! ```
//!
//! Rayon does not fit: its pool cannot tell that a core is busy with another cell.

mod map;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use cpu_time::ThreadTime;
use knobwise_cancellation::{Cancellation, Cancelled};

pub use map::{map, map_with, steps};

thread_local! {
    static JOB: RefCell<Option<Arc<Job>>> = const { RefCell::new(None) };
}

/// A number of cores that several computations share. Its clones share them too.
#[derive(Clone)]
pub struct Cores {
    /// Negative while borrowers finish a piece on cores that are wanted back.
    idle: Arc<AtomicIsize>,
    cancellation: Cancellation,
}

/// One call of [`Cores::work`].
struct Job {
    cores: Cores,
    borrowed_nanoseconds: AtomicU64,
}

impl Cores {
    /// After a cancellation, [`map`] unwinds with the payload `Cancelled` before its next piece.
    pub fn new(count: usize, cancellation: Cancellation) -> Self {
        Self { idle: Arc::new(AtomicIsize::new(count.min(1 << 16) as isize)), cancellation }
    }

    /// The same cores, for work that has a cancellation of its own.
    pub fn cancelled_by(&self, cancellation: Cancellation) -> Self {
        Self { idle: self.idle.clone(), cancellation }
    }

    /// Does `work` on this thread, which takes up one core. Also returns its CPU time on all cores.
    pub fn work<T>(&self, work: impl FnOnce() -> T) -> (T, Duration) {
        let job = Arc::new(Job { cores: self.clone(), borrowed_nanoseconds: AtomicU64::new(0) });
        self.idle.fetch_sub(1, Relaxed);
        let (result, own) = job.work_on_taken_core(work);
        (result, own + Duration::from_nanos(job.borrowed_nanoseconds.load(Relaxed)))
    }

    fn take_idle(&self) -> bool {
        self.idle.fetch_update(Relaxed, Relaxed, |idle| (idle > 0).then_some(idle - 1)).is_ok()
    }
}

impl Job {
    /// Gives the core back at the end, and returns this thread's CPU time.
    fn work_on_taken_core<T>(self: &Arc<Self>, work: impl FnOnce() -> T) -> (T, Duration) {
        struct Leave<'a>(&'a Cores, Option<Arc<Job>>);
        impl Drop for Leave<'_> {
            fn drop(&mut self) {
                self.0.idle.fetch_add(1, Relaxed);
                JOB.set(self.1.take());
            }
        }
        let _leave = Leave(&self.cores, JOB.replace(Some(self.clone())));
        let start = ThreadTime::now();
        (work(), start.elapsed())
    }
}

/// For a long loop that cannot use [`map`]: unwinds as that does after a cancellation.
pub fn stop_if_cancelled() {
    if JOB.with_borrow(|job| job.as_ref().is_some_and(|job| job.cores.cancellation.is_cancelled()))
    {
        std::panic::resume_unwind(Box::new(Cancelled));
    }
}

/// `0..length` in pieces of `size`, the last one shorter.
pub fn blocks(length: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).step_by(size).map(move |start| start..length.min(start + size))
}

/// `0..length` in a piece for this core and each idle one, none much shorter than `least`. It is
/// for work whose result is the same wherever it is cut, and that pays for each cut.
pub fn shares(length: usize, least: usize) -> Vec<Range<usize>> {
    let idle = JOB.with_borrow(|job| job.as_ref().map_or(0, |job| job.cores.idle.load(Relaxed)));
    let count = (1 + idle.max(0) as usize).min(length / least.max(1)).max(1);
    blocks(length, length.div_ceil(count).max(1)).collect()
}

//! Things to do when the process is told to stop, such as ending the programs it has started.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::lock;

type Action = Box<dyn FnOnce() + Send>;

static ACTIONS: Mutex<BTreeMap<u64, Action>> = Mutex::new(BTreeMap::new());
static NEXT: AtomicU64 = AtomicU64::new(0);

/// Withdraws its action when dropped. During a stop, dropping it blocks until the process ends,
/// so that no one takes a program that the stop has killed for one that failed.
#[must_use]
pub struct Guard(u64);

pub fn on_stop(action: impl FnOnce() + Send + 'static) -> Guard {
    let id = NEXT.fetch_add(1, Ordering::Relaxed);
    lock(&ACTIONS).insert(id, Box::new(action));
    Guard(id)
}

impl Drop for Guard {
    fn drop(&mut self) {
        let _withdrawn = lock(&ACTIONS).remove(&self.0);
    }
}

/// Does short work that a stop must not come between. It must not make or drop a [`Guard`].
pub fn undisturbed<T>(work: impl FnOnce() -> T) -> T {
    let _no_stop = lock(&ACTIONS);
    work()
}

/// Runs the actions, the latest first, and ends the process.
pub fn stop(status: i32) -> ! {
    let mut actions = lock(&ACTIONS);
    while let Some((_, action)) = actions.pop_last() {
        action();
    }
    std::process::exit(status)
}

//! A failed allocation would abort, so memory is asked for before a table is read.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use knobwise_wording::refuse;

use crate::Result;

/// Less is taken for granted.
const LEAST_ASKED_FOR: usize = 1 << 28;

/// For each [`MemoryClaim`], its thread and the bytes that its tables may come to need.
static CLAIMS: Mutex<Vec<(ThreadId, usize)>> = Mutex::new(Vec::new());
static RELEASED: Condvar = Condvar::new();

fn claims() -> MutexGuard<'static, Vec<(ThreadId, usize)>> {
    CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While it lives, other threads leave room for the tables that its thread reads, or wait.
pub struct MemoryClaim(ThreadId);

impl MemoryClaim {
    pub fn begin() -> Self {
        claims().push((thread::current().id(), 0));
        Self(thread::current().id())
    }
}

impl Drop for MemoryClaim {
    fn drop(&mut self) {
        claims().retain(|(thread, _)| *thread != self.0);
        RELEASED.notify_all();
    }
}

/// Asks once for all the memory that a table may come to need. `text` is the number of bytes in
/// its fields.
pub(crate) fn check_memory(name: &str, rows: usize, fields: usize, text: usize) -> Result<()> {
    // Above the measured peak of a whole run, which is highest if every field differs.
    let needed = 96 * rows + 48 * fields + 12 * text;
    let is_free =
        |bytes| std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok();
    if needed > LEAST_ASKED_FOR && !wait_for_room(needed, is_free) {
        refuse!(
            "{name}: a table of {fields} fields may need {} GB of memory, which is more than this process can have",
            needed.div_ceil(1_000_000_000);
            "allow more, or leave out rows or columns"
        );
    }
    Ok(())
}

/// False if there is no room even when no other thread claims any.
fn wait_for_room(needed: usize, is_free: impl Fn(usize) -> bool) -> bool {
    let claim = |claims: &mut [(ThreadId, usize)], bytes| {
        let own = claims.iter_mut().filter(|(thread, _)| *thread == thread::current().id());
        own.for_each(|(_, claimed)| *claimed = bytes);
    };
    let mut claims = claims();
    // A thread that waits claims nothing, so that no two wait for each other.
    claim(&mut claims, 0);
    loop {
        let others: usize = claims.iter().map(|(_, bytes)| bytes).sum();
        if is_free(needed + others) {
            claim(&mut claims, needed);
            return true;
        }
        if others == 0 {
            return false;
        }
        claims = RELEASED.wait(claims).unwrap_or_else(PoisonError::into_inner);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_table_that_fits_only_alone_waits_for_the_other() {
        let first = MemoryClaim::begin();
        assert!(wait_for_room(6, |bytes| bytes <= 8));
        let (ask, asked) = mpsc::channel();
        let second = thread::spawn(move || {
            let _claim = MemoryClaim::begin();
            wait_for_room(5, |bytes| ask.send(bytes).is_ok() && bytes <= 8)
        });
        assert_eq!(asked.recv(), Ok(11));
        drop(first);
        assert!(second.join().unwrap());
        assert_eq!(asked.iter().last(), Some(5));
        assert!(!wait_for_room(9, |bytes| bytes <= 8));
    }
}

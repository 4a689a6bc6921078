//! A loop over independent pieces that idle cores join.

use std::cell::RefCell;
use std::panic::resume_unwind;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use knobwise_cancellation::Cancelled;
use knobwise_progress::Progress;

use crate::{JOB, Job};

/// A loop that ends sooner gains less than a thread costs.
const BRIEF: Duration = Duration::from_micros(300);
const STACK: usize = 32 << 20;

thread_local! {
    /// The activities whose last loop was brief. Their next one starts alone.
    static BRIEF_ACTIVITIES: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

/// `work` of each piece, in their order. `activity` is shown with the progress, as in "growing trees".
pub fn map<P: Send, T: Send>(
    activity: &'static str,
    pieces: impl IntoIterator<Item = P>,
    work: impl Fn(P) -> T + Sync,
) -> Vec<T> {
    map_with(activity, pieces, || (), |(), piece| work(piece))
}

/// The same with `scratch` for each thread. No result may depend on what earlier pieces left in it.
pub fn map_with<S, P: Send, T: Send>(
    activity: &'static str,
    pieces: impl IntoIterator<Item = P>,
    scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, P) -> T + Sync,
) -> Vec<T> {
    let pieces: Vec<P> = pieces.into_iter().collect();
    let Some(job) = JOB.with_borrow(Clone::clone).filter(|_| pieces.len() > 1) else {
        let mut scratch = scratch();
        return pieces.into_iter().map(|piece| work(&mut scratch, piece)).collect();
    };
    let shared = Loop {
        job: &job,
        total: pieces.len(),
        progress: Progress::start(activity, pieces.len() as u64),
        left: Mutex::new(pieces.into_iter()),
    };
    let take_pieces = |goes_on: &mut dyn FnMut() -> bool| {
        let (mut own, mut done) = (None, Vec::new());
        while goes_on()
            && let Some((place, piece)) = shared.next()
        {
            done.push((place, work(own.get_or_insert_with(&scratch), piece)));
            shared.progress.advance();
        }
        done
    };
    let borrow = || {
        let (done, spent) =
            job.work_on_taken_core(|| take_pieces(&mut || job.cores.idle.load(Relaxed) >= 0));
        job.borrowed_nanoseconds.fetch_add(spent.as_nanos() as u64, Relaxed);
        done
    };

    let was_brief = BRIEF_ACTIVITIES.with_borrow(|brief| brief.contains(&activity));
    let start = Instant::now();
    let mut done = thread::scope(|scope| {
        let mut borrowers = Vec::new();
        let mut done = take_pieces(&mut || {
            let is_worth_it = !was_brief || start.elapsed() > BRIEF;
            let others = if is_worth_it { shared.pieces_left().saturating_sub(1) } else { 0 };
            for _ in (0..others).take_while(|_| job.cores.take_idle()) {
                match thread::Builder::new().stack_size(STACK).spawn_scoped(scope, borrow) {
                    Ok(borrower) => borrowers.push(borrower),
                    Err(_) => drop(job.cores.idle.fetch_add(1, Relaxed)),
                }
            }
            true
        });
        note_duration(activity, start.elapsed());
        // While this thread waits, a loop within one of the last pieces can have its core.
        let lent = isize::from(!borrowers.is_empty());
        job.cores.idle.fetch_add(lent, Relaxed);
        let ended: Vec<_> = borrowers.into_iter().map(|borrower| borrower.join()).collect();
        job.cores.idle.fetch_sub(lent, Relaxed);
        for theirs in ended {
            done.extend(theirs.unwrap_or_else(|panic| resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|&(place, _)| place);
    done.into_iter().map(|(_, result)| result).collect()
}

/// `0..count` for a loop whose steps depend on each other. It shows its progress and ends at a
/// cancellation, as [`map`] does.
pub fn steps(activity: &'static str, count: u64) -> impl Iterator<Item = u64> {
    let (job, progress) = (JOB.with_borrow(Clone::clone), Progress::start(activity, count));
    (0..count).inspect(move |&step| {
        if job.as_ref().is_some_and(|job| job.cores.cancellation.is_cancelled()) {
            resume_unwind(Box::new(Cancelled));
        }
        progress.set(step);
    })
}

fn note_duration(activity: &'static str, duration: Duration) {
    BRIEF_ACTIVITIES.with_borrow_mut(|brief| {
        brief.retain(|&other| other != activity);
        brief.extend((duration < BRIEF).then_some(activity));
    });
}

struct Loop<'a, P> {
    job: &'a Arc<Job>,
    total: usize,
    progress: Progress,
    left: Mutex<std::vec::IntoIter<P>>,
}

impl<P> Loop<'_, P> {
    fn pieces_left(&self) -> usize {
        self.left.lock().unwrap_or_else(PoisonError::into_inner).len()
    }

    /// The next piece, with its place.
    fn next(&self) -> Option<(usize, P)> {
        if self.job.cores.cancellation.is_cancelled() {
            resume_unwind(Box::new(Cancelled));
        }
        let mut left = self.left.lock().unwrap_or_else(PoisonError::into_inner);
        let place = self.total - left.len();
        Some((place, left.next()?))
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::Barrier;

    use knobwise_cancellation::Cancellation;

    use super::*;
    use crate::Cores;

    fn cores(count: usize) -> Cores {
        Cores::new(count, Cancellation::default())
    }

    #[test]
    fn nested_loops_keep_their_order_and_give_all_cores_back() {
        let table = || map("rows", 0..20, |row| map("entries", 0..50, |column| row * 50 + column));
        for count in [1, 2, 7] {
            let cores = cores(count);
            assert!(cores.work(table).0.concat().into_iter().eq(0..1000));
            assert_eq!(cores.idle.load(Relaxed), count as isize);
        }
    }

    #[test]
    fn pieces_run_at_once_only_on_idle_cores() {
        let meeting = Barrier::new(3);
        cores(3).work(|| map("meeting", 0..3, |_| meeting.wait()));

        let cores = cores(2);
        let threads = || map("naming", 0..100, |_| thread::current().id());
        let ((threads, _), _) = cores.work(|| cores.work(threads));
        assert!(threads.iter().all(|&id| id == thread::current().id()));
    }

    #[test]
    fn a_cancellation_ends_the_loop_and_frees_its_cores() {
        let cancellation = Cancellation::default();
        let cores = Cores::new(2, cancellation.clone());
        let cancel = |piece| {
            assert!(piece < 2, "no piece starts after the cancellation");
            cancellation.cancel().unwrap();
        };
        let ended = catch_unwind(AssertUnwindSafe(|| cores.work(|| map("ending", 0..9, cancel))));
        assert!(ended.unwrap_err().is::<Cancelled>());
        assert_eq!(cores.idle.load(Relaxed), 2);
    }
}

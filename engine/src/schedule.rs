//! Running the cells that the cache lacks.
//!
//! A fixed set of worker loops takes cells from stacks of ready ones. They are loops, not rayon
//! tasks, because a rayon thread that waits for Polars starts other tasks on its own stack.
//! Each worker pushes the cells that it has made ready on its own stack and takes the top one
//! next, so it finishes a branch before opening another, and few results are in memory at once.
//! The cores of idle workers are lent to the cells that are running.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use knobwise_cache::{Digest, Key};
use knobwise_cancellation::Cancelled;
use knobwise_cores::Cores;
use knobwise_progress::{Meter, Reading};

use crate::event::Tally;
use crate::{
    Artifact, Cell, CellId, Evaluation, Event, Message, Outcome, Output, Provenance, RunId,
    Surroundings, lock, message_of,
};

/// A kill loses at most this much finished work.
const FLUSH_EVERY: Duration = Duration::from_millis(200);
/// Briefer work would only make the display flicker.
const SHOWN_AFTER: Duration = Duration::from_millis(500);
const WORKER_STACK: usize = 32 << 20;
/// The bytes of a result from which it is worth keeping in memory.
const SLOW_TO_READ: usize = 1 << 16;

struct Task {
    cell: CellId,
    /// Keeps the input that made it ready in memory.
    _input: Option<Arc<dyn Artifact>>,
    /// Whether it is the turn of this cell, which runs alone.
    has_turn: bool,
}

/// What became of a key that a worker has taken up and the cache does not hold.
enum Claim {
    /// These further cells have the same key, and wait for its result.
    Running(Vec<CellId>),
    Failed(Arc<Message>),
}

struct Queue {
    stacks: Vec<Vec<Task>>,
    /// For each cell to run, how many of its inputs have not ended. 0 for all other cells.
    waiting_for: Vec<u32>,
    claims: HashMap<Key, Claim>,
    remaining: usize,
    idle: usize,
    /// The remaining cells are left without an outcome.
    is_cut_short: bool,
    fatal: Option<knobwise_cache::Error>,
}

impl Queue {
    fn is_over(&self) -> bool {
        self.remaining == 0 || self.is_cut_short
    }

    /// An idle worker takes the lower half of the tallest stack: the branches opened last.
    fn take(&mut self, worker: usize) -> Option<Task> {
        if self.stacks[worker].is_empty() {
            let tallest = self.stacks.iter_mut().max_by_key(|stack| stack.len())?;
            self.stacks[worker] = tallest.drain(..tallest.len().div_ceil(2)).collect();
        }
        self.stacks[worker].pop()
    }
}

struct Scheduler<'a> {
    evaluation: &'a Evaluation<'a>,
    run: RunId,
    observe: &'a (dyn Fn(Event) + Sync),
    queue: Mutex<Queue>,
    more_work: Condvar,
    over: Condvar,
    cores: Cores,
    /// For each worker, the cell that it computed last and how far that has come.
    watched: Vec<(AtomicUsize, Meter)>,
}

impl Evaluation<'_> {
    /// Gives each of `cells` an outcome. They must be in order, with all that they depend on.
    /// Only a cancellation, or a cache that cannot be written, is an error. See also [`Self::fails_fast`].
    pub fn run(
        &mut self,
        cells: &[CellId],
        run: RunId,
        observe: &(dyn Fn(Event) + Sync),
    ) -> anyhow::Result<()> {
        while !self.has_stopped() {
            let losses = self.cache.losses();
            self.look_up(cells.iter().copied());
            let pending: Vec<_> =
                cells.iter().copied().filter(|&cell| self.outcome(cell).is_none()).collect();
            if !pending.is_empty() {
                observe(Event::WillRun(&pending));
                Scheduler::new(self, &pending, run, observe).run()?;
            }
            self.surroundings.cancellation.check()?;
            // An input that proved damaged is now a miss, and is computed in another pass.
            if self.cache.losses() == losses {
                break;
            }
            *self.has_stopped.get_mut() = false;
        }
        Ok(())
    }

    fn starts_no_more(&self) -> bool {
        let deadline = self.rehearsal.as_ref().map(|rehearsal| rehearsal.deadline);
        self.has_stopped()
            || self.surroundings.cancellation.is_cancelled()
            || deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    /// Runs a cell whose inputs are done, and returns its digest without storing anything.
    pub fn recompute(&self, cell: CellId) -> anyhow::Result<Digest> {
        let cell = Cell::new(self, &self.loader, cell, RunId::default());
        Ok(Digest::of(&Self::execute(&cell)?.1))
    }

    fn execute(cell: &Cell) -> anyhow::Result<(Output, Vec<u8>)> {
        let execute = || {
            let output = cell.execute()?;
            let blob = output.blob();
            Ok((output, blob))
        };
        catch_unwind(AssertUnwindSafe(execute)).unwrap_or_else(|panic| {
            if panic.is::<Cancelled>() {
                return Err(Cancelled.into());
            }
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref().copied());
            Err(anyhow::anyhow!(
                "a bug in knobwise, please report it: {}",
                message.unwrap_or("panic")
            ))
        })
    }
}

impl<'a> Scheduler<'a> {
    fn new(
        evaluation: &'a Evaluation,
        pending: &[CellId],
        run: RunId,
        observe: &'a (dyn Fn(Event) + Sync),
    ) -> Self {
        let graph = evaluation.graph;
        lock(&evaluation.waiting_alone).clear();
        let mut waiting_for = vec![0; graph.cell_count()];
        let mut stacks: Vec<Vec<Task>> =
            (0..evaluation.surroundings.jobs.clamp(1, pending.len())).map(|_| Vec::new()).collect();
        for &cell in pending.iter().rev() {
            waiting_for[cell] =
                graph.inputs(cell).filter(|&input| evaluation.outcome(input).is_none()).count()
                    as u32;
            if waiting_for[cell] == 0 {
                stacks[0].push(Task { cell, _input: None, has_turn: false });
            }
        }
        let claims = HashMap::default();
        let watched = stacks.iter().map(|_| Default::default()).collect();
        let queue = Mutex::new(Queue {
            stacks,
            waiting_for,
            claims,
            remaining: pending.len(),
            idle: 0,
            is_cut_short: false,
            fatal: None,
        });
        let Surroundings { jobs, cancellation, .. } = &evaluation.surroundings;
        let cores = Cores::new(*jobs, cancellation.clone());
        let (more_work, over) = Default::default();
        Self { evaluation, run, observe, queue, more_work, over, cores, watched }
    }

    fn run(&self) -> anyhow::Result<()> {
        let workers = lock(&self.queue).stacks.len();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(workers)
            .stack_size(WORKER_STACK)
            .build()?;
        pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, worker| self.work(worker.index()));
            while !self.ends_before_next_flush() {
                if let Err(error) = self.evaluation.cache.flush() {
                    self.abort(error);
                }
                self.show_long_work();
            }
        });
        lock(&self.queue).fatal.take().map_or_else(|| self.evaluation.cache.flush(), Err)?;
        Ok(())
    }

    fn show_long_work(&self) {
        let reading = |(cell, meter): &(AtomicUsize, Meter)| {
            Some((cell.load(Ordering::Relaxed), meter.read(SHOWN_AFTER)?))
        };
        if let Some((cell, Reading { activity, share })) = self.watched.iter().find_map(reading) {
            (self.observe)(Event::Working { cell, activity, share });
        }
    }

    fn ends_before_next_flush(&self) -> bool {
        let waited =
            self.over.wait_timeout_while(lock(&self.queue), FLUSH_EVERY, |queue| !queue.is_over());
        waited.unwrap_or_else(PoisonError::into_inner).0.is_over()
    }

    fn work(&self, worker: usize) {
        while let Some(task) = self.next_task(worker) {
            if let Err(error) = self.settle(worker, &task) {
                self.abort(error);
            }
        }
    }

    fn next_task(&self, worker: usize) -> Option<Task> {
        let mut queue = lock(&self.queue);
        while !queue.is_over() {
            if let Some(task) = queue.take(worker) {
                return Some(task);
            }
            // Nothing else is running or ready, so nothing starts until this cell has ended.
            if queue.idle + 1 == queue.stacks.len()
                && let Some(cell) = lock(&self.evaluation.waiting_alone).pop_first()
            {
                return Some(Task { cell, _input: None, has_turn: true });
            }
            queue.idle += 1;
            queue = self.more_work.wait(queue).unwrap_or_else(PoisonError::into_inner);
            queue.idle -= 1;
        }
        None
    }

    fn abort(&self, error: knobwise_cache::Error) {
        lock(&self.queue).fatal.get_or_insert(error);
        self.cut_short();
    }

    fn cut_short(&self) {
        lock(&self.queue).is_cut_short = true;
        self.more_work.notify_all();
        self.over.notify_all();
    }

    fn settle(&self, worker: usize, task: &Task) -> Result<(), knobwise_cache::Error> {
        let cell = task.cell;
        if let Some(by) = self.evaluation.blocker(cell) {
            self.end(worker, cell, Outcome::Blocked { by }, None);
            return Ok(());
        }
        let key = self.evaluation.key(cell).expect("a ready cell that is not blocked has a key");
        let mut queue = lock(&self.queue);
        let known = match queue.claims.get_mut(&key) {
            Some(Claim::Running(twins)) => {
                twins.push(cell);
                return Ok(());
            }
            Some(Claim::Failed(message)) => Some(Outcome::Failed { key, message: message.clone() }),
            None => self.evaluation.cached(key),
        };
        if let Some(outcome) = known {
            drop(queue);
            self.end(worker, cell, outcome, None);
            return Ok(());
        }
        let recipe = self.evaluation.graph.recipe(cell);
        if !task.has_turn && recipe.conduct.runs_alone {
            lock(&self.evaluation.waiting_alone).insert(cell);
            return Ok(());
        }
        queue.claims.insert(key, Claim::Running(Vec::new()));
        drop(queue);

        if self.evaluation.starts_no_more() {
            self.cut_short();
            return Ok(());
        }
        let (outcome, value) = self.compute(worker, cell, key)?;
        let claim = match &outcome {
            Outcome::Failed { message, .. } => {
                lock(&self.queue).claims.insert(key, Claim::Failed(message.clone()))
            }
            _ => lock(&self.queue).claims.remove(&key),
        };
        let Some(Claim::Running(twins)) = claim else {
            unreachable!("this worker holds the claim")
        };
        for cell in twins.into_iter().chain([cell]) {
            self.end(worker, cell, outcome.clone(), value.as_ref());
        }
        Ok(())
    }

    fn compute(
        &self,
        worker: usize,
        cell: CellId,
        key: Key,
    ) -> Result<(Outcome, Option<Arc<dyn Artifact>>), knobwise_cache::Error> {
        let Evaluation { graph, cache, loader, spent, rehearsal, .. } = self.evaluation;
        let staged = rehearsal.as_ref().and_then(|rehearsal| rehearsal.arguments.get(&cell));
        let tally = Tally::new(cell, self.observe);
        let mut view = Cell::new(self.evaluation, loader, cell, self.run);
        view.arguments = staged.unwrap_or(view.arguments);
        view.tally = Some(&tally);
        let ((watched_cell, meter), start) = (&self.watched[worker], Instant::now());
        watched_cell.store(cell, Ordering::Relaxed);
        let (result, cpu) = self.cores.work(|| meter.watch(|| Evaluation::execute(&view)));
        let wall = start.elapsed();
        spent[cell].get_or_init(|| cpu.as_secs_f32());
        match result {
            Ok((Output { value, notes, .. }, blob)) => {
                let output = cache.put_blob(&blob)?;
                let has_notes = !notes.is_empty();
                let provenance = Provenance { run: self.run, cpu, wall, notes };
                let observes = graph.recipe(cell).observes();
                let record = provenance.into_record(output, observes);
                view.store_result(key, record)?;
                let value = loader.share(output, value);
                // Its reader may still wait for another input, as a join does.
                if blob.len() >= SLOW_TO_READ && graph.readers(cell).next().is_some() {
                    loader.keep(output, &value);
                }
                Ok((Outcome::Done { key, output, has_notes }, Some(value)))
            }
            Err(error) => {
                view.note_recalled()?;
                self.evaluation.has_stopped.fetch_or(self.evaluation.fails_fast, Ordering::Relaxed);
                Ok((Outcome::Failed { key, message: message_of(&error).into() }, None))
            }
        }
    }

    fn end(
        &self,
        worker: usize,
        cell: CellId,
        outcome: Outcome,
        value: Option<&Arc<dyn Artifact>>,
    ) {
        self.evaluation.outcomes[cell].get_or_init(|| outcome);
        (self.observe)(Event::DidEnd(cell));
        let mut queue = lock(&self.queue);
        for reader in self.evaluation.graph.readers(cell) {
            let waiting_for = &mut queue.waiting_for[reader];
            if *waiting_for > 0 {
                *waiting_for -= 1;
                if *waiting_for == 0 {
                    queue.stacks[worker].push(Task {
                        cell: reader,
                        _input: value.cloned(),
                        has_turn: false,
                    });
                }
            }
        }
        queue.remaining -= 1;
        if queue.is_over() {
            self.over.notify_all();
        }
        // This worker takes one ready cell itself.
        if queue.is_over() || (queue.idle > 0 && queue.stacks[worker].len() > 1) {
            self.more_work.notify_all();
        }
    }
}

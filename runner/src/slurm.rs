//! Job arrays on Slurm, through its commands.

mod client;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use knobwise_cancellation::{Cancellation, Guard};
use knobwise_wording::refuse;

pub(crate) use client::Client;

/// Users of a cluster are asked to go easy on `squeue`.
const POLL: std::ops::Range<Duration> = Duration::from_millis(250)..Duration::from_secs(20);
/// How often in a row `squeue` may fail, as it does while the controller restarts.
const PATIENCE: usize = 20;
const ATTEMPTS: usize = 3;

/// What a job array tells its observer.
pub enum ArrayEvent<'a> {
    Submitted {
        job: &'a str,
        tasks: usize,
        attempt: usize,
    },
    /// `state` is what Slurm says of the first task that has not ended.
    Polled {
        ended: usize,
        state: &'a str,
    },
}

/// Tasks that each run one shell script. Those still queued are withdrawn on a cancellation or a drop.
pub(crate) struct Array<'a> {
    name: String,
    /// Shared with the nodes, for the script, its output and its exit statuses.
    folder: &'a Path,
    options: &'a [String],
    /// For the cluster of the latest submission, or while there is none, for all that may get it.
    client: Arc<Mutex<Client>>,
    cancellation: &'a Cancellation,
    _withdrawal: Guard,
}

fn current(client: &Mutex<Client>) -> Client {
    client.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

impl<'a> Array<'a> {
    /// `command` is shell text, in which `$SLURM_ARRAY_TASK_ID` is the task.
    pub fn new(
        name: String,
        folder: &'a Path,
        options: &'a [String],
        command: &str,
        cancellation: &'a Cancellation,
    ) -> Result<Self> {
        fs_err::create_dir_all(folder)?;
        fs_err::write(
            folder.join("task.sh"),
            format!("#!/bin/sh\n{command}\necho $? > \"$SLURM_ARRAY_TASK_ID.status\"\n"),
        )?;
        let client = Arc::new(Mutex::new(Client::for_options(options)));
        let (to_cancel, to_ask) = (name.clone(), client.clone());
        Ok(Self {
            name,
            folder,
            options,
            client,
            cancellation,
            _withdrawal: cancellation.on_cancel(move || {
                current(&to_ask).cancel(&to_cancel);
                Ok(())
            })?,
        })
    }

    /// Returns once each task has run to its end. Lost ones are submitted again. If it
    /// `fails_fast`, it returns the first task in which a cell fails, and waits for no other.
    pub fn run(
        &self,
        mut tasks: BTreeSet<usize>,
        fails_fast: bool,
        observe: &dyn Fn(ArrayEvent),
    ) -> Result<Option<usize>> {
        for attempt in 1..=ATTEMPTS {
            self.cancellation.check()?;
            let job = self.submit(&tasks)?;
            observe(ArrayEvent::Submitted { job: &job, tasks: tasks.len(), attempt });
            let failed =
                || tasks.iter().copied().find(|&task| fails_fast && self.status(task) == "1");
            self.wait(tasks.len(), || failed().is_some(), observe)?;
            if let Some(task) = failed() {
                return Ok(Some(task));
            }
            for task in tasks.clone() {
                match self.status(task).as_str() {
                    // 1 means that cells failed, which a second try would not change.
                    "0" | "1" => drop(tasks.remove(&task)),
                    "2" | "126" | "127" => {
                        refuse!("a task could not run the study"; "do the nodes see knobwise, the study and the cache? {}", self.log(task))
                    }
                    _ => {}
                }
            }
            if tasks.is_empty() {
                return Ok(None);
            }
        }
        let log = self.log(tasks.first().copied().unwrap_or_default());
        refuse!("{} tasks were lost {ATTEMPTS} times. What finished is cached", tasks.len(); "run again, perhaps with more --time or --memory. {log}")
    }

    /// The task's exit status, or nothing if it has not come to its end.
    fn status(&self, task: usize) -> String {
        let status = std::fs::read_to_string(self.folder.join(format!("{task}.status")));
        status.unwrap_or_default().trim().to_owned()
    }

    fn submit(&self, tasks: &BTreeSet<usize>) -> Result<String> {
        let own = [
            format!("--job-name={}", self.name),
            format!("--array={}", tasks.iter().join(",")),
            format!("--chdir={}", self.folder.display()),
            "--output=%a.log".to_owned(),
            self.folder.join("task.sh").display().to_string(),
        ];
        let aim = |client| *self.client.lock().unwrap_or_else(PoisonError::into_inner) = client;
        // Each submission may go to another of the clusters.
        aim(Client::for_options(self.options));
        let (job, client) = current(&self.client).submit(&[self.options, &own].concat())?;
        aim(client);
        Ok(job.unwrap_or_else(|| self.name.clone()))
    }

    fn wait(
        &self,
        tasks: usize,
        gives_up: impl Fn() -> bool,
        observe: &dyn Fn(ArrayEvent),
    ) -> Result<()> {
        let (mut pause, mut failures) = (POLL.start, 0);
        loop {
            self.cancellation.sleep(pause)?;
            pause = pause.mul_f64(1.15).min(POLL.end);
            match current(&self.client).states(&self.name) {
                Err(error) if failures == PATIENCE => return Err(error),
                Err(_) => failures += 1,
                Ok(queue) => {
                    let Some(state) = queue.first().filter(|_| !gives_up()) else { return Ok(()) };
                    observe(ArrayEvent::Polled { ended: tasks.saturating_sub(queue.len()), state });
                    failures = 0;
                }
            }
        }
    }

    fn log(&self, task: usize) -> String {
        let path = self.folder.join(format!("{task}.log"));
        match std::fs::read_to_string(&path) {
            Ok(log) => format!(
                "{} ends: {}",
                path.display(),
                log.trim_end().lines().last().unwrap_or_default()
            ),
            Err(_) => {
                format!("{} was not written; is that folder shared with the nodes?", path.display())
            }
        }
    }
}

impl Drop for Array<'_> {
    fn drop(&mut self) {
        current(&self.client).cancel(&self.name);
    }
}

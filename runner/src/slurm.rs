//! Job arrays on Slurm, through its commands.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use knobwise_engine::interrupt;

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

/// Tasks that each run one shell script. Those still queued are cancelled on a stop or a drop.
pub(crate) struct Array<'a> {
    name: String,
    /// Shared with the nodes, for the script, its output and its exit statuses.
    folder: &'a Path,
    options: &'a [String],
    _cancel_on_stop: interrupt::Guard,
}

fn slurm(program: &str, arguments: &[&str]) -> Result<String> {
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output();
    let output = output.with_context(|| {
        format!("cannot start `{program}`; run this where Slurm's commands are installed")
    })?;
    ensure!(
        output.status.success(),
        "`{program}` failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The number of tasks that one array may have. Their indexes start at 0.
pub(crate) fn max_array_size() -> Result<usize> {
    let settings = slurm("scontrol", &["show", "config"])?;
    let size = |line: &str| {
        line.strip_prefix("MaxArraySize")?.trim_start().strip_prefix('=')?.trim().parse().ok()
    };
    settings
        .lines()
        .find_map(size)
        .filter(|&size| size > 0)
        .context("this cluster allows no job arrays; use --shard in jobs of your own")
}

fn cancel(name: &str) {
    // There is nothing more to try if this fails, and the tasks do no harm.
    let _ = slurm("scancel", &["--name", name]);
}

impl<'a> Array<'a> {
    /// `command` is shell text, in which `$SLURM_ARRAY_TASK_ID` is the task.
    pub fn new(
        name: String,
        folder: &'a Path,
        options: &'a [String],
        command: &str,
    ) -> Result<Self> {
        fs_err::create_dir_all(folder)?;
        fs_err::write(
            folder.join("task.sh"),
            format!("#!/bin/sh\n{command}\necho $? > \"$SLURM_ARRAY_TASK_ID.status\"\n"),
        )?;
        let to_cancel = name.clone();
        Ok(Self {
            name,
            folder,
            options,
            _cancel_on_stop: interrupt::on_stop(move || cancel(&to_cancel)),
        })
    }

    /// Returns once each task has run to its end. Lost ones are submitted again.
    pub fn run(&self, mut tasks: BTreeSet<usize>, observe: &dyn Fn(ArrayEvent)) -> Result<()> {
        for attempt in 1..=ATTEMPTS {
            let job = self.submit(&tasks)?;
            observe(ArrayEvent::Submitted { job: &job, tasks: tasks.len(), attempt });
            self.wait(tasks.len(), observe)?;
            for task in tasks.clone() {
                match std::fs::read_to_string(self.folder.join(format!("{task}.status")))
                    .unwrap_or_default()
                    .trim()
                {
                    // 1 means that cells failed, which a second try would not change.
                    "0" | "1" => drop(tasks.remove(&task)),
                    "2" | "126" | "127" => bail!(
                        "a task could not run the study; do the nodes see knobwise, the study and the cache? {}",
                        self.log(task)
                    ),
                    _ => {}
                }
            }
            if tasks.is_empty() {
                return Ok(());
            }
        }
        let log = self.log(tasks.first().copied().unwrap_or_default());
        bail!(
            "{} tasks were lost {ATTEMPTS} times. What finished is cached; run again, perhaps with more --time or --memory. {log}",
            tasks.len()
        )
    }

    fn submit(&self, tasks: &BTreeSet<usize>) -> Result<String> {
        let indexes: Vec<_> = tasks.iter().map(usize::to_string).collect();
        let own = [
            "--parsable".to_owned(),
            format!("--job-name={}", self.name),
            format!("--array={}", indexes.join(",")),
            format!("--chdir={}", self.folder.display()),
            "--output=%a.log".to_owned(),
            self.folder.join("task.sh").display().to_string(),
        ];
        let reply = slurm(
            "sbatch",
            &self.options.iter().chain(&own).map(String::as_str).collect::<Vec<_>>(),
        )?;
        Ok(reply.trim().split(';').next().unwrap_or_default().to_owned())
    }

    fn wait(&self, tasks: usize, observe: &dyn Fn(ArrayEvent)) -> Result<()> {
        let (mut pause, mut failures) = (POLL.start, 0);
        loop {
            std::thread::sleep(pause);
            pause = pause.mul_f64(1.15).min(POLL.end);
            // By name, since asking for a job that Slurm has already forgotten is an error.
            match slurm(
                "squeue",
                &["--noheader", "--all", "--array", "--format=%T (%r)", "--name", &self.name],
            ) {
                Err(error) if failures == PATIENCE => return Err(error),
                Err(_) => failures += 1,
                Ok(queue) => {
                    let Some(state) = queue.lines().next() else { return Ok(()) };
                    observe(ArrayEvent::Polled {
                        ended: tasks.saturating_sub(queue.lines().count()),
                        state,
                    });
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
        cancel(&self.name);
    }
}

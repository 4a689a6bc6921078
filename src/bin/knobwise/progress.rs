//! Progress bars on a terminal, and only notices elsewhere.

use std::sync::RwLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use knobwise::{ArrayEvent, Event, counted};
use knobwise_progress::{Meter, Reading};

use crate::print;

/// More bars than this would not fit on a small screen.
const MOST_STEP_BARS: usize = 16;

pub struct Progress {
    screen: MultiProgress,
    total: ProgressBar,
    steps: RwLock<Vec<(String, ProgressBar)>>,
    /// Those of the cell that measures. Its message is that cell's step, and empty while none does.
    single_runs: ProgressBar,
    /// That of a cell that computes for long. Its prefix is that cell's step, and empty while none does.
    long_work: ProgressBar,
}

fn bar(name: &str, end: &str) -> ProgressBar {
    bar_with(name, &format!("{{human_pos:>7}}/{{human_len:7}} {end}"))
}

fn bar_with(name: &str, end: &str) -> ProgressBar {
    let template = format!("{{prefix:>14!}} {{bar:30.cyan/dim}} {end}");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::hidden().with_style(style.progress_chars("━╸─")).with_prefix(name.to_owned())
}

impl Progress {
    pub fn new() -> Self {
        Self {
            screen: MultiProgress::new(),
            total: bar("all", "{eta} left {msg}"),
            steps: RwLock::default(),
            single_runs: bar("single runs", "{eta} left in {msg}"),
            long_work: bar_with("", "{pos:>6}% {msg}"),
        }
    }

    pub fn observe(&self, event: Event) {
        match event {
            Event::Notice(notice) => self.say(notice),
            Event::Watching { files } => {
                self.say(format_args!("watching {}; Ctrl-C stops", counted(files, "file")))
            }
            Event::Slurm(ArrayEvent::Submitted { job, tasks, attempt }) => {
                self.start_total(tasks);
                let verb = if attempt == 1 { "submitted" } else { "resubmitted" };
                self.say(format_args!("{verb} {} as job {job}", counted(tasks, "task")));
            }
            _ if self.screen.is_hidden() => {}
            Event::Slurm(ArrayEvent::Polled { ended, state }) => {
                self.total.set_position(ended as u64);
                self.total
                    .set_message(format!("tasks; {}", state.to_lowercase().replace(" (none)", "")));
            }
            Event::WillRun(steps) => {
                self.start_total(steps.iter().map(|(_, cells)| cells).sum());
                let add = |&(step, cells): &(&str, usize)| {
                    let bar = self.screen.insert_before(&self.total, bar(step, ""));
                    bar.set_length(cells as u64);
                    (step.to_owned(), bar)
                };
                *self.steps.write().expect("no bar panics") =
                    steps.iter().take(MOST_STEP_BARS).map(add).collect();
            }
            Event::Measuring { step, done, total } => {
                if self.single_runs.message().is_empty() {
                    self.single_runs.reset();
                    self.screen.add(self.single_runs.clone());
                }
                self.single_runs.set_message(step.to_owned());
                self.single_runs.set_length(total as u64);
                self.single_runs.set_position(done as u64);
            }
            Event::Working { step, activity, share } => {
                if self.long_work.prefix().is_empty() {
                    self.long_work.reset();
                    self.screen.add(self.long_work.clone()).set_length(100);
                }
                self.long_work.set_prefix(step.to_owned());
                self.long_work.set_message(activity.to_owned());
                self.long_work.set_position((100.0 * share) as u64);
            }
            Event::DidEnd { step } => {
                if self.long_work.prefix() == step {
                    self.end_long_work();
                }
                let steps = self.steps.read().expect("no bar panics");
                steps.iter().filter(|(other, _)| other == step).for_each(|(_, bar)| bar.inc(1));
                self.total.inc(1);
                if self.single_runs.message() == step {
                    self.remove(&self.single_runs);
                }
            }
            _ => {}
        }
    }

    /// Does work that belongs to no study, and shows how far it has come if it takes long.
    pub fn during<T>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        const PAUSE: Duration = Duration::from_millis(200);
        let (meter, (working, ended)) = (&Meter::default(), mpsc::channel::<()>());
        let show = move || {
            while ended.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                if let Some(Reading { activity, share }) = meter.read(PAUSE) {
                    self.observe(Event::Working { step: name, activity, share });
                }
            }
            self.end_long_work();
        };
        std::thread::scope(|scope| {
            let _working = working;
            scope.spawn(show);
            meter.watch(work)
        })
    }

    pub fn clear(&self) {
        let steps = std::mem::take(&mut *self.steps.write().expect("no bar panics"));
        let bars = steps.iter().map(|(_, bar)| bar).chain([&self.total, &self.single_runs]);
        bars.for_each(|bar| self.remove(bar));
        self.end_long_work();
    }

    fn end_long_work(&self) {
        self.remove(&self.long_work);
        self.long_work.set_prefix("");
    }

    fn say(&self, text: impl std::fmt::Display) {
        self.screen.suspend(|| print::message(text));
    }

    fn start_total(&self, length: usize) {
        self.clear();
        self.total.reset();
        self.total.set_length(length as u64);
        if !self.screen.is_hidden() {
            self.screen.add(self.total.clone()).enable_steady_tick(Duration::from_millis(200));
        }
    }

    fn remove(&self, bar: &ProgressBar) {
        bar.finish_and_clear();
        self.screen.remove(bar);
        bar.set_message("");
    }
}

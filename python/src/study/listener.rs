//! Events from the study's threads, kept until the interpreter's thread asks.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use knobwise::{ArrayEvent, Event, Level, Notice, Observer};

/// A notice's level and its text.
pub type Said = (&'static str, String);
/// What is counted, how many are done, and how many there are.
type Bar = (String, usize, usize);

pub fn said(notice: &Notice) -> Said {
    let level = match notice.level {
        Level::Note => "note",
        Level::Warning => "warning",
        Level::Error => "error",
    };
    let text = notice.to_string();
    (level, text.strip_prefix(&format!("{level}: ")).unwrap_or(&text).to_owned())
}

#[derive(Default)]
pub struct Listener(Mutex<Heard>);

#[derive(Default)]
struct Heard {
    notices: Vec<Said>,
    total: Bar,
    /// With the step that measures.
    single_runs: Option<Bar>,
}

impl Listener {
    pub fn observer(self: Arc<Self>) -> Observer {
        Observer::new(move |event| self.heard().add(event))
    }

    /// The notices since the last call, and the progress.
    pub fn news(&self) -> (Vec<Said>, Vec<Bar>) {
        let mut heard = self.heard();
        let runs = heard.single_runs.clone();
        let runs = runs.map(|(step, done, total)| (format!("single runs of {step}"), done, total));
        let bars = [heard.total.clone()].into_iter().chain(runs).filter(|bar| bar.2 > 0).collect();
        (std::mem::take(&mut heard.notices), bars)
    }

    fn heard(&self) -> MutexGuard<'_, Heard> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Heard {
    fn add(&mut self, event: Event) {
        match event {
            Event::Notice(notice) => self.notices.push(said(notice)),
            Event::WillRun(steps) => {
                self.total = ("cells".into(), 0, steps.iter().map(|(_, cells)| cells).sum());
            }
            Event::Measuring { step, done, total } => {
                self.single_runs = Some((step.into(), done, total));
            }
            Event::DidEnd { step } => {
                self.total.1 += 1;
                self.single_runs.take_if(|(measuring, ..)| measuring == step);
            }
            Event::Slurm(ArrayEvent::Submitted { job, tasks, .. }) => {
                self.total = (format!("tasks of job {job}"), 0, tasks);
            }
            Event::Slurm(ArrayEvent::Polled { ended, .. }) => self.total.1 = ended,
            _ => {}
        }
    }
}

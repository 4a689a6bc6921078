//! Events from the study's threads, kept until the interpreter's thread asks.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use knobwise::{ArrayEvent, Event, Level, Notice, Observer};

use crate::waiting::Bar;

/// A notice's level and its text.
pub type Said = (&'static str, String);
/// What is counted, how many are done, and how many there are.
type Count = (String, usize, usize);

/// A cell that is still at its activity says so more often.
const STALE: Duration = Duration::from_millis(600);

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
    total: Count,
    /// With the step that measures.
    single_runs: Option<Count>,
    activity: Option<(Bar, Instant)>,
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
        let counts = [heard.total.clone()].into_iter().chain(runs).filter(|count| count.2 > 0);
        let counts = counts.map(|(what, done, total)| (what, done as f64, Some(total)));
        let activity = heard.activity.clone().filter(|(_, at)| at.elapsed() < STALE);
        (std::mem::take(&mut heard.notices), counts.chain(activity.map(|(bar, _)| bar)).collect())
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
            Event::Working { step, activity, share } => {
                self.activity =
                    Some(((format!("{step}: {activity}"), share, None), Instant::now()));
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

//! Progress bars on a terminal, and silence elsewhere.

use std::sync::RwLock;
use std::time::Duration;

use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressState, ProgressStyle};
use knobwise_engine::{Event, Graph, activity};
use knobwise_runner::ArrayEvent;
use knobwise_wording::counted;

use crate::print;

/// More bars than this would not fit on a small screen.
const MOST_STEP_BARS: usize = 16;

pub struct Progress<'a> {
    graph: &'a Graph,
    screen: MultiProgress,
    total: ProgressBar,
    steps: RwLock<Vec<(usize, ProgressBar)>>,
}

fn style(end: &str) -> ProgressStyle {
    let template =
        format!("{{prefix:>14!}} {{bar:30.cyan/dim}} {{human_pos:>7}}/{{human_len:7}} {end}");
    ProgressStyle::with_template(&template).expect("the template is valid").progress_chars("━╸─")
}

impl<'a> Progress<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let time_left = |bar: &ProgressState, out: &mut dyn std::fmt::Write| {
            // Writing to a string cannot fail.
            let _ = match activity::current() {
                Some((runs, time)) => {
                    write!(out, "measuring: {runs} runs, {:#}", HumanDuration(time))
                }
                None => write!(out, "{:#}", HumanDuration(bar.eta())),
            };
        };
        let style = style("{time_left} left {msg}").with_key("time_left", time_left);
        let total = ProgressBar::hidden().with_style(style).with_prefix("all");
        Self { graph, screen: MultiProgress::new(), total, steps: RwLock::default() }
    }

    pub fn observe(&self, event: Event) {
        if self.screen.is_hidden() {
            return;
        }
        match event {
            Event::WillRun(cells) => {
                self.start_total(cells.len());
                let bar = |(step, cells): (&knobwise_engine::Step, &[usize])| {
                    let bar = ProgressBar::new(cells.len() as u64)
                        .with_style(style(""))
                        .with_prefix(step.name.clone());
                    (self.graph.step_index(cells[0]), self.screen.insert_before(&self.total, bar))
                };
                *self.steps.write().expect("no bar panics") =
                    self.graph.by_step(cells).take(MOST_STEP_BARS).map(bar).collect();
            }
            Event::DidEnd(cell) => {
                let (steps, step) =
                    (self.steps.read().expect("no bar panics"), self.graph.step_index(cell));
                steps.iter().filter(|(other, _)| *other == step).for_each(|(_, bar)| bar.inc(1));
                self.total.inc(1);
            }
        }
    }

    pub fn observe_array(&self, event: ArrayEvent) {
        match event {
            ArrayEvent::Submitted { job, tasks, attempt } => {
                self.start_total(tasks);
                let verb = if attempt == 1 { "submitted" } else { "resubmitted" };
                self.screen.suspend(|| {
                    print::message(format_args!("{verb} {} as job {job}", counted(tasks, "task")))
                });
            }
            ArrayEvent::Polled { ended, state } => {
                self.total.set_position(ended as u64);
                self.total
                    .set_message(format!("tasks; {}", state.to_lowercase().replace(" (none)", "")));
            }
        }
    }

    fn start_total(&self, length: usize) {
        self.clear();
        self.total.reset();
        self.total.set_length(length as u64);
        self.total.set_message("");
        if !self.screen.is_hidden() {
            self.screen.add(self.total.clone()).enable_steady_tick(Duration::from_millis(200));
        }
    }

    fn clear(&self) {
        for bar in self
            .steps
            .read()
            .expect("no bar panics")
            .iter()
            .map(|(_, bar)| bar)
            .chain([&self.total])
        {
            bar.finish_and_clear();
            self.screen.remove(bar);
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.clear();
    }
}

use std::path::PathBuf;

use anyhow::Result;
use knobwise::{Column, Frame, Status, StepPlan, counted};
use serde_json::{Map, json};

use crate::print;
use crate::shared::Shared;

/// How many causes of one step are printed. `--json` has all.
const LINES_SHOWN: usize = 8;

#[derive(clap::Args)]
pub struct Plan {
    study: PathBuf,
    /// Plan only these steps and what they need
    steps: Vec<String>,
}

impl Plan {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        let knobwise::Plan {
            cached,
            will_run,
            depends_on_upstream: depends,
            estimated_seconds: seconds,
            steps,
        } = shared.open(&self.study)?.plan(&self.steps)?;
        if shared.json {
            let steps: Map<_, _> =
                steps.iter().map(|step| (step.name.clone(), json!(step))).collect();
            print::json(
                &json!({"cached": cached, "will_run": will_run, "depends_on_upstream": depends, "estimated_seconds": seconds, "steps": steps}),
            )?;
            return Ok(Status::Success);
        }
        print_table(&steps)?;
        steps.iter().flat_map(explanations).try_for_each(print::line)?;
        let jobs = shared.settings.jobs.min(will_run + depends);
        print::line(match seconds {
            _ if jobs == 0 => format!("nothing to run: all {cached} cells are cached"),
            Some(seconds) => {
                let time = print::seconds(seconds / jobs as f64);
                format!(
                    "\n{will_run} will run and {depends} may: up to about {time} with {}",
                    counted(jobs, "job")
                )
            }
            None => format!(
                "\n{will_run} will run and {depends} may; steps that have never run have no estimate"
            ),
        })?;
        Ok(Status::Success)
    }
}

fn print_table(steps: &[StepPlan]) -> Result<()> {
    let time = |step: &StepPlan| {
        step.estimated_seconds.map_or(Some("?".to_owned()), |seconds| {
            (seconds > 0.0).then(|| print::seconds(seconds))
        })
    };
    print::table(&Frame::new(vec![
        Column::new("step", steps.iter().map(|step| step.name.as_str())),
        Column::new("cells", steps.iter().map(|step| step.cells)),
        Column::new("cached", steps.iter().map(|step| step.cached)),
        Column::new("will run", steps.iter().map(|step| step.will_run)),
        Column::new("depends on upstream", steps.iter().map(|step| step.depends_on_upstream)),
        Column::new("time on one core", steps.iter().map(time)),
    ])?)?;
    print::line("")
}

fn explanations(step: &StepPlan) -> Vec<String> {
    let name = &step.name;
    let causes = step
        .causes
        .iter()
        .map(|cause| format!("{name}: {}, {}", cause.reason, counted(cause.cells, "cell")));
    let mut lines: Vec<_> = causes.take(LINES_SHOWN).collect();
    if lines.is_empty() && !step.waits_for.is_empty() {
        lines.push(format!(
            "{name}: runs where the results of {} change",
            Vec::from_iter(step.waits_for.clone()).join(", ")
        ));
    }
    lines.extend(
        step.causes
            .get(LINES_SHOWN)
            .map(|_| format!("{name}: {}", counted(step.causes.len() - LINES_SHOWN, "more cause"))),
    );
    lines.extend(step.runs.map(|runs| {
        let builds = step
            .builds
            .filter(|&builds| builds > 0)
            .map(|builds| format!(" and {}", counted(builds, "build")));
        format!("{name}: makes {}{}", counted(runs, "run"), builds.unwrap_or_default())
    }));
    // Every command is listed: this is where a user vets someone else's study.
    lines.extend(step.commands.iter().map(|command| format!("{name}: runs the command {command}")));
    lines
}

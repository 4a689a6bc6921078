//! Opening a study, and the calls on it.

mod listener;

use std::path::PathBuf;
use std::sync::Arc;

use knobwise::{
    Cancellation, Cluster, Column, Executor, Frame, Notice, Query, RunOptions, Settings, StepPlan,
    Study,
};
use pyo3::prelude::*;
use serde_json::json;

use crate::export;
use crate::handle::Handle;
use crate::waiting::attend;
use listener::{Listener, Said, said};

/// A cancellation stays cancelled, so a study is opened anew for each call that computes.
struct Opened {
    study: Study,
    listener: Arc<Listener>,
    cancellation: Cancellation,
}

/// The study, and what shows its notices and progress.
type Call<'py> = (Handle<Opened>, Bound<'py, PyAny>);
/// The overrides, the cache, the folder for results, the number of jobs and the helper.
type Choices = (Vec<String>, Option<PathBuf>, Option<PathBuf>, Option<usize>, PathBuf);
/// The most tasks, the cores of each, and the arguments of `sbatch`.
type Slurm = (usize, usize, Vec<String>);

pub fn add(module: &Bound<'_, PyModule>) -> PyResult<()> {
    export!(module: open_study, run, compute, check, plan, why, show, table);
    Ok(())
}

fn open_study(
    py: Python,
    (path, text, (set, cache, out, jobs, helper)): (PathBuf, Option<String>, Choices),
) -> PyResult<Handle<Opened>> {
    let (listener, defaults) = (Arc::new(Listener::default()), Settings::default());
    let (jobs, observer) = (jobs.unwrap_or(defaults.jobs), listener.clone().observer());
    let settings = Settings { set, cache, out, jobs, helper, observer, ..defaults };
    let cancellation = settings.cancellation.clone();
    let open = move || match text {
        Some(text) => Study::from_text(text, path, &settings),
        None => Study::open(path, &settings),
    };
    let study = attend(py, &cancellation, || Ok(()), open)?;
    Ok(Handle::new(Opened { study, listener, cancellation }))
}

fn computing<T: Send + 'static>(
    call: Call,
    work: impl FnOnce(&Study) -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    let cancellation = call.0.0.cancellation.clone();
    calling(call, &cancellation, work)
}

/// Ctrl-C leaves the study able to read again.
fn reading<T: Send + 'static>(
    call: Call,
    work: impl FnOnce(&Study) -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    calling(call, &Cancellation::default(), work)
}

fn calling<T: Send + 'static>(
    (Handle(opened), display): Call,
    cancellation: &Cancellation,
    work: impl FnOnce(&Study) -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (study, tick) = (opened.study.clone(), || display.call1(opened.listener.news()).map(drop));
    let result = attend(display.py(), cancellation, tick, move || work(&study));
    let last = tick();
    result.and_then(|result| last.map(|()| result))
}

fn all_said(notices: &[Notice]) -> Vec<Said> {
    notices.iter().map(said).collect()
}

/// The exit status, the notices, the folder of the results, and the rest as JSON.
fn run(
    _: Python,
    (call, steps, fails_fast, slurm): (Call, Vec<String>, bool, Option<Slurm>),
) -> PyResult<(u8, Vec<Said>, PathBuf, String)> {
    let cluster = slurm.map(|(tasks, cpus, options)| Cluster { tasks, cpus, options });
    let executor = cluster.map_or(Executor::Local, Executor::Slurm);
    computing(call, move |study| {
        let options = RunOptions { steps, fails_fast, executor, ..RunOptions::default() };
        let summary = study.run_with(&options)?;
        let statements = summary.statements.iter();
        let statements = Vec::from_iter(
            statements.map(|it| format!("{}\n  {}", it.cell, it.lines.join("\n  "))),
        );
        let rest = json!({"total": summary.total, "steps": summary.steps, "files": summary.files, "statements": statements});
        let folder = study.out_folder().to_owned();
        Ok((summary.status as u8, all_said(&summary.notices), folder, rest.to_string()))
    })
}

fn compute(_: Python, (call, step): (Call, String)) -> PyResult<(Handle<Frame>, Vec<Said>)> {
    let (table, notices) = computing(call, move |study| study.compute(&step))?;
    Ok((Handle::new(table), all_said(&notices)))
}

fn check(_: Python, (call,): (Call,)) -> PyResult<(Handle<Frame>, Vec<Said>)> {
    computing(call, |study| {
        let checked = study.check()?;
        let steps = || checked.steps.iter();
        let table = Frame::new(vec![
            Column::new("step", steps().map(|step| step.name.as_str())),
            Column::new("stage", steps().map(|step| step.stage)),
            Column::new("cells", steps().map(|step| step.cells)),
            Column::new("read_as", steps().map(|step| step.overview.clone())),
        ])?;
        Ok((Handle::new(table), all_said(&checked.notices)))
    })
}

fn plan(_: Python, (call, steps): (Call, Vec<String>)) -> PyResult<Handle<Frame>> {
    computing(call, move |study| {
        let plan = study.plan(&steps)?;
        let steps = || plan.steps.iter();
        let lines = |name, of: fn(&StepPlan) -> Vec<String>| {
            Column::new(name, steps().map(|step| of(step).join("\n")))
        };
        Ok(Handle::new(Frame::new(vec![
            Column::new("step", steps().map(|step| step.name.as_str())),
            Column::new("cells", steps().map(|step| step.cells)),
            Column::new("cached", steps().map(|step| step.cached)),
            Column::new("will_run", steps().map(|step| step.will_run)),
            Column::new("depends_on_upstream", steps().map(|step| step.depends_on_upstream)),
            Column::new("estimated_seconds", steps().map(|step| step.estimated_seconds)),
            Column::new("runs", steps().map(|step| step.runs)),
            lines("causes", |step| step.causes.iter().map(|it| it.reason.clone()).collect()),
            lines("commands", |step| step.commands.iter().cloned().collect()),
        ])?))
    })
}

fn why(_: Python, (call, step, condition): (Call, String, Option<String>)) -> PyResult<String> {
    let trace = reading(call, move |study| study.why(&step, condition.as_deref()))?;
    let row = trace.row.and_then(|row| row.to_json().pop());
    Ok(json!({"matching_cells": trace.matching_cells, "row": row, "lineage": trace.lineage})
        .to_string())
}

fn show(
    _: Python,
    (call, step, condition, single_runs): (Call, String, Option<String>, bool),
) -> PyResult<(Option<Handle<Frame>>, Vec<Said>)> {
    let shown = reading(call, move |study| study.show(&step, &Query { condition, single_runs }))?;
    Ok((shown.table.map(Handle::new), all_said(&shown.notices)))
}

fn table(_: Python, (call, step): (Call, String)) -> PyResult<(Handle<Frame>, Vec<Said>)> {
    let (table, notices) =
        reading(call, move |study| study.show(&step, &Query::default())?.whole())?;
    Ok((Handle::new(table), all_said(&notices)))
}

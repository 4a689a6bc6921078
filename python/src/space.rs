//! Spaces, and the search in them.

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, anyhow};
use knobwise::{Findings, Frame, Optimizer, Outcome, Space};
use pyo3::prelude::*;
use serde_json::{from_str, json};

use crate::export;
use crate::handle::Handle;
use crate::waiting::{wait, watch};

type Search = Handle<Mutex<Optimizer>>;

pub fn add(module: &Bound<'_, PyModule>) -> PyResult<()> {
    export!(module: read_space, space_options, count, check_configuration);
    export!(module: start_search, count_trials, ask, tell, findings);
    Ok(())
}

fn read_space(py: Python, (name, bytes): (String, Vec<u8>)) -> PyResult<Handle<Space>> {
    wait(py, move || Space::read(&bytes).context(name)).map(Handle::new)
}

fn space_options(_: Python, (Handle(space),): (Handle<Space>,)) -> PyResult<Vec<(String, String)>> {
    Ok(space.options())
}

/// The lowest byte first. Python refuses to read thousands of decimal digits.
fn count(_: Python, (Handle(space), display): (Handle<Space>, Bound<PyAny>)) -> PyResult<Vec<u8>> {
    watch(&display, move || Ok(space.count()?.to_bytes_le()))
}

fn check_configuration(
    py: Python,
    (Handle(space), given): (Handle<Space>, String),
) -> PyResult<()> {
    wait(py, move || space.check(&from_str(&given)?))
}

/// `kept` is a cache, a name there, and the most trials to resume.
fn start_search(
    py: Python,
    (Handle(space), parameters, kept): (Handle<Space>, String, Option<(PathBuf, String, usize)>),
) -> PyResult<Search> {
    let start = move || match (from_str(&parameters)?, kept) {
        (parameters, None) => Optimizer::new(&space, parameters),
        (parameters, Some((cache, name, most))) => {
            Optimizer::resume(&space, parameters, &cache, &name, most)
        }
    };
    wait(py, start).map(Mutex::new).map(Handle::new)
}

fn with<T: Send + 'static>(
    py: Python,
    Handle(search): Search,
    work: impl FnOnce(&mut Optimizer) -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    wait(py, move || work(&mut *search.lock().map_err(|_| anyhow!("the search has had a fault"))?))
}

fn count_trials(py: Python, (search,): (Search,)) -> PyResult<usize> {
    with(py, search, |search| Ok(search.trials()))
}

fn ask(py: Python, (search,): (Search,)) -> PyResult<String> {
    with(py, search, |search| Ok(json!(search.ask()?).to_string()))
}

/// The outcome is the reason of a failure, a number, or a list of names and numbers.
fn tell(py: Python, (search, given, outcome): (Search, String, Bound<PyAny>)) -> PyResult<()> {
    let outcome = match (outcome.extract(), outcome.extract()) {
        (Ok(reason), _) => Outcome::Failure(reason),
        (_, Ok(value)) => Outcome::Value(value),
        _ => Outcome::Properties(outcome.extract::<Vec<(String, f64)>>()?.into_iter().collect()),
    };
    with(py, search, move |search| search.tell(&from_str(&given)?, outcome))
}

fn findings(py: Python, (search,): (Search,)) -> PyResult<(Handle<Frame>, String)> {
    let Findings { trials, configurations, winner, front, objective } =
        with(py, search, |search| search.findings())?;
    let rest = json!({"configurations": configurations, "winner": winner, "front": front, "objective": objective});
    Ok((Handle::new(trials), rest.to_string()))
}

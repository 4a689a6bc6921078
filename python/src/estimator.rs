//! Fitting and predicting.

use knobwise::Estimator;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::columns::{self, Given};
use crate::export;
use crate::handle::Handle;
use crate::waiting::wait;

pub fn add(module: &Bound<'_, PyModule>) -> PyResult<()> {
    export!(module: fit, predict, describe_model, save_model, load_model);
    Ok(())
}

fn fit(
    py: Python,
    (method, settings, given, target): (String, String, Vec<Given>, Bound<PyAny>),
) -> PyResult<Handle<Estimator>> {
    let (columns, target) = (columns::read(given)?, columns::vector(&target)?);
    wait(py, move || Estimator::fit(&method, serde_json::from_str(&settings)?, columns, target))
        .map(Handle::new)
}

/// The lower bound, prediction and upper bound of each row in turn, and the warnings.
fn predict<'py>(
    py: Python<'py>,
    (Handle(model), given, level): (Handle<Estimator>, Vec<Given>, Option<f64>),
) -> PyResult<(Bound<'py, PyByteArray>, Vec<String>)> {
    let columns = columns::read(given)?;
    let found = wait(py, move || model.predict(&columns, level))?;
    let numbers = found.rows.iter().flat_map(|row| [row.low, row.predicted, row.high]);
    let bytes = columns::buffer(py, Vec::from_iter(numbers).into_iter().map(f64::to_ne_bytes))?;
    Ok((bytes, found.warnings.iter().map(ToString::to_string).collect()))
}

fn describe_model(_: Python, (Handle(model),): (Handle<Estimator>,)) -> PyResult<String> {
    Ok(model.describe())
}

fn save_model(py: Python, (Handle(model),): (Handle<Estimator>,)) -> PyResult<Vec<u8>> {
    wait(py, move || Ok(model.to_bytes()))
}

fn load_model(py: Python, (bytes,): (Vec<u8>,)) -> PyResult<Handle<Estimator>> {
    wait(py, move || Estimator::from_bytes(&bytes)).map(Handle::new)
}

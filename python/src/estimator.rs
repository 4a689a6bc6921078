//! Fitting and predicting.

use knobwise::Estimator;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::columns::{self, Given};
use crate::export;
use crate::handle::Handle;
use crate::waiting::{wait, watch};

pub fn add(module: &Bound<'_, PyModule>) -> PyResult<()> {
    export!(module: fit, predict, describe_model, save_model, load_model);
    Ok(())
}

type Fitted = Handle<Estimator>;

fn fit(
    _: Python,
    (method, settings, given, target, display): (
        String,
        String,
        Vec<Given>,
        Bound<PyAny>,
        Bound<PyAny>,
    ),
) -> PyResult<Fitted> {
    let (columns, target) = (columns::read(given)?, columns::vector(&target)?);
    let fit = move || Estimator::fit(&method, serde_json::from_str(&settings)?, columns, target);
    watch(&display, fit).map(Handle::new)
}

/// The lower bound, prediction and upper bound of each row in turn, and the warnings.
fn predict<'py>(
    py: Python<'py>,
    (Handle(model), given, level, display): (Fitted, Vec<Given>, Option<f64>, Bound<PyAny>),
) -> PyResult<(Bound<'py, PyByteArray>, Vec<String>)> {
    let columns = columns::read(given)?;
    let found = watch(&display, move || model.predict(&columns, level))?;
    let numbers = found.rows.iter().flat_map(|row| [row.low, row.predicted, row.high]);
    let bytes = columns::buffer(py, Vec::from_iter(numbers).into_iter().map(f64::to_ne_bytes))?;
    Ok((bytes, found.warnings.iter().map(ToString::to_string).collect()))
}

fn describe_model(_: Python, (Handle(model),): (Fitted,)) -> PyResult<String> {
    Ok(model.describe())
}

fn save_model(py: Python, (Handle(model),): (Fitted,)) -> PyResult<Vec<u8>> {
    wait(py, move || Ok(model.to_bytes()))
}

fn load_model(_: Python, (bytes, display): (Vec<u8>, Bound<PyAny>)) -> PyResult<Fitted> {
    watch(&display, move || Estimator::from_bytes(&bytes)).map(Handle::new)
}

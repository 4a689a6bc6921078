//! Result tables, and data frames on their way into a study.

use knobwise::Frame;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::columns::{self, Given};
use crate::errors::refusal;
use crate::export;
use crate::handle::Handle;
use crate::waiting::wait;

pub fn add(module: &Bound<'_, PyModule>) -> PyResult<()> {
    export!(module: table_shape, table_head, table_list, table_array, table_stream, table_csv);
    export!(module: table_bytes, read_table, parquet);
    Ok(())
}

fn table_shape(_: Python, (Handle(frame),): (Handle<Frame>,)) -> PyResult<(usize, Vec<String>)> {
    Ok((frame.rows(), frame.names().into_iter().map(Into::into).collect()))
}

fn table_head(_: Python, (Handle(frame), rows): (Handle<Frame>, usize)) -> PyResult<Handle<Frame>> {
    Ok(Handle::new(frame.head(rows)))
}

fn table_list(py: Python, (Handle(frame), name): (Handle<Frame>, String)) -> PyResult<Py<PyAny>> {
    columns::list(py, frame.values(&name).map_err(refusal)?)
}

fn table_array(
    py: Python,
    (Handle(frame), name): (Handle<Frame>, String),
) -> PyResult<(&'static str, Py<PyAny>)> {
    columns::array(py, frame.values(&name).map_err(refusal)?)
}

/// A consumer moves the stream out. If none does, dropping the capsule releases it.
fn table_stream(
    py: Python<'_>,
    (Handle(frame),): (Handle<Frame>,),
) -> PyResult<Bound<'_, PyCapsule>> {
    PyCapsule::new_with_value(py, frame.to_arrow(), c"arrow_array_stream")
}

fn table_csv(py: Python, (Handle(frame),): (Handle<Frame>,)) -> PyResult<Vec<u8>> {
    wait(py, move || Ok(frame.to_csv()))
}

fn table_bytes(py: Python, (Handle(frame),): (Handle<Frame>,)) -> PyResult<Vec<u8>> {
    wait(py, move || Ok(frame.encode()))
}

fn read_table(py: Python, (bytes,): (Vec<u8>,)) -> PyResult<Handle<Frame>> {
    wait(py, move || Ok(Frame::decode(&bytes)?)).map(Handle::new)
}

/// Equal columns give equal bytes.
fn parquet(py: Python, (given,): (Vec<Given>,)) -> PyResult<Vec<u8>> {
    let columns = columns::read(given)?;
    wait(py, move || Ok(Frame::new(columns)?.to_parquet()?))
}

//! Columns between NumPy and the library.

use knobwise::{Column, Values};
use pyo3::IntoPyObjectExt;
use pyo3::buffer::{Element, PyBuffer};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

/// A name, a kind, the entries, and a byte for each that says whether it is empty, if any is.
/// Texts are a list instead, and an empty float is NaN.
pub type Given<'py> = (String, String, Bound<'py, PyAny>, Option<Bound<'py, PyAny>>);

pub fn vector<T: Element>(array: &Bound<'_, PyAny>) -> PyResult<Vec<T>> {
    PyBuffer::get(array)?.to_vec(array.py())
}

pub fn read(columns: Vec<Given<'_>>) -> PyResult<Vec<Column>> {
    let column = |(name, kind, entries, empty): Given| {
        let empty = empty.as_ref().map(vector::<u8>).transpose()?.unwrap_or_default();
        let is_there = |row: usize| empty.get(row).is_none_or(|&flag| flag == 0);
        let values: Values = match kind.as_str() {
            "bool" => {
                let entries = vector::<u8>(&entries)?.into_iter().enumerate();
                entries.map(|(row, entry)| is_there(row).then_some(entry != 0)).collect()
            }
            "int" => {
                let entries = vector::<i64>(&entries)?.into_iter().enumerate();
                entries.map(|(row, entry)| is_there(row).then_some(entry)).collect()
            }
            "float" => {
                let entries = vector::<f64>(&entries)?.into_iter();
                entries.map(|entry| (!entry.is_nan()).then_some(entry)).collect()
            }
            _ => entries.extract::<Vec<Option<String>>>()?.into_iter().collect(),
        };
        Ok(Column { name, values })
    };
    columns.into_iter().map(column).collect()
}

/// What `numpy.frombuffer` reads, and may change.
pub fn buffer<'py, const SIZE: usize>(
    py: Python<'py>,
    entries: impl ExactSizeIterator<Item = [u8; SIZE]>,
) -> PyResult<Bound<'py, PyByteArray>> {
    PyByteArray::new_with(py, SIZE * entries.len(), |bytes| {
        bytes.as_chunks_mut().0.iter_mut().zip(entries).for_each(|(slot, entry)| *slot = entry);
        Ok(())
    })
}

/// With `None` for an empty entry.
pub fn list(py: Python<'_>, values: Values) -> PyResult<Py<PyAny>> {
    match values {
        Values::Bool(entries) => entries.into_py_any(py),
        Values::Int(entries) => entries.into_py_any(py),
        Values::Float(entries) => entries.into_py_any(py),
        Values::Text(entries) => {
            Vec::from_iter(entries.iter().map(Option::as_deref)).into_py_any(py)
        }
    }
}

/// NumPy's name of a type, and a buffer of it or, for `object`, a list. As in pandas, whole
/// numbers with a gap are floats.
pub fn array(py: Python<'_>, values: Values) -> PyResult<(&'static str, Py<PyAny>)> {
    let float = |entry: Option<f64>| entry.unwrap_or(f64::NAN).to_ne_bytes();
    let (kind, bytes) = match values {
        Values::Bool(all) if !all.contains(&None) => {
            ("bool", buffer(py, all.into_iter().map(|entry| [u8::from(entry == Some(true))])))
        }
        Values::Int(all) if !all.contains(&None) => {
            ("int64", buffer(py, all.into_iter().map(|entry| entry.unwrap_or(0).to_ne_bytes())))
        }
        Values::Int(all) => {
            ("float64", buffer(py, all.into_iter().map(|entry| float(entry.map(|it| it as f64)))))
        }
        Values::Float(all) => ("float64", buffer(py, all.into_iter().map(float))),
        others => return Ok(("object", list(py, others)?)),
    };
    Ok((kind, bytes?.into_any().unbind()))
}

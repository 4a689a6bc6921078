//! Rust values that Python holds.

use std::any::Any;
use std::ffi::CStr;
use std::sync::Arc;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

const NAME: &CStr = c"knobwise.handle";

type Held = Arc<dyn Any + Send + Sync>;

/// A capsule on Python's side. The value lives for as long as either side has it.
pub struct Handle<T>(pub Arc<T>);

impl<T> Handle<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<'py, T: Any + Send + Sync> IntoPyObject<'py> for Handle<T> {
    type Target = PyCapsule;
    type Output = Bound<'py, PyCapsule>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        PyCapsule::new_with_value(py, self.0 as Held, NAME)
    }
}

impl<T: Any + Send + Sync> FromPyObject<'_, '_> for Handle<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let pointer = object.cast::<PyCapsule>()?.pointer_checked(Some(NAME))?;
        // SAFETY: a capsule of this name holds a `Held`, and `object` keeps it alive.
        let held = unsafe { pointer.cast::<Held>().as_ref() }.clone();
        held.downcast().map(Self).map_err(|_| PyTypeError::new_err("the handle is of another type"))
    }
}

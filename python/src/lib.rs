//! `knobwise._native`: the library's front door as functions. The package in `python/knobwise`
//! gives them their shape, and `_native.pyi` there lists them.
//!
//! A Rust value crosses as a capsule, a column as a buffer, and all that is small as JSON.

#![cfg(feature = "module")]

mod columns;
mod errors;
mod estimator;
mod handle;
mod space;
mod study;
mod table;
mod waiting;

use std::ptr::null_mut;

use pyo3::ffi;
use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Adds functions that take the interpreter and a tuple of their arguments.
macro_rules! export {
    ($module:ident: $($function:ident),*) => {$(
        let function = pyo3::types::PyCFunction::new_closure($module.py(), None, None, |arguments, _| {
            let py = arguments.py();
            pyo3::IntoPyObjectExt::into_py_any($function(py, arguments.extract()?)?, py)
        })?;
        $module.add(stringify!($function), function)?;
    )*};
}
use export;

static mut DEFINITION: ffi::PyModuleDef = ffi::PyModuleDef {
    m_base: ffi::PyModuleDef_HEAD_INIT,
    m_name: c"knobwise._native".as_ptr(),
    m_doc: c"The library behind the package. It is no part of its interface.".as_ptr(),
    m_size: -1,
    m_methods: null_mut(),
    m_slots: null_mut(),
    m_traverse: None,
    m_clear: None,
    m_free: None,
};

fn create(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    // SAFETY: the definition lives for ever, and the call returns a new reference or null.
    let module =
        unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyModule_Create(&raw mut DEFINITION)) };
    let module = module?.cast_into::<PyModule>()?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    for add in [estimator::add, space::add, study::add, table::add] {
        add(&module)?;
    }
    Ok(module)
}

/// What the interpreter calls to import the module.
#[unsafe(no_mangle)]
#[allow(non_snake_case)]
extern "C" fn PyInit__native() -> *mut ffi::PyObject {
    Python::attach(|py| {
        create(py).map(Bound::into_ptr).unwrap_or_else(|error| {
            error.restore(py);
            null_mut()
        })
    })
}

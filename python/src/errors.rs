//! The library's errors as the package's exceptions.

use knobwise::Notice;
use pyo3::{PyErr, import_exception};

import_exception!(knobwise._errors, Error);
import_exception!(knobwise._errors, InputError);

/// With the command's message. The exception's type stands in for the word before it.
pub fn refusal(error: impl Into<anyhow::Error>) -> PyErr {
    let text = Notice::from(&error.into()).to_string();
    InputError::new_err(text.strip_prefix("error: ").unwrap_or(&text).to_owned())
}

/// For a panic, which is a fault of knobwise whatever the input.
pub fn fault(panic: Box<dyn std::any::Any + Send>) -> PyErr {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no reason is known");
    Error::new_err(format!("knobwise has a fault: {text}; please report it"))
}

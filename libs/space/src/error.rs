//! The one error of this crate: a fault in the user's model or request.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Counted from 1, for a fault in a model's file.
    pub line: Option<usize>,
    pub message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self::at(None, message)
    }

    pub(crate) fn at(line: impl Into<Option<usize>>, message: impl Into<String>) -> Self {
        Self { line: line.into(), message: message.into() }
    }

    /// Places an error that has no line yet.
    pub(crate) fn on(self, line: impl Into<Option<usize>>) -> Self {
        Self { line: self.line.or(line.into()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "line {line}: {}", self.message),
            None => out.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

/// Returns an error with a formatted message, placed with a leading `line =>`.
macro_rules! refuse {
    ($line:expr => $($message:tt)+) => {
        return Err($crate::Error::at($line, format!($($message)+)))
    };
    ($($message:tt)+) => {
        return Err($crate::Error::new(format!($($message)+)))
    };
}
pub(crate) use refuse;

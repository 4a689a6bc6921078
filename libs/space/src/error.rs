//! The one error of this crate: a fault in the user's model or request.

use std::fmt;

use knobwise_wording::Message;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Counted from 1, for a fault in a model's file.
    pub line: Option<usize>,
    pub message: Message,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(message: impl Into<Message>) -> Self {
        Self::at(None, message)
    }

    pub(crate) fn at(line: impl Into<Option<usize>>, message: impl Into<Message>) -> Self {
        Self { line: line.into(), message: message.into() }
    }

    /// Places an error that has no line yet.
    pub(crate) fn on(self, line: impl Into<Option<usize>>) -> Self {
        Self { line: self.line.or(line.into()), ..self }
    }

    /// Says which parameter of a step is at fault.
    pub fn about(self, parameter: &'static str) -> Self {
        Self { message: self.message.about(parameter), ..self }
    }
}

impl From<Message> for Error {
    fn from(message: Message) -> Self {
        Self::new(message)
    }
}

impl From<Error> for Message {
    fn from(Error { line, message }: Error) -> Self {
        match line {
            Some(line) => message.at(format_args!("line {line}")),
            None => message,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Message::from(self.clone()).fmt(out)
    }
}

impl std::error::Error for Error {}

/// As [`knobwise_wording::refuse!`], but a leading `line =>` places the error in a model's file.
macro_rules! refuse {
    ($parameter:literal => $($message:tt)+) => {
        return Err($crate::Error::new(knobwise_wording::message!($parameter => $($message)+)))
    };
    ($line:expr => $($message:tt)+) => {
        return Err($crate::Error::at($line, knobwise_wording::message!($($message)+)))
    };
    ($($message:tt)+) => {
        return Err($crate::Error::new(knobwise_wording::message!($($message)+)))
    };
}
pub(crate) use refuse;

//! Notes and errors as values. They become text only where they are shown or stored.

use std::fmt;

/// Something that the user should know.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Message {
    /// What is the case. It can stand alone, such as under a published table.
    pub fact: String,
    /// What the study's author can do about it.
    pub advice: Option<String>,
    /// The parameter of the step that it is about, so that the study's line can be shown.
    pub parameter: Option<&'static str>,
}

impl Message {
    pub fn new(fact: impl Into<String>) -> Self {
        Self { fact: fact.into(), advice: None, parameter: None }
    }

    /// Takes a text, or the `Option` that [`crate::suggestion`] gives.
    pub fn advise(self, advice: impl Into<Option<String>>) -> Self {
        Self { advice: advice.into(), ..self }
    }

    pub fn about(self, parameter: &'static str) -> Self {
        Self { parameter: Some(parameter), ..self }
    }

    /// Puts a place, such as a file and its line, before the fact.
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self { fact: format!("{place}: {}", self.fact), ..self }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.fact)?;
        self.advice.iter().try_for_each(|advice| write!(out, "; {advice}"))
    }
}

impl std::error::Error for Message {}

impl From<String> for Message {
    fn from(fact: String) -> Self {
        Self::new(fact)
    }
}

impl From<&str> for Message {
    fn from(fact: &str) -> Self {
        Self::new(fact)
    }
}

/// Makes a [`Message`] of a formatted fact and, after a semicolon, formatted advice. A leading
/// `"name" =>` says which parameter it is about.
///
/// ```
/// let (size, most) = (9, 4);
/// let error = knobwise_wording::message!("size" => "{size} rows are too many"; "ask for {}", most);
/// assert_eq!(error.parameter, Some("size"));
/// assert_eq!(error.to_string(), "9 rows are too many; ask for 4");
/// ```
#[macro_export]
macro_rules! message {
    ($parameter:literal => $($rest:tt)+) => {
        $crate::message!($($rest)+).about($parameter)
    };
    ($fact:literal $(, $value:expr)* $(,)?) => {
        $crate::Message::new(format!($fact $(, $value)*))
    };
    ($fact:literal $(, $value:expr)*; $($advice:tt)+) => {
        $crate::message!($fact $(, $value)*).advise(format!($($advice)+))
    };
}

/// Returns a [`message!`] as the error.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::message!($($message)+).into())
    };
}

/// Returns a [`message!`] as the error unless a condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => $crate::refuse!($($message)+),
        }
    };
}

//! The one error of this crate.

use itertools::Itertools;

/// Bad input. The message gives the place, what was found there, and the cure.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

pub type Result<T> = std::result::Result<T, Error>;

macro_rules! bail {
    ($($message:tt)*) => {
        return Err($crate::Error(format!($($message)*)))
    };
}
pub(crate) use bail;

/// A user's text in backticks, cut to a length that suits a message.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String =
        text.chars().take(LONGEST).map(|char| if char.is_control() { ' ' } else { char }).collect();
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

/// The first few texts in backticks, and how many more there are.
pub(crate) fn listed<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 8;
    let mut texts = texts.into_iter();
    let shown = texts.by_ref().take(MOST).map(|text| quoted(text.as_ref())).join(", ");
    match texts.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

impl From<knobwise_space::Error> for Error {
    fn from(error: knobwise_space::Error) -> Self {
        Self(error.to_string())
    }
}

//! The one error of this crate.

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

impl From<knobwise_space::Error> for Error {
    fn from(error: knobwise_space::Error) -> Self {
        Self(error.to_string())
    }
}

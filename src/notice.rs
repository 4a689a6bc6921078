//! What a call has to say beside its result.

use std::fmt;

use knobwise_engine::message_of;
use knobwise_specs::Diagnostic;
use knobwise_wording::Message;

/// How many different messages of one step, or places of damage, are spelled out.
pub(crate) const MOST_SHOWN: usize = 5;

/// How a call went that gave a result. The numbers are the exit statuses of the command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    /// Cells failed or are missing, or a check found damage.
    Faults = 1,
    /// The study cannot work as it is.
    BadInput = 2,
    /// Every cell has its result, and a step of `expect` has failed.
    Unmet = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Note,
    Warning,
    Error,
}

/// It displays as the command prints it, with the study's line where that is known.
#[derive(Clone, Debug)]
pub struct Notice {
    pub level: Level,
    pub message: Message,
    located: Option<String>,
}

impl Notice {
    pub(crate) fn new(level: Level, message: impl Into<Message>) -> Self {
        Self { level, message: message.into(), located: None }
    }

    pub(crate) fn note(message: impl Into<Message>) -> Self {
        Self::new(Level::Note, message)
    }

    pub(crate) fn warning(message: Message) -> Self {
        Self::new(Level::Warning, message)
    }

    pub(crate) fn error(message: Message) -> Self {
        Self::new(Level::Error, message)
    }

    pub(crate) fn located(level: Level, diagnostic: &Diagnostic) -> Self {
        Self { level, message: diagnostic.message.clone(), located: Some(diagnostic.to_string()) }
    }
}

/// For any error of this library.
impl From<&anyhow::Error> for Notice {
    fn from(error: &anyhow::Error) -> Self {
        match error.downcast_ref() {
            Some(diagnostic) => Self::located(Level::Error, diagnostic),
            None => Self::error(message_of(error)),
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let level = match self.level {
            Level::Note => "note",
            Level::Warning => "warning",
            Level::Error => "error",
        };
        let text = self.located.clone().unwrap_or_else(|| format!("{level}: {}", self.message));
        out.write_str(&printable(&text))
    }
}

/// Keeps text from users' files from steering a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), "\u{fffd}")
}

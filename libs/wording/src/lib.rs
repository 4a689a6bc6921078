//! How knobwise speaks to its users: notes and errors as values, and the words that they share.

mod change;
mod message;
mod spelling;

pub use change::{change_with_interval, change_with_named_interval, rounded};
pub use message::Message;
pub use spelling::*;

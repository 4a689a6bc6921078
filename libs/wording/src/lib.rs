//! How knobwise speaks to its users: notes and errors as values, and the words that they share.

mod message;
mod spelling;

pub use message::Message;
pub use spelling::*;

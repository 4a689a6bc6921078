//! The Universal Variability Language, up to its arithmetic and type levels.

mod lines;
mod read;
mod typed;
mod write;

pub use read::read;
pub use write::write;

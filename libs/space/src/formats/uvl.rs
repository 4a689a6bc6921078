//! The Universal Variability Language, up to its arithmetic and type levels.

mod constraint;
mod lines;
mod read;
mod typed;
mod write;

pub use lines::begins_tree;
pub use read::read;
pub use write::write;

//! SPL Conqueror's XML, in its old and new dialects.
//!
//! Its `root` is the top of the tree, not an option. Numeric options always have a value, whatever
//! their parent.

mod read;
mod undefined;
mod values;
mod write;

pub use read::read;
pub use write::write;

const ROOT: &str = "root";

/// A name as SPL Conqueror compares it: `rc-lookahead` equals `rclookahead`.
fn stripped(name: &str) -> String {
    name.chars().filter(|&character| character.is_alphanumeric() || character == '_').collect()
}

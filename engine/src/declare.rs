//! How a method describes itself. One declaration gives parsing, defaults, the cache key, the
//! JSON Schema and the reference page.

mod arguments;
mod declaration;
mod input_file;
mod method;
mod nested;
mod param;
mod parameters;
mod registry;
mod types;

pub use arguments::{Argument, Arguments};
pub use declaration::{Declaration, Inputs};
pub use input_file::{InputFile, Stamp};
pub(crate) use method::Conduct;
pub use method::{Method, Registered};
pub use nested::Nested;
pub use param::Param;
pub use parameters::{Condition, Declare, Field, Files, Group, Parameters, name_of};
pub use registry::Registry;
pub use types::{References, Type};

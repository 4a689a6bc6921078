//! How a method describes itself. One declaration gives parsing, defaults, the cache key, the
//! JSON Schema and the reference page.

mod declaration;
mod input_file;
mod param;
mod params;
mod registry;
mod types;

pub use declaration::{Declaration, Inputs};
pub use input_file::{InputFile, Stamp};
pub use param::Param;
pub use params::{Argument, ParamError, Params};
pub use registry::{Method, Registry, Stage};
pub use types::{References, Type};

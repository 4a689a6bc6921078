//! The study language: parsing, checking and the expansion of sweeps.
//!
//! [`Study::load`] reads a file, and [`Study::compile`] checks all of it against a registry of
//! methods and turns it into a graph of cells.

mod columns;
mod compile;
mod conditions;
mod declarations;
mod diagnostic;
mod each;
mod expand;
mod gathered;
mod order;
mod overrides;
mod pairing;
mod range;
mod recipes;
pub mod reference;
mod schema;
mod size;
mod step;
mod study;
mod template;
mod uses;
mod yaml;

pub use compile::{Compiled, MAX_CELLS};
pub use declarations::to_json as declaration_json;
pub use diagnostic::Diagnostic;
pub use schema::schema;
pub use study::{Imported, Study, folder_of};

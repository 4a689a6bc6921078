//! Runs studies and audits their cache: result files, plans, lineage, archives and clusters.

mod findings;
mod out_folder;
pub mod picture;
mod project;
mod results;
mod selection;

pub use findings::{Finding, failures, notes};
pub use project::Project;
pub use results::{Written, write_results};
pub use selection::Filter;

//! Runs studies and audits their cache: result files, plans, lineage, archives and clusters.
//!
//! A program with a stage of its own runs a study like this:
//!
//! ```
//! use knobwise_cache::Access;
//! use knobwise_engine::{Arguments, Cell, Declaration, Output, Param, Registry, Method, Type};
//! use knobwise_frame::{Column, Frame};
//! use knobwise_runner::{Project, write_results};
//!
//! struct Square;
//!
//! impl Method for Square {
//!     type Parameters = Arguments;
//!
//!     fn declaration(&self) -> Declaration {
//!         let number = Param::new("of", Type::number(..), "The number.").required();
//!         Declaration::new("square", "Squares a number.").params([number]).columns(&["square"])
//!     }
//!
//!     fn run(&self, cell: &Cell, _: Arguments) -> anyhow::Result<Output> {
//!         let number: f64 = cell.params.get("of");
//!         Ok(Output::new(Frame::new(vec![Column::new("square", [number * number])])?))
//!     }
//! }
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("study.yaml");
//! std::fs::write(&path, "steps: {area: {stage: square, sweep: {of: [2, 3]}}}")?;
//! let project = Project::open(&path, &[], Registry::default().add(Square))?;
//! let (cache, steps) = (project.cache(Access::Write)?, project.targets(&[])?);
//! let mut run = project.start_run(&cache)?;
//! let mut evaluation = project.evaluation(&cache);
//! project.run(&mut evaluation, &steps, run.id, &|_| {}, |evaluation| {
//!     write_results(&project, evaluation, &steps, |_, _| Ok("<p>A report of its own.".into()))
//! })??;
//! run.finish(&evaluation)?;
//! cache.seal()?;
//!
//! let table = std::fs::read_to_string(project.out_folder.join("area.csv"))?;
//! assert_eq!(table, "area.of,square\n2,4.0\n3,9.0\n");
//! # anyhow::Ok(())
//! ```

pub mod archive;
mod cluster;
pub mod collect;
pub mod diff;
mod filter;
pub mod history;
pub mod lineage;
mod out_folder;
pub mod picture;
pub mod plan;
mod project;
mod remarks;
mod results;
mod runs;
mod shard;
mod slurm;
mod temporary;
mod verify;
mod watch;

pub use cluster::Cluster;
pub use filter::{Filter, rows_behind};
pub use out_folder::SetAside;
pub use project::Project;
pub use remarks::{Remark, failures, notes};
pub use results::{Written, write_results};
pub use runs::started;
pub use shard::Shard;
pub use slurm::ArrayEvent;
pub use verify::Verification;
pub use watch::Snapshot;

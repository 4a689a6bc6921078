//! Runs studies and audits their cache: result files, plans, lineage, archives and clusters.

pub mod archive;
mod cluster;
pub mod collect;
pub mod diff;
mod findings;
pub mod lineage;
mod out_folder;
pub mod picture;
pub mod plan;
mod project;
mod results;
mod runs;
mod selection;
mod shard;
mod slurm;
mod verify;
mod watch;

pub use cluster::Cluster;
pub use findings::{Finding, failures, notes};
pub use project::Project;
pub use results::{Written, write_results};
pub use runs::started;
pub use selection::Filter;
pub use shard::Shard;
pub use slurm::ArrayEvent;
pub use verify::Verification;
pub use watch::Snapshot;

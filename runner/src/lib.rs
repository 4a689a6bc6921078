//! Runs studies and audits their cache: result files, plans, lineage, archives and clusters.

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
pub use verify::{Loss, Verification};
pub use watch::Snapshot;

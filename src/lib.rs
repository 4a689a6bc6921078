//! Cached, auditable studies of configurable software. All that the `knobwise` command does, a
//! program can do through this library.
//!
//! ```
//! let text = "steps:
//!   data: {stage: synthesize, system: dataset-4}
//!   drawn: {stage: sample, from: data, size: 50}
//!   forest: {stage: learn, from: drawn, method: random-forest}
//!   error: {stage: score, from: forest}";
//! let folder = tempfile::tempdir()?;
//! let study = knobwise::Study::from_text(text, folder.path().join("first.yaml"), &Default::default())?;
//! study.run()?;
//! let mape = study.table("error")?.numbers("mape")?[0];
//! assert!(mape.is_some_and(|percent| percent > 0.0));
//! # anyhow::Ok(())
//! ```
//!
//! Start at [`Study`]. Its [`Settings`] say where files go, who hears of progress, and what cancels
//! it. The library holds no global state and never ends the process.

mod audit;
pub mod cache;
mod check;
mod compute;
mod event;
mod init;
pub mod model;
mod notice;
mod optimizer;
pub mod reference;
mod remarks;
mod run;
mod settings;
mod show;
mod space;
mod statements;
mod study;
mod summary;
mod watch;

pub use audit::{Picture, Plan, Trace};
pub use check::{Checked, CheckedStep};
pub use event::{Event, Observer};
pub use init::{Started, Template, init, init_from};
pub use knobwise_cancellation::{Cancellation, Cancelled};
pub use knobwise_cores::Cores;
pub use knobwise_engine::{Completeness, Registry, Statement};
pub use knobwise_frame::{ArrowArrayStream, Column, Frame, Scalar, Values};
pub use knobwise_process::supervise_if_asked;
pub use knobwise_progress::{Meter, Reading};
pub use knobwise_runner::diff::{Change, Diff, RunSummary, StepDiff};
pub use knobwise_runner::history::Counts;
pub use knobwise_runner::lineage::{Computed, FileOrigin, Origin};
pub use knobwise_runner::plan::{Cause, StepPlan};
pub use knobwise_runner::{ArrayEvent, Cluster, Shard};
pub use knobwise_stages::configuration::Configuration;
pub use knobwise_stages::optimization::{Findings, Outcome};
pub use knobwise_stages::prediction::learn::{Estimates, Estimator};
pub use knobwise_wording::{Message, counted, suggestion};
pub use notice::{Level, Notice, Status, printable};
pub use optimizer::Optimizer;
pub use run::{Executor, RunOptions};
pub use settings::Settings;
pub use show::{Query, Shown};
pub use space::Space;
pub use study::Study;
pub use summary::{Preview, Summary};
pub use watch::watch;

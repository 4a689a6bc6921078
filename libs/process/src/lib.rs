//! Outside programs: command templates, supervised runs and measurement campaigns.

mod campaign;
mod channel;
mod installed;
mod outcome;
mod pattern;
mod program;
mod runner;
mod supervisor;
mod template;

pub use campaign::{Campaign, Failure, Ledger, Measured, RECORDED, Reading, Run, WALL_TIME};
pub use installed::{Installed, ProgramName, hardware};
pub use outcome::{Captured, Ending, Invocation, Outcome};
pub use pattern::Pattern;
pub use program::{Filled, Program, SCRATCH, Settings};
pub use runner::Runner;
pub use supervisor::supervise_if_asked;
pub use template::{Setting, Template};

//! Outside programs: command templates, supervised runs and measurement campaigns.

mod campaign;
mod channel;
mod installed;
mod outcome;
mod probe;
mod procedure;
mod program;
mod program_names;
mod reading;
mod runner;
mod supervisor;
mod template;
mod workshop;

pub use campaign::{Agenda, Campaign, Ledger, Measured, Run};
pub use installed::{Installed, hardware};
pub use outcome::{Captured, Ending, Invocation, Outcome};
pub use probe::Probe;
pub use procedure::{BUILT, FileTemplate, Filing, Procedure};
pub use program::{Filled, Program, SCRATCH, Settings};
pub use program_names::ProgramName;
pub use reading::{Failure, RECORDED, Reading, WALL_TIME};
pub use runner::Runner;
pub use supervisor::supervise_if_asked;
pub use template::{Setting, Template};
pub use workshop::Workshop;

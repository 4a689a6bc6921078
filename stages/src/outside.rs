//! The stages that run outside programs.

mod discoverer;
mod exchange;
mod learner;
mod ledger;
mod machine;
mod measure;
mod plan;
mod procedure;
mod program;
mod record;
mod sampler;
pub(crate) mod stand_in;
mod transform;

use knobwise_engine::{Cell, Registry};
use knobwise_process::Runner;

pub(crate) use ledger::Records;
pub(crate) use machine::Machine;
pub(crate) use plan::{fitted_to, settings};
pub(crate) use procedure::Measuring;
pub(crate) use record::Record;

pub(crate) fn register(registry: &mut Registry) {
    registry.add(measure::Measure).add(sampler::Sampler);
    registry.add(learner::Learner).add(discoverer::Discoverer).add(transform::Transform);
}

/// Runs programs for `cell`, until its run is cancelled.
pub(crate) fn runner_for(cell: &Cell) -> Runner {
    Runner::new(&cell.surroundings().helper, &cell.surroundings().cancellation)
}

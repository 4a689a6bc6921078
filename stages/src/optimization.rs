//! Searching for the best configuration, by running a program or by replaying a table.

mod answer;
mod asking;
mod candidates;
mod confirmation;
mod guide;
mod live;
mod optimize;
mod parameters;
mod problem;
mod recorded;
mod score;
mod table;
mod task;
mod trials;

use knobwise_engine::Registry;
use knobwise_search::Method;

pub use asking::{Asking, Findings, Outcome, Told};

pub(crate) fn register(registry: &mut Registry) {
    registry.add(optimize::Optimize(Method::Model)).add(optimize::Optimize(Method::Random));
    registry.add(score::ScoreReplay);
}

//! Derived tables, rankings, summaries, tests and figures of results.

pub mod plot;
pub(crate) mod rank;
pub mod results;
pub(crate) mod summarize;
pub(crate) mod test;

use knobwise_engine::Registry;

pub(crate) fn register(registry: &mut Registry) {
    results::derived::register(registry);
    rank::register(registry);
    summarize::register(registry);
    test::register(registry);
    plot::register(registry);
}

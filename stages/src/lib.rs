//! The built-in stages, by subject. Each declares its methods and hands the numeric work to a crate
//! in `libs`.

pub mod analysis;
mod changes;
pub mod configuration;
mod contexts;
pub mod data;
mod goals;
pub mod optimization;
mod outside;
pub mod prediction;
mod related;
pub mod sampling;
mod sections;
mod shared_parameters;
mod statements;
pub mod subgroups;

use knobwise_engine::Registry;

/// Every built-in method, in the order of the manual.
pub fn registry() -> Registry {
    let mut registry = Registry::default();
    data::register(&mut registry);
    sampling::register(&mut registry);
    prediction::register(&mut registry);
    sampling::score_sample::register(&mut registry);
    optimization::register(&mut registry);
    subgroups::register(&mut registry);
    changes::register(&mut registry);
    analysis::register(&mut registry);
    outside::register(&mut registry);
    registry
}

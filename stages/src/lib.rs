//! The built-in stages, one module each. Their numeric work is in the crates beside this one.

mod cartesian_join;
pub mod dataset;
pub mod discover;
mod encode;
mod explain;
pub mod learn;
mod load;
mod matching;
mod outside;
mod params;
pub mod plot;
pub mod predict;
mod rank;
mod recommend;
pub mod results;
mod sample;
mod score_match;
mod score_model;
mod sheets;
mod summarize;
mod synthesize;
mod table;
mod test;
mod timings;
mod tune;

use knobwise_engine::Registry;

/// Every built-in method, in the order of the manual.
pub fn registry() -> Registry {
    let stages: [fn(&mut Registry); _] = [
        // data
        load::register,
        synthesize::register,
        table::register,
        // sampling
        encode::register,
        sample::register,
        cartesian_join::register,
        // prediction
        learn::register,
        tune::register,
        predict::register,
        score_model::register,
        explain::register,
        recommend::register,
        timings::register,
        // subgroups
        discover::register,
        matching::register,
        score_match::register,
        // results
        rank::register,
        summarize::register,
        test::register,
        plot::register,
        // outside programs
        outside::register,
    ];
    let mut registry = Registry::default();
    stages.iter().for_each(|register| register(&mut registry));
    registry
}

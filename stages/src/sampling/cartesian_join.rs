//! `cartesian-join`: completes samples over some options with each other.

use anyhow::Result;
use knobwise_engine::{Cell, Declaration, Method, Output, Registry};
use knobwise_space::Space;

use crate::data::dataset::SAMPLE;
use crate::sampling::combine::combine;

pub fn register(registry: &mut Registry) {
    registry.add(CartesianJoin);
}

struct CartesianJoin;

impl Method for CartesianJoin {
    type Parameters = ();

    fn declaration(&self) -> Declaration {
        Declaration::new("cartesian-join", "Combines every row of each sample with every row of the others, and drops the invalid combinations.")
            .input(&const { [&SAMPLE] })
            .input(&const { [&SAMPLE] })
            .version(2)
            .more_inputs()
            .output(&SAMPLE)
            .more_columns("the options and the target")
    }

    fn run(&self, cell: &Cell, (): ()) -> Result<Output> {
        combine(cell, Space::cartesian_join)
    }
}

//! The method that unites samples.

use anyhow::Result;
use knobwise_engine::{Cell, Declaration, Method, Output, Registry};
use knobwise_space::Space;

use crate::data::dataset::SAMPLE;
use crate::sampling::combine::combine;
use crate::sampling::method::stage;

pub fn register(registry: &mut Registry) {
    registry.add(Union);
}

struct Union;

impl Method for Union {
    type Parameters = ();

    fn declaration(&self) -> Declaration {
        stage()
            .method(
                "union",
                "The distinct configurations of two or more samples over the same options.",
            )
            .input(&const { [&SAMPLE] })
            .input(&const { [&SAMPLE] })
            .more_inputs()
    }

    fn run(&self, cell: &Cell, (): ()) -> Result<Output> {
        combine(cell, Space::union)
    }
}

//! Covering arrays.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{
    Cell, Declaration, Message, Method, Output, Param, Registry, Type, parameters,
};
use knobwise_space::Covering;

use crate::data::dataset::{DATA, SAMPLE};
use crate::sampling::combinations::{Combinations, with_rows};
use crate::sampling::method::{Amount, WithShared, size, stage, with_shared_version};

pub fn register(registry: &mut Registry) {
    registry.add(Cover);
}

parameters! {
    struct Search {
        combinations: Combinations = Combinations::declared(),
        size: Option<Amount> = Param {
            about: "Draws exactly so many configurations, which cover as much as they can.",
            required: false,
            ..size()
        },
        effort: f64 = Type::number(0.0..=10_000.0)
            .about("Multiplies the steps of the search for a better array. With 0 there is no search.")
            .default(1),
        seed: u64 = Param::seed(),
    }
}

struct Cover;

impl Method for Cover {
    type Parameters = WithShared<Search>;

    fn declaration(&self) -> Declaration {
        let about = "A covering array: few configurations that hold every satisfiable combination of `t` values. \
                     It leaves out the combinations that the rows of further inputs hold.";
        let declaration = stage()
            .method("covering", about)
            .version(2)
            .input(&const { [&DATA] })
            .optional_input(&const { [&DATA, &SAMPLE] })
            .more_inputs();
        with_shared_version(declaration)
    }

    fn run(&self, cell: &Cell, parameters: WithShared<Search>) -> Result<Output> {
        let inputs: Vec<_> = cell.members()[1..].iter().map(|input| input.load()).try_collect()?;
        parameters.draw(cell, |request, Search { combinations, size, effort, seed }| {
            let (t, coverage) = (combinations.t, combinations.coverage());
            let size = size.map(|size| request.size(size));
            with_rows(&inputs, |given| {
                let covering = Covering { t, coverage, given, size, effort, seed };
                Ok(request.sampler.covering(covering).map_err(Message::from)?)
            })
        })
    }
}

//! `score` of a sample: its t-wise coverage.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Cell, Declaration, Handle, Message, Method, Output, Registry};
use knobwise_frame::{Column, Frame};
use knobwise_space::{Sampler, Tally};

use super::combinations::{Combinations, with_rows};
use super::method::population;
use crate::data::dataset::{DATA, Dataset, SAMPLE};

pub fn register(registry: &mut Registry) {
    registry.add(ScoreSample);
}

struct ScoreSample;

impl Method for ScoreSample {
    type Parameters = Combinations;

    fn declaration(&self) -> Declaration {
        let about = "Counts the satisfiable combinations of `t` values, and those that a sample holds together with the rows of further inputs.";
        Declaration::new("score", about)
            .input(&const { [&SAMPLE] })
            .optional_input(&const { [&DATA, &SAMPLE] })
            .told(crate::statements::SCORES)
            .more_inputs()
            .columns(&["coverage", "covered", "combinations"])
    }

    fn run(&self, cell: &Cell, wanted: Combinations) -> Result<Output> {
        let inputs: Vec<Handle<Dataset>> =
            cell.members().iter().map(|input| input.load()).try_collect()?;
        let (sample, space) = (&inputs[0], population(&inputs[0])?);
        let (Tally { covered, combinations, .. }, notes) = with_rows(&inputs, |given| {
            // A sample is taken in every context, which adds nothing to cover.
            let (context, mut options): (Vec<u32>, Vec<u32>) =
                given[0].1.options().iter().partition(|own| sample.data().context().contains(own));
            if options.is_empty() {
                options = context;
            }
            let sampler = Sampler::new(&space, sample.encoding(), &options);
            Ok(sampler.coverage(wanted.t, wanted.coverage(), given).map_err(Message::from)?)
        })?;
        let share = (combinations > 0).then(|| covered as f64 / combinations as f64);
        let columns = vec![
            Column::new("coverage", [share]),
            Column::new("covered", [covered as usize]),
            Column::new("combinations", [combinations as usize]),
        ];
        Ok(Output::new(Frame::new(columns)?).with_notes(notes))
    }
}

//! `timings`: what sampling and learning cost. Only this step and those after it see the noise.

use std::collections::BTreeSet;

use anyhow::Result;
use knobwise_engine::{
    Cell, Declaration, Key, Kind, Method, Output, Registry, Type, Upstream, parameters,
};
use knobwise_frame::{Column, Frame};

use crate::data::dataset::{Dataset, SAMPLE};
use crate::prediction::learn::{Fitted, MEASURED, MODEL};

static TIMED: [&Kind; 2] = [&MODEL, &SAMPLE];

const SAMPLING: [&str; 2] = ["sampling_duration", "sampling_cycle_time"];
const LEARNING: [&str; 2] = ["learning_duration", "learning_cycle_time"];
const BOTH: [&str; 2] = ["duration", "cycle_time"];

pub fn register(registry: &mut Registry) {
    registry.add(Timings);
}

parameters! {
    struct Timing {
        repeats: usize = Type::Integer { min: 1, max: 1000 }
            .about("Times everything this often, and takes the least.")
            .default(1),
    }
}

struct Timings;

fn seconds_alone(cell: &Upstream, repeats: usize) -> Result<f64> {
    (0..repeats).try_fold(f64::INFINITY, |least, _| Ok(least.min(cell.time_alone()?.as_secs_f64())))
}

/// Of the cells that drew and joined this one's rows. Encoding, measuring and tuning are not sampling.
fn sampling_seconds(cell: &Upstream, repeats: usize, seen: &mut BTreeSet<Key>) -> Result<f64> {
    let mut seconds = 0.0;
    if !seen.insert(cell.key()) {
        return Ok(seconds);
    }
    if ["sample", "cartesian-join"].contains(&cell.declaration().stage) {
        seconds = seconds_alone(cell, repeats)?;
    }
    // The further inputs of a model are related measurements, which it did not have to draw.
    let own = if *cell.kind() == MODEL { 1 } else { usize::MAX };
    for input in cell.inputs().iter().take(own).filter(|input| MEASURED.contains(&input.kind())) {
        seconds += sampling_seconds(input, repeats, seen)?;
    }
    Ok(seconds)
}

impl Method for Timings {
    type Parameters = Timing;

    fn declaration(&self) -> Declaration {
        let about = "Runs the sampling and learning behind a cell again, each alone and sharing no work, and gives their CPU seconds. \
                     A cycle time is a duration divided by the sample size.";
        Declaration::new("timings", about)
            .version(2)
            .input(&TIMED)
            .columns(&["sample_size"])
            .columns(&[SAMPLING, LEARNING, BOTH].concat())
            .columns(&["tuning"])
            .reads_lineage()
            .observes()
    }

    fn run(&self, cell: &Cell, Timing { repeats }: Timing) -> Result<Output> {
        let timed = &cell.members()[0];
        let model = (*timed.kind() == MODEL).then(|| timed.load::<Fitted>()).transpose()?;
        let size = match &model {
            Some(model) => model.sample().configurations()?.len(),
            None => timed.load::<Dataset>()?.configurations()?.len(),
        };
        let sampling = sampling_seconds(timed, repeats, &mut BTreeSet::new())?;
        let mut phases = vec![(SAMPLING, sampling)];
        if model.is_some() {
            let learning = seconds_alone(timed, repeats)?;
            phases.extend([(LEARNING, learning), (BOTH, sampling + learning)]);
        }
        let mut columns = vec![Column::new("sample_size", [size])];
        for ([duration, cycle_time], seconds) in phases {
            columns.push(Column::new(duration, [seconds]));
            columns.push(Column::new(cycle_time, [(size > 0).then(|| seconds / size as f64)]));
        }
        columns.extend(model.and_then(|model| model.tuning_column(1)));
        let note: Option<String> = (timed.declaration().stage == "command").then(|| {
            "an outside learner is not run again; its time is the wall time of its one run".into()
        });
        Ok(Output::new(Frame::new(columns)?).with_notes(note))
    }
}

//! What stands in for a program's results in a rehearsal. None of it is ever stored or shown.

use anyhow::Result;
use knobwise_engine::Take;
use knobwise_expr::Expr;
use knobwise_frame::{Column, Frame};
use knobwise_numeric::{Features, Random};
use knobwise_process::{Campaign, Ending, Failure, Measured, Run};

/// Repetitions are left out beyond this many runs in all.
const MOST_RUNS: usize = 100_000;

/// A positive value that grows with the row, so that there is something to find.
fn value(take: Take, row: usize, rows: usize, random: &mut Random) -> f64 {
    match take {
        Take::First => 1.0 + 9.0 * row as f64 / rows as f64 + random.unit() / 10.0,
        Take::Second => 1e6 * (1 + 3 * row / rows) as f64,
    }
}

/// In place of the runs of so many configurations.
pub(crate) fn runs(take: Take, campaign: &Campaign, rows: usize) -> Vec<Measured> {
    let (properties, mut random) =
        (campaign.procedure.properties().len(), Random::new(0, "stand-in"));
    let repeat = campaign.repeat.min((MOST_RUNS / rows.max(1)).max(2));
    let measured = |row| {
        if take == Take::Second && row > 0 && row + 1 == rows {
            let failure = Some(Failure::new(Ending::Exited(1), "made up".into()));
            return Measured { runs: Vec::new(), failure };
        }
        let run = |number| Run {
            identity: (row * repeat + number) as u128,
            values: (0..properties).map(|_| value(take, row, rows, &mut random)).collect(),
        };
        Measured { runs: (0..repeat).map(run).collect(), failure: None }
    };
    (0..rows).map(measured).collect()
}

/// In place of what a learner writes.
pub(super) fn predictions(take: Take, rows: usize) -> Result<Frame> {
    let mut random = Random::new(0, "stand-in");
    let values = (0..rows).map(|row| value(take, row, rows, &mut random));
    Ok(Frame::new(vec![Column::new("prediction", values)])?)
}

/// In place of what a discoverer writes: a rule for each of the first features that vary.
pub(super) fn rules(take: Take, features: &Features) -> Result<Frame> {
    let varying = features.columns().iter().filter(|feature| feature.levels.len() > 1);
    let rules = varying
        .take(if take == Take::First { 2 } else { 10 })
        .map(|feature| format!("{} > {}", Expr::name(&feature.name), feature.levels[0]));
    Ok(Frame::new(vec![Column::new("rule", rules)])?)
}

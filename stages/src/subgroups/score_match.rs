//! `score` from a match: one row that says how well the references were recovered.

use anyhow::Result;
use knobwise_engine::{Cell, Declaration, Kind, Method, Output, Registry, Type, parameters};
use knobwise_frame::{Column, Frame};
use knobwise_wording::message;

use crate::subgroups::matching::{MATCHES, Matches, Pair};

static INPUT: [&Kind; 1] = [&MATCHES];

pub fn register(registry: &mut Registry) {
    registry.add(ScoreMatch);
}

parameters! {
    struct Recovery {
        threshold: f64 = Type::number(0.0..=1.0)
            .about("The F1 from which a reference counts as recovered.")
            .default(0.9),
    }
}

struct ScoreMatch;

impl Method for ScoreMatch {
    type Parameters = Recovery;

    fn declaration(&self) -> Declaration {
        Declaration::new("score", "Sums up how well the references of a match were recovered.")
            .reported(&crate::sections::SCORES)
            .told(crate::statements::SCORES)
            .input(&INPUT)
            .columns(&[
                "recovered",
                "f1",
                "precision",
                "recall",
                "delta_wkl",
                "references",
                "compared_rows",
            ])
    }

    fn run(&self, cell: &Cell, Recovery { threshold }: Recovery) -> Result<Output> {
        let matches = cell.input::<Matches>(0)?;
        let Matches { references, rows, pairs } = &*matches;
        let mean = |name, value: fn(&Pair) -> f64, count: usize| {
            let sum = pairs.iter().map(value).fold(0.0, |sum, value| sum + value);
            Column::new(name, [(count > 0).then(|| sum / count as f64)])
        };
        let frame = Frame::new(vec![
            Column::new(
                "recovered",
                [pairs.iter().filter(|pair| pair.f1 >= threshold).count() as i64],
            ),
            // Unmatched references count as zero, so finding less never scores more.
            mean("f1", |pair| pair.f1, *references),
            mean("precision", |pair| pair.precision, pairs.len()),
            mean("recall", |pair| pair.recall, pairs.len()),
            mean("delta_wkl", |pair| pair.delta_wkl, pairs.len()),
            Column::new("references", [*references as i64]),
            Column::new("compared_rows", [*rows as i64]),
        ])?;
        let note = (*references == 0)
            .then(|| message!("there are no references to recover, so `f1` is empty"));
        Ok(Output::new(frame).with_notes(note))
    }
}

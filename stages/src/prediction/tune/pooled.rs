//! One choice of settings for many samples.

use anyhow::{Context, Result, ensure};
use knobwise_engine::{Arguments, Cell, Declaration, Kind, Method, Output, Param, Type};

use crate::analysis::results::{self, Selection, rests_on};
use crate::prediction::learn::{Scope, TUNING, Tuning};

static TUNINGS: [&Kind; 1] = [&TUNING];

pub(super) struct Pool;

impl Method for Pool {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let about = "Averages the errors of a `tune` step's cells, and chooses once for all of them. One cell's test rows can then \
                     influence its settings through another's sample, so results say `pooled`.";
        let within = "Chooses separately for each combination of these sweep columns.";
        super::declaration()
            .method("pooled", about)
            .version(results::VERSION)
            .by_default()
            .gathers_by(&TUNINGS, "within")
            .params([Param::new("within", Type::list(Type::Column), within)])
            .params(<results::Filter as knobwise_engine::Parameters>::declared().0)
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let members = results::chosen_members(cell)?;
        let mut tunings = members
            .iter()
            .filter(|member| member.is_present())
            .map(|member| member.load::<Tuning>());
        let first = tunings.next().context("there is no tuning result to pool")??;
        for other in tunings {
            let other = other?;
            ensure!(
                (&other.method, &other.metric, &other.candidates)
                    == (&first.method, &first.metric, &first.candidates),
                "the pooled cells differ in their method, metric or candidates; add the sweep column that tells them apart to `within`"
            );
        }
        let results =
            Selection::read(cell, &["candidate".into()], std::slice::from_ref(&first.metric))?;
        let (numbers, own_errors) =
            (results.numbers("candidate")?, results.numbers(&first.metric)?);
        let mut errors = vec![None; first.candidates.values.len()];
        for rows in results.frame.groups(&["candidate"])? {
            if let Some(number) = numbers[rows[0] as usize] {
                errors[number as usize - 1] =
                    results::observed(&own_errors, &rows).map(|errors| errors.mean());
            }
        }
        let pooled = Tuning::new(
            first.method.clone(),
            Scope::Pooled,
            first.metric.clone(),
            first.candidates.clone(),
            errors,
        );
        let notes = (!results.completeness.is_whole()).then(|| rests_on(results.completeness));
        Ok(Output::new(pooled.context("no candidate has an error")?)
            .with_notes(results.notes)
            .with_notes(notes))
    }
}

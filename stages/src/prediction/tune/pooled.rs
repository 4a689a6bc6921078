//! One choice of settings for many samples.

use anyhow::{Context, Result};
use knobwise_engine::{Cell, Declaration, Group, Kind, Method, Output, Param, Parameters, Type};
use knobwise_wording::require;

use crate::analysis::results::{self, Filter, Selection, rests_on};
use crate::prediction::learn::{Scope, TUNING, Tuning};

static TUNINGS: [&Kind; 1] = [&TUNING];

pub(super) struct Pool;

impl Method for Pool {
    type Parameters = Filter;

    fn declaration(&self) -> Declaration {
        let about = "Averages the errors of a `tune` step's cells, and chooses once for all of them. One cell's test rows can then \
                     influence its settings through another's sample, so results say `pooled`.";
        super::declaration()
            .method("pooled", about)
            .version(results::VERSION)
            .by_default()
            .gathers_by(&TUNINGS, "within")
    }

    /// Only the engine reads `within`.
    fn parameters(&self) -> Group {
        let about = "Chooses separately for each combination of these sweep columns.";
        let within = Param::new("within", Type::list(Type::Column), about);
        Group([vec![within], Filter::declared().0].concat())
    }

    fn run(&self, cell: &Cell, _: Filter) -> Result<Output> {
        let members = results::chosen_members(cell)?;
        let mut tunings = members
            .iter()
            .filter(|member| member.is_present())
            .map(|member| member.load::<Tuning>());
        let first = tunings.next().context("there is no tuning result to pool")??;
        let mut saw_test_rows = first.scope == Scope::OnTestRows;
        for other in tunings {
            let other = other?;
            saw_test_rows |= other.scope == Scope::OnTestRows;
            require!(
                (&other.method, &other.metric, &other.candidates)
                    == (&first.method, &first.metric, &first.candidates),
                "within" => "the pooled cells differ in their method, metric or candidates"; "add the sweep column that tells them apart to `within`"
            );
        }
        let results = Selection::read(cell, &["candidate".into()], &[first.metric.word().into()])?;
        let (numbers, own_errors) =
            (results.numbers("candidate")?, results.numbers(first.metric.word())?);
        let mut errors = vec![None; first.candidates.values.len()];
        for rows in results.frame.groups(&["candidate"])? {
            if let Some(number) = numbers[rows[0] as usize] {
                errors[number as usize - 1] =
                    results::observed(&own_errors, &rows).map(|errors| errors.mean());
            }
        }
        let pooled = Tuning::new(
            first.method.clone(),
            if saw_test_rows { Scope::OnTestRows } else { Scope::Pooled },
            first.metric,
            first.candidates.clone(),
            errors,
        );
        let notes = (!results.completeness.is_whole()).then(|| rests_on(results.completeness));
        Ok(Output::new(pooled.context("no candidate has an error")?)
            .with_notes(results.notes)
            .with_notes(notes))
    }
}

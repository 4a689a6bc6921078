//! Rank correlation, with a row for each treatment.

use knobwise_engine::{Arguments, Cell, Declaration, Message, Method, Output, Param, Type};
use knobwise_frame::Column;
use knobwise_statistics::spearman;

use super::verdicts;
use crate::analysis::results::Comparison;

pub struct Spearman;

impl Method for Spearman {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        verdicts::declare(super::declare(Comparison::compare_param()).columns(&["n"]))
            .method(
                "spearman",
                "Whether the metric rises or falls with another column. The statistic is ρ.",
            )
            .params([Param::new("with", Type::Column, "The other column.").required()])
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        if params.value("with") == params.value("metric") {
            return Err(
                Message::new("this is the metric itself; name another column").about("with")
            );
        }
        Comparison::check(params)
    }

    fn run(&self, cell: &Cell, _: Arguments) -> anyhow::Result<Output> {
        let (params, with): (_, String) = (cell.params, cell.params.get("with"));
        let comparison = Comparison::read(cell, Some(&with))?;
        let others = comparison.results.numbers(&with)?;
        let means = comparison.observations.means(&comparison.numbers);
        let (mut rows, mut counts, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
        for treatment in comparison.blocks.iter().flat_map(|block| &block.treatments) {
            let both = |&row: &u32| means[row as usize].zip(others[row as usize]);
            let (first, second): (Vec<f64>, Vec<f64>) =
                treatment.rows.iter().filter_map(both).unzip();
            rows.push(treatment.rows[0]);
            counts.push(first.len());
            outcomes.push(spearman(&first, &second));
        }
        let mut columns = vec![Column::new("n", counts)];
        columns.extend(verdicts::columns(params, &outcomes, Vec::new()));
        let subject =
            format!("{} with {}", comparison.subject(), comparison.names.column(&with, &[]));
        let caption = verdicts::caption(params, "Spearman correlations", &subject);
        let findings = comparison.findings(&rows, true, columns, caption)?;
        Ok(Output::new(findings)
            .with_notes(comparison.results.note_on_gaps(&with)?)
            .with_notes(comparison.notes))
    }
}

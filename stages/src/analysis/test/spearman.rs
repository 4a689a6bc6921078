//! Rank correlation, with a row for each treatment.

use knobwise_engine::{Cell, Declaration, Message, Method, Output, Type, parameters};
use knobwise_frame::Column;
use knobwise_wording::require;

use super::sides::Sides;
use super::verdicts::{self, Verdicts};
use crate::analysis::results::{Compared, Comparison};

pub struct Spearman;

parameters! {
    pub struct Correlation {
        compared: Compared = Compared::declared(),
        verdicts: Verdicts = Verdicts::declared(),
        with: String = Type::Column.about("The other column.").required(),
        alternative: Sides = Sides::param("One-sided: whether ρ is less, or greater, than 0."),
    }
}

impl Method for Spearman {
    type Parameters = Correlation;

    fn declaration(&self) -> Declaration {
        verdicts::declare(super::declare().columns(&["n"])).method(
            "spearman",
            "Whether the metric rises or falls with another column. The statistic is ρ.",
        )
    }

    fn check(&self, Correlation { compared, with, .. }: &Correlation) -> Result<(), Message> {
        require!(*with != compared.metric, "with" => "this is the metric itself"; "name another column");
        compared.check()
    }

    fn run(&self, cell: &Cell, parameters: Correlation) -> anyhow::Result<Output> {
        let Correlation { compared, verdicts, with, alternative: sides } = parameters;
        let comparison = Comparison::read(cell, compared, Some(&with), &[])?;
        let others = comparison.results.numbers(&with)?;
        let means = comparison.independence.means(&comparison.numbers);
        let (mut rows, mut counts, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
        for treatment in comparison.blocks.iter().flat_map(|block| &block.treatments) {
            let both = |&row: &u32| means[row as usize].zip(others[row as usize]);
            let (first, second): (Vec<f64>, Vec<f64>) =
                treatment.rows.iter().filter_map(both).unzip();
            rows.push(treatment.rows[0]);
            counts.push(first.len());
            outcomes.push(sides.alternative().spearman(&first, &second));
        }
        let mut columns = vec![Column::new("n", counts)];
        columns.extend(verdicts.columns(&outcomes, Vec::new()));
        let subject =
            format!("{} with {}", comparison.subject(), comparison.names.column(&with, &[]));
        let caption = verdicts.caption("Spearman correlations", &subject)
            + &sides.caption("the correlation", "0");
        let findings = comparison.findings(&rows, true, columns, caption)?;
        let gaps = comparison.results.note_on_gaps(&with)?;
        Ok(findings.into_output(gaps.into_iter().chain(comparison.notes).collect()))
    }
}

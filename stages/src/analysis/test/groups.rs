//! Tests of all treatments at once, with a row for each block.

use knobwise_engine::{Arguments, Cell, Declaration, Message, Method, Output};
use knobwise_frame::Column;
use knobwise_statistics::{Sample, friedman, kruskal_wallis, levene, restore_ties};

use super::bootstrap::{centre, centre_param};
use super::pairing::Pairing;
use super::verdicts;
use crate::analysis::results::Comparison;

#[derive(Clone, Copy, PartialEq)]
pub enum Groups {
    KruskalWallis,
    Friedman,
    Levene,
}

impl Method for Groups {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let common = verdicts::declare(
            super::declare(Comparison::compare_param().required()).columns(&["treatments", "n"]),
        );
        match self {
            Self::KruskalWallis => {
                common.method("kruskal-wallis", "Whether any independent treatments differ.")
            }
            Self::Friedman => common
                .method("friedman", "Whether any paired treatments differ.")
                .params([Pairing::param()])
                .columns(&["kendall_w"]),
            Self::Levene => common
                .method("levene", "Whether treatments differ in spread.")
                .params([centre_param("Spread is the distance from this.").default("median")]),
        }
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        Comparison::check(params)
    }

    fn run(&self, cell: &Cell, _: Arguments) -> anyhow::Result<Output> {
        let (params, comparison) = (cell.params, Comparison::read(cell, None)?);
        let pairing =
            (*self == Self::Friedman).then(|| Pairing::new(&comparison, params)).transpose()?;
        let (mut outcomes, mut counts, mut unmatched) = (Vec::new(), Vec::new(), 0);
        for block in &comparison.blocks {
            let samples = block.samples();
            let mut count: usize = samples.iter().map(Sample::count).sum();
            outcomes.push(match &pairing {
                Some(pairing) => {
                    let treatments: Vec<_> =
                        block.observed().into_iter().map(|(treatment, _)| treatment).collect();
                    let (matched, left_out) = pairing.matched(&treatments);
                    (count, unmatched) = (matched.iter().map(Vec::len).sum(), unmatched + left_out);
                    let of_case = |case| {
                        let mut values: Vec<f64> =
                            matched.iter().map(|own: &Vec<f64>| own[case]).collect();
                        restore_ties(&mut values);
                        values
                    };
                    friedman(
                        &(0..matched.first().map_or(0, Vec::len)).map(of_case).collect::<Vec<_>>(),
                    )
                }
                None if *self == Self::Levene => levene(&samples, centre(params)),
                None => kruskal_wallis(&samples),
            });
            counts.push((samples.len(), count));
        }
        let mut columns = vec![
            Column::new("treatments", counts.iter().map(|count| count.0)),
            Column::new("n", counts.iter().map(|count| count.1)),
        ];
        let agreement = |(outcome, &(treatments, count)): (&verdicts::Outcome, &(usize, usize))| {
            Some(outcome.ok()?.statistic / (count - count / treatments) as f64)
        };
        let effect = (*self == Self::Friedman)
            .then(|| Column::new("kendall_w", outcomes.iter().zip(&counts).map(agreement)));
        columns.extend(verdicts::columns(params, &outcomes, effect.into_iter().collect()));
        let rows: Vec<u32> =
            comparison.blocks.iter().map(|block| block.treatments[0].rows[0]).collect();
        let test = match self {
            Self::KruskalWallis => "Kruskal-Wallis tests",
            Self::Friedman => "Friedman tests",
            Self::Levene => "Levene tests",
        };
        let caption = verdicts::caption(params, test, &comparison.subject());
        let findings = comparison.findings(&rows, false, columns, caption)?;
        let paired = pairing.map(|pairing| pairing.note(unmatched));
        Ok(Output::new(findings).with_notes(comparison.notes).with_notes(paired))
    }
}

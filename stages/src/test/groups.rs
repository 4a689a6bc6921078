//! Tests of all treatments at once, with a row for each block.

use knobwise_engine::{Cell, Declaration, Output, ParamError, Params, Stage};
use knobwise_frame::Column;
use knobwise_statistics::{Sample, friedman, kruskal_wallis, levene};

use super::bootstrap::{centre, centre_param};
use super::pairing::Pairing;
use super::verdicts;
use crate::results::Comparison;

#[derive(Clone, Copy, PartialEq)]
pub enum Groups {
    KruskalWallis,
    Friedman,
    Levene,
}

impl Stage for Groups {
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
                .params([Pairing::param()]),
            Self::Levene => common
                .method("levene", "Whether treatments differ in spread.")
                .params([centre_param("Spread is the distance from this.").default("median")]),
        }
    }

    fn check(&self, params: &Params) -> Result<(), ParamError> {
        Comparison::check(params)
    }

    fn run(&self, cell: &Cell) -> anyhow::Result<Output> {
        let (params, comparison) = (cell.params, Comparison::read(cell, &[])?);
        let pairing =
            (*self == Self::Friedman).then(|| Pairing::new(&comparison, params)).transpose()?;
        let (mut outcomes, mut counts, mut unmatched) = (Vec::new(), Vec::new(), 0);
        for block in &comparison.blocks {
            let samples = block.samples();
            let count: usize = samples.iter().map(Sample::count).sum();
            let (outcome, left_out) = match &pairing {
                Some(pairing) => {
                    let treatments: Vec<_> =
                        block.observed().into_iter().map(|(treatment, _)| treatment).collect();
                    let (matched, left_out) = pairing.matched(&treatments);
                    let cases = 0..matched.first().map_or(0, Vec::len);
                    let of_case =
                        |case| matched.iter().map(|values: &Vec<f64>| values[case]).collect();
                    (friedman(&cases.map(of_case).collect::<Vec<_>>()), left_out)
                }
                None if *self == Self::Levene => (levene(&samples, centre(params)), 0),
                None => (kruskal_wallis(&samples), 0),
            };
            outcomes.push(outcome);
            counts.push((samples.len(), count - left_out));
            unmatched += left_out;
        }
        let mut columns = vec![
            Column::new("treatments", counts.iter().map(|count| count.0)),
            Column::new("n", counts.iter().map(|count| count.1)),
        ];
        columns.extend(verdicts::columns(params, &outcomes, Vec::new()));
        let rows: Vec<u32> =
            comparison.blocks.iter().map(|block| block.treatments[0].rows[0]).collect();
        let test = match self {
            Self::KruskalWallis => "Kruskal-Wallis tests",
            Self::Friedman => "Friedman tests",
            Self::Levene => "Levene tests",
        };
        let caption = verdicts::caption(params, test, &comparison.subject());
        let findings = comparison.findings(&rows, false, columns, caption)?;
        Ok(Output::new(findings)
            .with_notes(comparison.notes)
            .with_notes(pairing.map(|pairing| pairing.note(unmatched))))
    }
}

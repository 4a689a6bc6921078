//! Tests of all treatments at once, with a row for each block.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Cell, Declaration, Message, Method, Output, parameters};
use knobwise_frame::Column;
use knobwise_statistics::{Observations, friedman, kruskal_wallis, levene, restore_ties};

use super::bootstrap::Middle;
use super::pairing::Pairing;
use super::verdicts::{self, Outcome, Verdicts};
use crate::analysis::results::{Columns, Compared, Comparison, Findings};

parameters! {
    pub struct Omnibus {
        compared: Compared = Compared::contest(),
        verdicts: Verdicts = Verdicts::declared(),
    }

    pub struct PairedOmnibus {
        shared: Omnibus = Omnibus::declared(),
        pair: Columns = Pairing::param(),
    }

    pub struct Spreads {
        shared: Omnibus = Omnibus::declared(),
        centre: Middle = Middle::TYPE.about("Spread is the distance from this.").default("median"),
    }
}

/// The test of one block.
struct Tested {
    treatments: usize,
    observations: usize,
    outcome: Outcome,
}

fn declare(name: &'static str, about: &'static str) -> Declaration {
    verdicts::declare(super::declare().columns(&["treatments", "n"])).method(name, about)
}

pub struct KruskalWallis;

impl Method for KruskalWallis {
    type Parameters = Omnibus;

    fn declaration(&self) -> Declaration {
        declare("kruskal-wallis", "Whether any independent treatments differ.")
    }

    fn check(&self, parameters: &Omnibus) -> Result<(), Message> {
        parameters.compared.check()
    }

    fn run(&self, cell: &Cell, parameters: Omnibus) -> Result<Output> {
        unpaired(cell, parameters, "Kruskal-Wallis tests", kruskal_wallis)
    }
}

pub struct Levene;

impl Method for Levene {
    type Parameters = Spreads;

    fn declaration(&self) -> Declaration {
        declare("levene", "Whether treatments differ in spread.")
    }

    fn check(&self, parameters: &Spreads) -> Result<(), Message> {
        parameters.shared.compared.check()
    }

    fn run(&self, cell: &Cell, Spreads { shared, centre }: Spreads) -> Result<Output> {
        unpaired(cell, shared, "Levene tests", |sets| levene(sets, centre.into()))
    }
}

pub struct Friedman;

impl Method for Friedman {
    type Parameters = PairedOmnibus;

    fn declaration(&self) -> Declaration {
        declare("friedman", "Whether any paired treatments differ.").columns(&["kendall_w"])
    }

    fn check(&self, parameters: &PairedOmnibus) -> Result<(), Message> {
        parameters.shared.compared.check()
    }

    fn run(&self, cell: &Cell, PairedOmnibus { shared, pair }: PairedOmnibus) -> Result<Output> {
        let comparison = Comparison::read(cell, shared.compared, None, &pair)?;
        let pairing = Pairing::new(&comparison, pair)?;
        let (mut tested, mut unmatched) = (Vec::new(), 0);
        for block in &comparison.blocks {
            let treatments =
                block.observed().into_iter().map(|(treatment, _)| treatment).collect_vec();
            let (matched, left_out) = pairing.matched(&treatments);
            unmatched += left_out;
            let of_case = |case| {
                let mut values = matched.iter().map(|own: &Vec<f64>| own[case]).collect_vec();
                restore_ties(&mut values);
                values
            };
            let cases = (0..matched.first().map_or(0, Vec::len)).map(of_case).collect_vec();
            tested.push(Tested {
                treatments: treatments.len(),
                observations: matched.iter().map(Vec::len).sum(),
                outcome: friedman(&cases),
            });
        }
        let agreement = |&Tested { treatments, observations, outcome }: &Tested| {
            Some(outcome.ok()?.statistic / (observations - observations / treatments) as f64)
        };
        let effects = vec![Column::new("kendall_w", tested.iter().map(agreement))];
        let findings = findings(&comparison, &shared.verdicts, "Friedman tests", &tested, effects)?;
        let paired = pairing.note(unmatched);
        Ok(findings.into_output(comparison.notes.into_iter().chain([paired]).collect()))
    }
}

fn unpaired(
    cell: &Cell,
    Omnibus { compared, verdicts }: Omnibus,
    title: &str,
    test: impl Fn(&[Observations]) -> Outcome,
) -> Result<Output> {
    let comparison = Comparison::read(cell, compared, None, &[])?;
    let tested = comparison.blocks.iter().map(|block| {
        let sets = block.observations();
        let observations = sets.iter().map(Observations::count).sum();
        Tested { treatments: sets.len(), observations, outcome: test(&sets) }
    });
    let findings = findings(&comparison, &verdicts, title, &tested.collect_vec(), Vec::new())?;
    Ok(findings.into_output(comparison.notes))
}

fn findings(
    comparison: &Comparison,
    verdicts: &Verdicts,
    title: &str,
    tested: &[Tested],
    effects: Vec<Column>,
) -> Result<Findings> {
    let mut columns = vec![
        Column::new("treatments", tested.iter().map(|each| each.treatments)),
        Column::new("n", tested.iter().map(|each| each.observations)),
    ];
    columns
        .extend(verdicts.columns(&tested.iter().map(|each| each.outcome).collect_vec(), effects));
    let rows = comparison.blocks.iter().map(|block| block.treatments[0].rows[0]).collect_vec();
    comparison.findings(&rows, false, columns, verdicts.caption(title, &comparison.subject()))
}

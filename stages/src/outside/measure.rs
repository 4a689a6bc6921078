//! `measure`: runs a program in each configuration.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use itertools::{Itertools, izip};
use knobwise_engine::{Cell, Declaration, Digest, Facts, Message, Method, Output, Work};
use knobwise_process::{Agenda, Measured, Workshop};
use knobwise_space::Encoding;

use super::ledger::Records;
use super::machine::Machine;
use super::plan::{Plan, fitted_to};
use super::procedure::Measuring;
use super::record::Record;
use crate::data::dataset::{DATA, Dataset, RECOMMENDATION, SAMPLE, identity_of, option_columns};

pub(super) struct Measure;

impl Method for Measure {
    type Parameters = Measuring;

    fn declaration(&self) -> Declaration {
        Declaration::new(
            "measure",
            "Runs a program in each configuration and records what it takes.",
        )
        .reported(&crate::sections::MEASURED)
        .input(&const { [&SAMPLE, &DATA, &RECOMMENDATION] })
        .output(&DATA)
        .version(2)
        .observes()
        .rehearses()
        .told(crate::statements::MEASUREMENTS)
        .with_facts()
        .columns(&Record::FIXED_COLUMNS)
        .more_columns("the options, and each property with its standard deviation as `NAME_sd`")
    }

    fn check(&self, parameters: &Measuring) -> Result<(), Message> {
        parameters.campaign(Path::new("")).map(drop)
    }

    fn check_inputs(&self, cell: &Cell, parameters: Measuring) -> Result<()> {
        let Some(input) = cell.nearest_result::<Dataset>()? else { return Ok(()) };
        Ok(fitted_to(input.data(), cell, &parameters).map(drop)?)
    }

    fn facts(&self, cell: &Cell, parameters: Measuring) -> Result<Facts> {
        let (plan, mut names) = (Plan::of(cell, &parameters)?, BTreeSet::new());
        for settings in plan.settings() {
            names.extend(plan.campaign.procedure.filing(&settings)?.programs);
        }
        Ok(Machine::of(cell, parameters.machine.as_deref())?.facts(&names))
    }

    fn command(&self, parameters: &Measuring) -> Option<String> {
        Some(parameters.shown())
    }

    fn runs_alone(&self, parameters: &Measuring) -> bool {
        !parameters.concurrent
    }

    fn work(&self, cell: &Cell, parameters: Measuring) -> Result<Work> {
        let (plan, mut records) = (Plan::of(cell, &parameters)?, Records::new(cell, &parameters)?);
        let settings = plan.settings();
        let mut agenda = Agenda::new(&plan.campaign, &settings, &mut records)?;
        agenda.retry_if_all_failed();
        let builds = agenda.due_builds().map(|build| identity_of(Digest::of(build))).collect();
        Ok(Work { runs: agenda.due_runs().into_iter().collect(), builds })
    }

    fn run(&self, cell: &Cell, parameters: Measuring) -> Result<Output> {
        let plan = Plan::of(cell, &parameters)?;
        let properties = plan.campaign.procedure.properties();
        // As the model has them, so that the table loads beside it.
        let mut table = option_columns(&plan.space, &Encoding::default(), &plan.rows).collect_vec();
        Record::check_names(&table, &properties)?;

        let measured = match cell.rehearsal() {
            Some(take) => super::stand_in::runs(take, &plan.campaign, plan.rows.len()),
            None => measure_with_peers(cell, &plan, &parameters)?,
        };
        let record = Record {
            properties,
            measured,
            target: &parameters.target,
            average: parameters.average,
        };
        let notes = [record.failure_note(&plan.settings())?, plan.unused_note()];
        table.extend(record.columns());
        let data =
            record.data(&plan.space, parameters.space, plan.input.encoding().clone(), &plan.rows);
        let dataset = Dataset::observed(data.with_context(plan.context()), table);
        Ok(Output::new(dataset).with_notes(notes.into_iter().flatten()))
    }
}

/// The cells that wait for their turn share the rounds, so that a drift of the machine does not
/// pass for a difference between cells. Each then finds its runs on record, and meets its own errors.
fn measure_with_peers(cell: &Cell, plan: &Plan, parameters: &Measuring) -> Result<Vec<Measured>> {
    let (settings, mut records) = (plan.settings(), Records::new(cell, parameters)?);
    let mut own = Agenda::new(&plan.campaign, &settings, &mut records)?.in_blocks(plan.blocks());
    own.retry_if_all_failed();
    let peers = if own.due_runs().is_empty() { Vec::new() } else { cell.waiting_peers() };
    let prepared = peers.iter().filter_map(|peer| {
        let parameters = peer.parameters().ok()?;
        Plan::of(peer, &parameters).ok().zip(Records::new(peer, &parameters).ok())
    });
    let (plans, mut ledgers): (Vec<_>, Vec<_>) = prepared.unzip();
    let settings = plans.iter().map(Plan::settings).collect_vec();
    let others = izip!(&plans, &settings, &mut ledgers).filter_map(|(plan, settings, ledger)| {
        Some(Agenda::new(&plan.campaign, settings, ledger).ok()?.in_blocks(plan.blocks()))
    });
    Ok(own.measure(others.collect(), &mut Workshop::new(super::runner_for(cell)))?)
}

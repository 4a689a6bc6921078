//! `measure`: runs a program in each configuration.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Error, Result};
use itertools::{Itertools, izip};
use knobwise_data::{Data, Target};
use knobwise_engine::{
    Arguments, Cell, Declaration, Digest, Facts, Message, Method, Output, Param, Type, Work,
};
use knobwise_process::{Agenda, Campaign, Measured, Settings, Workshop};
use knobwise_space::Encoding;

use super::ledger::Records;
use super::machine::{Machine, this_host};
use super::plan::{Plan, checked};
use super::procedure::{campaign, procedure_params};
use super::results::Results;
use super::{program_params, shown};
use crate::data::dataset::{DATA, Dataset, SAMPLE, identity_of, option_columns};
use crate::params::{space_param, wants_only_measured};

pub(super) struct Measure;

impl Method for Measure {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let count = |min| Type::Integer { min, max: 100_000 };
        Declaration::new("measure", "Runs a program in each configuration and records what it takes.")
            .input(&const { [&SAMPLE, &DATA] })
            .output(&DATA)
            .version(2)
            .observes()
            .rehearses()
            .with_facts()
            .params(program_params("The program and its arguments; no shell reads them. `{option}` is an option's value, `{option?--flag|--no-flag}` a text for on and one for off, and `{scratch}` an empty folder."))
            .params(procedure_params())
            .params([
                Param::new("repeat", count(1), "How often each configuration is measured. Each round has a new order.").default(3),
                Param::new("warmup", count(0), "How many unrecorded runs precede a configuration's first measurement.").default(0),
                Param::new("context", Type::map(Type::list(Type::Text)), "What is varied but cannot be set, such as workloads or builds. Each configuration is measured with each value, and `{NAME}` is that value.").default(serde_json::json!({})).yielding_to_variable(),
                Param::new("target", Type::Text, "The property that later steps use: `wall_time`, `cpu_time`, `peak_memory`, `output_size` or a parsed one.").default("wall_time"),
                Param::new("average", Type::Choice(&["median", "mean", "min", "max"]), "How the repetitions become one value.").default("median"),
                Param::new("retries", count(0), "How often a run that fails is made again. Raising it retries the recorded failures.").default(0),
                Param::new("concurrent", Type::Bool, "Lets other cells run at the same time, which disturbs timings.").default(false),
                Param::new("machine", Type::Text, "What the measurements are filed under. Another name measures afresh; one without `host:` is shared by all hosts that use it.").local_default(this_host()),
                space_param(),
                Param::seed(),
            ])
            .columns(&Results::FIXED_COLUMNS)
            .more_columns("the options, and each property with its standard deviation as `NAME_sd`")
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        campaign(params, Path::new("")).map(drop)
    }

    fn check_inputs(&self, cell: &Cell, _: Arguments) -> Result<()> {
        let Some(input) = cell.nearest_result::<Dataset>()? else { return Ok(()) };
        checked(cell, input.data().space()).map(drop)
    }

    fn facts(&self, cell: &Cell, _: Arguments) -> Result<Facts> {
        let (plan, mut names) = (Plan::of(cell)?, BTreeSet::new());
        for settings in plan.settings() {
            names.extend(plan.campaign.procedure.filing(&settings).map_err(Error::msg)?.programs);
        }
        Ok(Machine::of(cell)?.facts(&names))
    }

    fn command(&self, params: &Arguments) -> Option<String> {
        shown(params)
    }

    fn runs_alone(&self, params: &Arguments) -> bool {
        !params.get::<bool>("concurrent")
    }

    fn work(&self, cell: &Cell, _: Arguments) -> Result<Work> {
        let (plan, mut records) = (Plan::of(cell)?, Records::new(cell)?);
        let settings = plan.settings();
        let mut agenda =
            Agenda::new(&plan.campaign, &settings, &mut records).map_err(Error::msg)?;
        agenda.retry_if_all_failed();
        let builds = agenda.due_builds().map(|build| identity_of(Digest::of(build))).collect();
        Ok(Work { runs: agenda.due_runs().into_iter().collect(), builds })
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let (plan, params) = (Plan::of(cell)?, cell.params);
        let (properties, settings) = (plan.campaign.procedure.properties(), plan.settings());
        // As the model has them, so that the table loads beside it.
        let mut table = option_columns(&plan.space, &Encoding::default(), &plan.rows).collect_vec();
        Results::check_names(&table, &properties)?;

        let measured = match cell.rehearsal() {
            Some(take) => super::stand_in::runs(take, &plan.campaign, settings.len()),
            None => measure_with_peers(cell, &plan.campaign, &settings)?,
        };
        let target: String = params.get("target");
        let results =
            Results { properties, measured, target: &target, average: params.get("average") };
        let notes = [results.failure_note(&settings)?, plan.unused_note()];
        table.extend(results.columns());

        let (succeeded, values) = results.target_values();
        let rows = plan.rows.take(&succeeded);
        let space = match wants_only_measured(params) {
            true => Arc::new(plan.space.with_rows(&rows)),
            false => plan.space.clone(),
        };
        let target = Target { name: target.clone(), values };
        let data = Data::measured(space, plan.input.encoding().clone(), rows, target);
        let runs = results.runs(|configuration| data.find(plan.rows.row(configuration)));
        let data = data
            .with_runs(runs)
            .with_failures(results.failures(&plan.rows))
            .with_context(plan.context());
        Ok(Output::new(Dataset::observed(data, table)).with_notes(notes.into_iter().flatten()))
    }
}

/// The cells that wait for their turn share the rounds, so that a drift of the machine does not
/// pass for a difference between cells. Each then finds its runs on record, and meets its own errors.
fn measure_with_peers(
    cell: &Cell,
    campaign: &Campaign,
    settings: &[Settings],
) -> Result<Vec<Measured>> {
    let mut records = Records::new(cell)?;
    let mut own = Agenda::new(campaign, settings, &mut records).map_err(Error::msg)?;
    own.retry_if_all_failed();
    let peers = if own.due_runs().is_empty() { Vec::new() } else { cell.waiting_peers() };
    let prepared = peers.iter().filter_map(|peer| Plan::of(peer).ok().zip(Records::new(peer).ok()));
    let (plans, mut ledgers): (Vec<_>, Vec<_>) = prepared.unzip();
    let settings = plans.iter().map(Plan::settings).collect_vec();
    let others = izip!(&plans, &settings, &mut ledgers)
        .filter_map(|(plan, settings, ledger)| Agenda::new(&plan.campaign, settings, ledger).ok());
    own.measure(others.collect(), &mut Workshop::default()).map_err(Error::msg)
}

//! `measure`: runs a program in each configuration.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Error, Result};
use itertools::Itertools;
use knobwise_data::{Data, Duplicates, Target};
use knobwise_engine::{Cell, Declaration, Facts, Output, Param, ParamError, Params, Stage, Type};
use knobwise_expr::spelling;
use knobwise_process::{Campaign, Pattern, SCRATCH, Setting, Settings};
use knobwise_space::{ConfigOption, Configurations, Encoding};

use super::ledger::Records;
use super::machine::{Machine, this_host};
use super::results::Results;
use super::{program, program_params, shown};
use crate::dataset::{DATA, Dataset, SAMPLE, option_columns};
use crate::params::{space_param, wants_only_measured};

pub(super) struct Measure;

impl Stage for Measure {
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
            .params([
                Param::new("repeat", count(1), "How often each configuration is measured. Each round has a new order.").default(3),
                Param::new("warmup", count(0), "How many unrecorded runs precede a configuration's first measurement.").default(0),
                Param::new("parse", Type::map(Type::Text), "Further properties, each a regular expression whose first group is a number in the output.").default(serde_json::json!({})),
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

    fn check(&self, params: &Params) -> Result<(), ParamError> {
        campaign(params, Path::new("")).map(drop)
    }

    fn check_inputs(&self, cell: &Cell) -> Result<()> {
        let Some(data) = cell.nearest_result::<Dataset>()? else { return Ok(()) };
        let names = data.space().given_names().chain([SCRATCH]).collect_vec();
        campaign(cell.params, cell.folder())?.program.check_names(&names).map_err(Error::msg)
    }

    fn facts(&self, cell: &Cell) -> Result<Facts> {
        let (input, program) = (cell.input::<Dataset>(0)?, program(cell.params, cell.folder())?);
        let mut names = BTreeSet::new();
        for row in input.complete_configurations()?.iter() {
            let command = program.fill_for_record(&settings(input.space().options(), row));
            names.extend(command.map_err(Error::msg)?.program_names());
        }
        Ok(Machine::of(cell)?.facts(&names))
    }

    fn command(&self, params: &Params) -> Option<String> {
        shown(params)
    }

    fn runs_alone(&self, params: &Params) -> bool {
        !params.get::<bool>("concurrent")
    }

    fn run(&self, cell: &Cell) -> Result<Output> {
        let (input, params) = (cell.input::<Dataset>(0)?, cell.params);
        let campaign = campaign(params, cell.folder())?;
        let (space, rows) = (input.data().space(), input.complete_configurations()?);
        let properties = campaign.properties();
        // As the model has them, so that the table loads beside it.
        let mut table = option_columns(space, &Encoding::default(), &rows).collect_vec();
        Results::check_names(&table, &properties)?;

        let settings = rows.iter().map(|row| settings(space.options(), row)).collect_vec();
        let measured = match cell.rehearsal() {
            Some(take) => super::stand_in::runs(take, &campaign, settings.len()),
            None => campaign.measure(&settings, &mut Records::new(cell)?).map_err(Error::msg)?,
        };
        let target: String = params.get("target");
        let name = target.clone();
        let results = Results {
            properties,
            measured,
            target: &target,
            average: params.get::<Duplicates>("average"),
        };
        let notes =
            [results.failure_note(&settings)?, unused_note(&campaign, space.options(), &rows)];
        table.extend(results.columns());

        let (succeeded, values) = results.target_values();
        let (all_rows, rows) = (&rows, rows.take(&succeeded));
        let space = if wants_only_measured(params) {
            Arc::new(space.with_rows(&rows))
        } else {
            space.clone()
        };
        let data = Data::measured(space, input.encoding().clone(), rows, Target { name, values });
        let runs = results.runs(|configuration| data.find(all_rows.row(configuration)));
        let data = data.with_runs(runs).with_failures(results.failures(all_rows));
        Ok(Output::new(Dataset::observed(data, table)).with_notes(notes.into_iter().flatten()))
    }
}

fn campaign(params: &Params, directory: &Path) -> Result<Campaign, ParamError> {
    let patterns: BTreeMap<String, String> = params.get("parse");
    let patterns = patterns.iter().map(|(name, source)| Pattern::new(name, source));
    let campaign = Campaign {
        program: program(params, directory)?,
        patterns: patterns.try_collect().map_err(|message| ParamError::new("parse", message))?,
        repeat: params.get("repeat"),
        warmup: params.get("warmup"),
        retries: params.get("retries"),
        seed: params.get("seed"),
    };
    let (target, properties) = (params.get::<String>("target"), campaign.properties());
    if !properties.contains(&target.as_str()) {
        let hint = spelling::hint(&target, &properties);
        return Err(ParamError::new(
            "target",
            format!("`{target}` is neither recorded nor under `parse`{hint}"),
        ));
    }
    Ok(campaign)
}

/// Each option by its name, and each member of a one-hot group as a switch.
fn settings<'a>(options: &'a [ConfigOption], row: &[u32]) -> Settings<'a> {
    let mut settings = Settings::new();
    for (option, &level) in options.iter().zip(row) {
        let on = if option.is_binary() { level == 1 } else { option.off != Some(level) };
        settings.insert(&option.name, Setting { text: option.text(level), on });
        for (member, name) in (0..).zip(option.one_hot.iter().flat_map(|group| &group.members)) {
            let on = member == level;
            settings.extend(
                name.as_deref().map(|name| (name, Setting { text: u8::from(on).to_string(), on })),
            );
        }
    }
    settings
}

fn unused_note(
    campaign: &Campaign,
    options: &[ConfigOption],
    rows: &Configurations,
) -> Option<String> {
    let is_unused = |(position, option): &(usize, &ConfigOption)| {
        let members = option.one_hot.iter().flat_map(|group| group.members.iter().flatten());
        !rows.column(*position).all_equal()
            && !members.chain([&option.name]).any(|name| campaign.program.uses(name))
    };
    let unused = options
        .iter()
        .enumerate()
        .filter(is_unused)
        .map(|(_, option)| format!("`{}`", option.name))
        .join(", ");
    (!unused.is_empty()).then(|| {
        format!("the command never mentions {unused}, so the program sees no change there")
    })
}

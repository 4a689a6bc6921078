//! What one cell of `measure` is to run: each configuration of its input in each context.

use std::sync::Arc;

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use knobwise_data::Data;
use knobwise_engine::{Cell, Handle};
use knobwise_process::{Campaign, Setting, Settings};
use knobwise_space::{ConfigOption, Configurations, Space};
use knobwise_wording::{Message, message};

use super::procedure::Measuring;
use crate::contexts::Contexts;
use crate::data::dataset::Dataset;

pub(super) struct Plan {
    pub input: Handle<Dataset>,
    pub campaign: Campaign,
    /// That of the input, with the step's context as further options.
    pub space: Arc<Space>,
    pub rows: Configurations,
}

impl Plan {
    pub fn of(cell: &Cell, parameters: &Measuring) -> Result<Self> {
        let input = cell.input::<Dataset>(0)?;
        let (campaign, space) = fitted_to(input.data(), cell, parameters)?;
        let rows = space.in_each_context(&*input.complete_configurations()?)?;
        Ok(Self { input, campaign, space, rows })
    }

    pub fn settings(&self) -> Vec<Settings<'_>> {
        self.rows.iter().map(|row| settings(self.space.options(), row)).collect()
    }

    /// The indexes of the options that are context, the input's own included.
    pub fn context(&self) -> Vec<u32> {
        Contexts::of_campaign(self.input.data(), &self.space).options
    }

    /// For each configuration, its rows in all contexts.
    pub fn blocks(&self) -> Vec<Vec<usize>> {
        let (mut options, context) = (self.space.all_options(), self.context());
        options.retain(|option| !context.contains(option));
        let (configurations, mut blocks) = (self.rows.project(&options), IndexMap::new());
        for (row, configuration) in configurations.iter().enumerate() {
            blocks.entry(configuration).or_insert_with(Vec::new).push(row);
        }
        blocks.into_values().collect()
    }

    pub fn unused_note(&self) -> Option<Message> {
        let is_unused = |(position, option): &(usize, &ConfigOption)| {
            let members = option.one_hot.iter().flat_map(|group| group.members.iter().flatten());
            !self.rows.column(*position).all_equal()
                && !members.chain([&option.name]).any(|name| self.campaign.procedure.uses(name))
        };
        let unused = self.space.options().iter().enumerate().filter(is_unused);
        let unused = unused.map(|(_, option)| format!("`{}`", option.name)).join(", ");
        (!unused.is_empty()).then(|| {
            message!("the command never mentions {unused}, so the program sees no change there")
        })
    }
}

/// The campaign, if it fits the options of `data`, and its space with the campaign's context.
pub(crate) fn fitted_to(
    data: &Data,
    cell: &Cell,
    parameters: &Measuring,
) -> Result<(Campaign, Arc<Space>), Message> {
    let campaign = parameters.campaign(cell.folder())?;
    let (space, mut context) = (data.space(), parameters.context.clone());
    // What comes from an earlier campaign has that one's context already.
    let texts =
        |option: &ConfigOption| (0..option.levels()).map(|level| option.text(level)).collect_vec();
    for option in data.context().iter().map(|&option| &space.options()[option as usize]) {
        context.retain(|name, values| *name != option.name || *values != texts(option));
    }
    let space = match context {
        context if context.is_empty() => space.clone(),
        context => Arc::new(
            space
                .with_context(context)
                .map_err(|error| message!("context" => "`context`: {error}"))?,
        ),
    };
    campaign.procedure.check_names(&space.given_names().collect_vec())?;
    Ok((campaign, space))
}

/// Each option by its name, and each member of a one-hot group as a switch.
pub(crate) fn settings<'a>(options: &'a [ConfigOption], row: &[u32]) -> Settings<'a> {
    let mut settings = Settings::new();
    for (option, &level) in options.iter().zip(row) {
        settings
            .insert(&option.name, Setting { text: option.text(level), on: option.is_on(level) });
        for (member, name) in (0..).zip(option.one_hot.iter().flat_map(|group| &group.members)) {
            let on = member == level;
            settings.extend(
                name.as_deref().map(|name| (name, Setting { text: u8::from(on).to_string(), on })),
            );
        }
    }
    settings
}

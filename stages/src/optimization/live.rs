//! Trying configurations by running a program.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Cell, Facts};
use knobwise_process::{Agenda, Campaign, Measured, Setting, Settings, Workshop};

use super::problem::{Configuration, Ground};
use crate::contexts::Contexts;
use crate::data::dataset::Dataset;
use crate::outside::{Machine, Measuring, Records, fitted_to, runner_for, settings};

/// No option has this name, so runs with such a setting are filed apart from all others.
const OCCASION: &str = "\0occasion";
/// How many values of one option are looked at for the name of a program.
const MOST_PROGRAMS: u32 = 256;

/// The campaign of `measuring`, and the ground that it searches.
pub(super) fn ground(
    cell: &Cell,
    input: &Dataset,
    measuring: &Measuring,
) -> Result<(Campaign, Ground)> {
    let (campaign, space) = fitted_to(input.data(), cell, measuring)?;
    let ground = Ground {
        contexts: Contexts::of_campaign(input.data(), &space),
        encoding: input.encoding().clone(),
        properties: campaign.procedure.properties().into_iter().map(Into::into).collect(),
        average: measuring.average,
        space,
    };
    Ok((campaign, ground))
}

/// The trials are not known yet, so it looks at each value of each option in turn.
pub(super) fn facts(
    cell: &Cell,
    campaign: &Campaign,
    ground: &Ground,
    machine: Option<&str>,
) -> Result<Facts> {
    let (options, mut programs) = (ground.space.options(), BTreeSet::new());
    let ends = [vec![0; options.len()], options.iter().map(|option| option.levels() - 1).collect()];
    for (index, option) in options.iter().enumerate() {
        for (end, level) in ends.iter().cartesian_product(0..option.levels().min(MOST_PROGRAMS)) {
            let mut row = end.clone();
            row[index] = level;
            programs.extend(campaign.procedure.filing(&settings(options, &row))?.programs);
        }
    }
    Ok(Machine::of(cell, machine)?.facts(&programs))
}

pub(super) struct Bench<'a> {
    pub campaign: Campaign,
    ground: &'a Ground,
    records: Records<'a>,
    workshop: Workshop,
    pub has_made_runs: bool,
    pub retries_failures: bool,
}

impl<'a> Bench<'a> {
    pub fn new(
        cell: &'a Cell<'a>,
        campaign: Campaign,
        ground: &'a Ground,
        measuring: &Measuring,
    ) -> Result<Self> {
        let (records, workshop) = (Records::new(cell, measuring)?, Workshop::new(runner_for(cell)));
        Ok(Self {
            campaign,
            ground,
            records,
            workshop,
            has_made_runs: false,
            retries_failures: false,
        })
    }

    fn settings(&self, configuration: &[u32]) -> Vec<Settings<'a>> {
        let rows = self.ground.contexts.each(configuration);
        rows.iter().map(|row| settings(self.ground.space.options(), row)).collect()
    }

    /// Its runs in each context, if they are all on record.
    pub fn recall(&mut self, configuration: &[u32]) -> Result<Option<Vec<Measured>>> {
        let settings = self.settings(configuration);
        let mut agenda = Agenda::new(&self.campaign, &settings, &mut self.records)?;
        let is_complete = agenda.due_runs().is_empty();
        Ok(is_complete.then(|| agenda.measure(Vec::new(), &mut self.workshop)).transpose()?)
    }

    /// Its runs in each context. `later` runs are expected to follow, for the progress shown.
    pub fn measure(&mut self, configuration: &[u32], later: usize) -> Result<Vec<Measured>> {
        self.records.later_runs = later;
        self.make(&self.settings(configuration))
    }

    /// `rounds` runs of each in each context, interleaved, and none of them a trial's.
    pub fn measure_afresh(
        &mut self,
        configurations: &[&Configuration],
        rounds: usize,
    ) -> Result<Vec<Vec<Measured>>> {
        let mut settings = configurations.iter().flat_map(|row| self.settings(row)).collect_vec();
        let texts = settings.iter().flat_map(|each| each.values().map(|setting| &setting.text));
        let occasion = Setting { text: format!("{:?}", texts.collect_vec()), on: true };
        settings.iter_mut().for_each(|each| drop(each.insert(OCCASION, occasion.clone())));
        (self.campaign.repeat, self.records.later_runs) = (rounds, 0);
        Ok(self.make(&settings)?.chunks(self.ground.contexts.count()).map(<[_]>::to_vec).collect())
    }

    fn make(&mut self, settings: &[Settings]) -> Result<Vec<Measured>> {
        let mut agenda = Agenda::new(&self.campaign, settings, &mut self.records)?;
        if self.retries_failures {
            agenda.retry_if_all_failed();
        }
        self.has_made_runs |= !agenda.due_runs().is_empty();
        Ok(agenda.measure(Vec::new(), &mut self.workshop)?)
    }
}

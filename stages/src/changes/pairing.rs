//! Finding each configuration in the contexts that are compared.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::{EitherOrBoth, Itertools};
use knobwise_changes::{Changes, Reading};
use knobwise_data::Data;
use knobwise_space::RowIndex;
use knobwise_wording::{Message, message, quoted, refuse};

use super::comparison::Pair;
use super::wording::settings;
use crate::data::dataset::Dataset;

/// The rows of a dataset, by their level of one context.
pub(super) struct Contexts<'a> {
    data: &'a Data,
    along: u32,
    /// For each level, a number for each configuration and its row, ascending. A level at which
    /// everything has failed has none.
    rows: BTreeMap<u32, Vec<(u32, u32)>>,
    readings: Vec<Reading<'a>>,
}

impl<'a> Contexts<'a> {
    pub fn new(dataset: &'a Dataset, along: u32) -> Result<Self> {
        let (data, own) = (dataset.data(), dataset.measured_rows()?);
        require_positive(dataset, &own)?;
        let others = data.space().all_options().into_iter().filter(|&option| option != along);
        let configurations = data.rows().project(&others.collect_vec());
        let index = RowIndex::new(&configurations);
        let failed = data.failures().iter().map(|failure| failure.configuration[along as usize]);
        let mut rows: BTreeMap<_, _> = failed.map(|level| (level, Vec::new())).collect();
        for row in own {
            let first = index.find(&configurations, configurations.row(row as usize));
            let level = data.rows().row(row as usize)[along as usize];
            rows.entry(level).or_default().push((first.unwrap_or(row), row));
        }
        rows.values_mut().for_each(|rows| rows.sort_unstable());
        Ok(Self { data, along, rows, readings: readings(data, &dataset.target()?.values) })
    }

    pub fn levels(&self) -> Vec<u32> {
        self.rows.keys().copied().collect()
    }

    pub fn pair(&self, levels: [u32; 2], threshold: Option<f64>) -> Result<Pair, Message> {
        let (mut rows, mut failing, mut absent) = (Vec::new(), Vec::new(), 0);
        let [earlier, later] = levels.map(|level| &self.rows[&level]);
        for joined in earlier.iter().merge_join_by(later, |before, after| before.0.cmp(&after.0)) {
            match joined {
                EitherOrBoth::Both(before, after) => rows.push([before.1, after.1]),
                EitherOrBoth::Left(&(_, row)) if self.fails(row, levels[1]) => failing.push(row),
                EitherOrBoth::Left(_) => absent += 1,
                EitherOrBoth::Right(_) => {}
            }
        }
        let readings = rows.iter().map(|rows| rows.map(|row| self.readings[row as usize]));
        // Only `measure` knows its runs, and makes those of one number side by side.
        let in_rounds = self.data.runs().is_some_and(|runs| !runs.identities.is_empty());
        let changes = Changes::new(&readings.collect_vec(), threshold, in_rounds).ok_or_else(|| {
            let option = &self.data.space().options()[self.along as usize];
            let [before, after] = levels.map(|level| quoted(&option.text(level)));
            message!(
                "threshold" => "nothing tells a change from noise: the measurements of {before} and {after} have neither repetitions nor deviations";
                "repeat them, or give a `threshold` in percent"
            )
        })?;
        Ok(Pair { levels, rows, failing, absent, changes })
    }

    /// Whether the configuration of `row` is known to fail at another level.
    fn fails(&self, row: u32, level: u32) -> bool {
        let mut configuration = self.data.rows().row(row as usize).to_vec();
        configuration[self.along as usize] = level;
        self.data.failure(&configuration).is_some()
    }
}

fn readings<'a>(data: &'a Data, values: &[f64]) -> Vec<Reading<'a>> {
    let deviations = data.deviations().unwrap_or_default();
    let reading = |(row, &value): (usize, &f64)| {
        let deviation = deviations.get(row).copied().filter(|deviation| !deviation.is_nan());
        Reading { value, deviation, runs: &[] }
    };
    let mut readings = values.iter().enumerate().map(reading).collect_vec();
    if let Some(runs) = data.runs() {
        let mut start = 0;
        for rows in runs.rows.chunk_by(u32::eq) {
            readings[rows[0] as usize].runs = &runs.properties[0].values[start..][..rows.len()];
            start += rows.len();
        }
    }
    readings
}

fn require_positive(dataset: &Dataset, rows: &[u32]) -> Result<()> {
    let (data, target) = (dataset.data(), dataset.target()?);
    if let Some(&row) = rows.iter().find(|&&row| target.values[row as usize] <= 0.0) {
        refuse!(
            "a change in percent needs values above zero, but {} is {} with {}",
            quoted(&target.name),
            target.values[row as usize],
            settings(data, row, &data.space().all_options());
            "choose another `target`, or leave such rows out with `where` in `load`"
        );
    }
    Ok(())
}

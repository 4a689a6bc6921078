//! The table that a step starts from: its members' results, or the single runs behind them.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Cell, Kind, Stacked, StackedRuns, Upstream};
use knobwise_frame::{Column, Frame, Stack};
use knobwise_space::{Configurations, Encoding, RowIndex};

use super::average::belongs_to;
use super::{Filter, strs};
use crate::data::dataset::{DATA, Dataset, SAMPLE, option_columns};

pub(super) struct Input {
    pub frame: Frame,
    /// The number of leading columns that are labels.
    pub label_columns: usize,
    /// For each row, the position of its cell among the members.
    pub members: Vec<usize>,
    /// For the first rows, which stored run each is.
    pub runs: Vec<Option<u128>>,
    /// The options of single runs.
    pub options: Vec<String>,
    /// The column that numbers the runs of one configuration.
    pub repetition: Option<String>,
}

impl Input {
    pub fn results(cell: &Cell) -> Result<Self> {
        Ok(Self::new(cell.gathered()?, Vec::new()))
    }

    fn new(stacked: Stacked, runs: Vec<Option<u128>>) -> Self {
        let Stacked { frame, label_columns, origins: members } = stacked;
        Self { frame, label_columns, members, runs, options: Vec::new(), repetition: None }
    }

    /// Single runs, unless there are none or they lack a column that the step names.
    pub fn runs(cell: &Cell, filter: &Filter, named: &[String]) -> Result<Option<Self>> {
        let members = cell.members();
        if !members.iter().any(is_measurement) {
            return Ok(None);
        }
        let Some(StackedRuns { stacked, identities }) = cell.gathered_runs()? else {
            return Ok(None);
        };
        let mut options = Vec::new();
        for member in members.iter().filter(|member| is_measurement(member)) {
            let dataset = member.load::<Dataset>()?;
            options.extend(option_names(&dataset, &shown_encoding(&dataset, &stacked.frame)));
        }
        let names = stacked.frame.names();
        let options = options.into_iter().unique().filter(|name| names.contains(&name.as_str()));
        let options = options.collect_vec();

        let mut wanted = (filter.r#where.iter().flat_map(|condition| condition.names()))
            .chain(named.iter().chain(filter.average.iter()).map(String::as_str));
        if !wanted.all(|name| names.iter().any(|column| belongs_to(column, name))) {
            return Ok(None);
        }
        let input = Self { options, ..Self::new(stacked, identities) };
        input.with_failures(cell, &[&DATA, &SAMPLE])?.numbered().map(Some)
    }

    /// The results, with the failures that they leave out. The table of a sample lists its own.
    pub fn results_and_failures(cell: &Cell) -> Result<Self> {
        Self::results(cell)?.with_failures(cell, &[&DATA])
    }

    /// Adds a row without values for each configuration that is known to have failed.
    fn with_failures(mut self, cell: &Cell, kinds: &[&Kind]) -> Result<Self> {
        let members = cell.members();
        let may_fail = |member: &Upstream| member.is_present() && kinds.contains(&member.kind());
        // The table of a campaign lists its failures already.
        if !members.iter().any(may_fail) || self.frame.names().contains(&"failure") {
            return Ok(self);
        }
        let labels = self.frame.select(&self.frame.names()[..self.label_columns])?;
        let firsts = (0..).zip(self.members.clone()).dedup_by(|left, right| left.1 == right.1);
        let mut failed = Vec::new();
        for (row, position) in firsts.filter(|&(_, position)| may_fail(&members[position])) {
            let dataset = members[position].load::<Dataset>()?;
            let (space, encoding) = (dataset.space(), shown_encoding(&dataset, &self.frame));
            let rows = failures(&dataset)?;
            let rows =
                encoding.showable(space, &rows).map(|shown| rows.take(&shown)).unwrap_or(rows);
            if !rows.is_empty() {
                let options = option_columns(space, &encoding, &rows).collect();
                failed.push(labels.take(&vec![row; rows.len()]).with_columns(options)?);
                self.members.extend(vec![position; rows.len()]);
            }
        }
        if !failed.is_empty() {
            let mut stack = Stack::default();
            [&self.frame].into_iter().chain(&failed).for_each(|part| stack.push(part));
            self.frame = stack.finish()?;
        }
        Ok(self)
    }

    fn numbered(self) -> Result<Self> {
        let names = self.frame.names();
        let mut numbers = vec![0_usize; self.frame.rows()];
        for rows in
            self.frame.groups(&[&names[..self.label_columns], &strs(&self.options)].concat())?
        {
            (1..).zip(rows).for_each(|(number, row)| numbers[row as usize] = number);
        }
        let mut name = "repetition".to_owned();
        while names.contains(&name.as_str()) {
            name.insert(0, '_');
        }
        let frame = self.frame.with_columns(vec![Column::new(&name, numbers)])?;
        Ok(Self { frame, repetition: Some(name), ..self })
    }
}

/// Whether its rows are measurements, as opposed to what was computed from some.
pub(super) fn is_measurement(member: &Upstream) -> bool {
    member.is_present() && [&DATA, &SAMPLE].contains(&member.kind())
}

/// Those of its data or, of a sample, those that it drew.
fn failures(dataset: &Dataset) -> Result<Configurations> {
    let mut rows = Configurations::new(dataset.space().all_options());
    dataset.data().failures().iter().for_each(|failure| rows.push(&failure.configuration));
    if dataset.is_whole() || rows.is_empty() {
        return Ok(rows);
    }
    let (index, drawn) = (RowIndex::new(&rows), dataset.configurations()?);
    Ok(rows.take(&drawn.iter().filter_map(|row| index.find(&rows, row)).collect_vec()))
}

fn option_names(dataset: &Dataset, encoding: &Encoding) -> Vec<String> {
    let columns = encoding.columns(dataset.space(), &dataset.space().all_options());
    columns.into_iter().map(|column| column.name).collect()
}

/// A campaign shows its options as the model has them, whatever its encoding.
fn shown_encoding(dataset: &Dataset, frame: &Frame) -> Encoding {
    let names: foldhash::HashSet<&str> = frame.names().into_iter().collect();
    let own = option_names(dataset, dataset.encoding());
    match own.iter().all(|name| names.contains(name.as_str())) {
        true => dataset.encoding().clone(),
        false => Encoding::default(),
    }
}

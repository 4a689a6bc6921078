//! The table that a step starts from: its members' results, or the single runs behind them.

use std::ops::Range;

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Cell, Handle, Kind, Stacked, StackedRuns, TABLE, Upstream};
use knobwise_expr::Expr;
use knobwise_frame::{Column, Frame, Scalar, Stack};
use knobwise_space::{Configurations, Encoding, RowIndex};

use super::average::belongs_to;
use super::derived::{DERIVED, Derived, Keys};
use super::spellings::{has_twins, respelled};
use super::trail::{Content, Member, Source, Trail};
use super::{STATISTICS, strs};
use crate::data::dataset::{DATA, Dataset, SAMPLE, option_columns};

/// The members of a gather that are read as one table.
pub(super) struct Part<'a> {
    cell: &'a Cell<'a>,
    positions: Range<usize>,
    pub members: Vec<Upstream<'a>>,
}

impl<'a> Part<'a> {
    pub fn new(cell: &'a Cell, positions: Range<usize>) -> Self {
        Self { cell, members: cell.members().drain(positions.clone()).collect(), positions }
    }

    pub fn whole(cell: &'a Cell) -> Self {
        let members = cell.members();
        Self { cell, positions: 0..members.len(), members }
    }
}

pub(super) struct Input {
    pub frame: Frame,
    /// The number of leading columns that are labels.
    pub label_columns: usize,
    /// For each row, the position of its cell among the members.
    pub members: Vec<usize>,
    /// For the first rows, which stored run each is.
    pub runs: Vec<Option<u128>>,
    pub keys: Keys,
    /// If some member is derived.
    pub trail: Option<Trail>,
    /// What such members have lost.
    pub facts: Vec<String>,
}

impl Input {
    pub fn results(part: &Part) -> Result<Self> {
        Self::stacked(part)?.finished(part)
    }

    fn stacked(part: &Part) -> Result<Self> {
        Ok(Self::new(part.cell.gathered_part(part.positions.clone())?, Vec::new()))
    }

    fn new(stacked: Stacked, runs: Vec<Option<u128>>) -> Self {
        let Stacked { frame, label_columns, origins: members } = stacked;
        let (keys, trail, facts) = Default::default();
        Self { frame, label_columns, members, runs, keys, trail, facts }
    }

    pub fn labels(&self) -> Vec<String> {
        self.frame.names()[..self.label_columns].iter().map(|&name| name.into()).collect()
    }

    /// Members that have one of these columns as numbers take the spelling of those with text.
    pub fn spelled_alike(mut self, part: &Part, grouping: &[String]) -> Result<Self> {
        for column in grouping.iter().filter(|_| part.members.len() > 1) {
            if !self.frame.is_text(column) || !has_twins(&self.frame, column)? {
                continue;
            }
            let have_text: Vec<bool> =
                part.members.iter().map(|it| has_text(it, column)).try_collect()?;
            let was_number = |row: usize| !have_text[self.members[row]];
            let others = (0..self.frame.rows() as u32).filter(|&row| !was_number(row as usize));
            let model = self.frame.select(&[column])?.take(&others.collect_vec());
            self.frame =
                self.frame.updated(&respelled(&self.frame, column, was_number, &model)?)?;
        }
        Ok(self)
    }

    /// Takes over what derived members know of their rows and columns.
    fn finished(mut self, part: &Part) -> Result<Self> {
        self.keys.row_key = part.members.iter().find_map(|it| it.kind().row_key).map(Into::into);
        let is_derived = |member: &Upstream| member.is_present() && *member.kind() == DERIVED;
        if !part.members.iter().any(is_derived) {
            return Ok(self);
        }
        let load =
            |member: &Upstream| is_derived(member).then(|| member.load::<Derived>()).transpose();
        let derived = part.members.iter().map(load).collect::<Result<Vec<_>>>()?;
        let (mut labels, keys) = (self.labels(), &mut self.keys);
        for Derived { past, .. } in derived.iter().flatten().map(|it| &**it) {
            labels.extend_from_slice(&past.labels);
            keys.options.extend_from_slice(&past.keys.options);
            match keys.repetition {
                None => keys.repetition.clone_from(&past.keys.repetition),
                Some(_) => keys.options.extend(past.keys.repetition.clone()),
            }
            keys.row_key = keys.row_key.take().or_else(|| past.keys.row_key.clone());
            keys.computed.extend(past.keys.computed.clone());
            self.facts.extend_from_slice(&past.facts);
        }
        let options =
            keys.options.iter().unique().filter(|it| Some(*it) != keys.repetition.as_ref());
        keys.options = options.cloned().collect();
        self.facts = self.facts.into_iter().unique().collect();
        // A column that one member computes may say which case a row of another is.
        keys.computed.retain(|name, _| !labels.contains(name));
        self.label_columns = labels.iter().unique().count();
        let names = strs(&labels).into_iter().chain(self.frame.names()).unique().collect_vec();
        self.frame = self.frame.select(&names)?;
        Ok(Self { trail: Some(self.new_trail(part, &derived)), ..self })
    }

    /// `derived` has an entry for each member, or none at all.
    pub fn new_trail(&self, part: &Part, derived: &[Option<Handle<Derived>>]) -> Trail {
        let mut runs = vec![Vec::new(); part.members.len()];
        self.members.iter().zip(&self.runs).for_each(|(&member, run)| runs[member].extend(*run));
        let member = |((position, member), runs)| match derived.get(position) {
            Some(Some::<Handle<Derived>>(derived)) => Member::Derived(&derived.past.trail),
            _ => Member::Plain(Source { path: Vec::new(), content: content(member), runs }),
        };
        Trail::stacked(
            part.members.iter().enumerate().zip(runs).map(member).collect(),
            &self.members,
        )
    }

    /// Single runs, unless there are none or they lack a column that the step names.
    pub fn runs(part: &Part, condition: Option<&Expr>, named: &[String]) -> Result<Option<Self>> {
        let members = &part.members;
        if !members.iter().any(is_measurement) {
            return Ok(None);
        }
        let Some(StackedRuns { stacked, identities }) =
            part.cell.gathered_runs(part.positions.clone())?
        else {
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

        let mut wanted = condition.into_iter().flat_map(Expr::names).chain(strs(named));
        if !wanted.all(|name| names.iter().any(|column| belongs_to(column, name))) {
            return Ok(None);
        }
        let mut input = Self::new(stacked, identities);
        input.keys.options = options;
        input.with_failures(part, &[&DATA, &SAMPLE])?.numbered()?.finished(part).map(Some)
    }

    /// The results, with the failures that they leave out. The table of a sample lists its own.
    pub fn results_and_failures(part: &Part) -> Result<Self> {
        Self::stacked(part)?.with_failures(part, &[&DATA])?.finished(part)
    }

    /// Adds a row without values for each configuration that is known to have failed.
    fn with_failures(mut self, part: &Part, kinds: &[&Kind]) -> Result<Self> {
        let members = &part.members;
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
        for rows in self
            .frame
            .groups(&[&names[..self.label_columns], &strs(&self.keys.options)].concat())?
        {
            (1..).zip(rows).for_each(|(number, row)| numbers[row as usize] = number);
        }
        let mut name = "repetition".to_owned();
        while names.contains(&name.as_str()) {
            name.insert(0, '_');
        }
        let frame = self.frame.with_columns(vec![Column::new(&name, numbers)])?;
        Ok(Self { frame, keys: Keys { repetition: Some(name), ..self.keys }, ..self })
    }
}

/// Only tables are looked into. Other results keep the spelling that they have.
fn has_text(member: &Upstream, column: &str) -> Result<bool> {
    Ok(match member.labels().into_iter().find(|label| label.0 == column) {
        Some((_, label)) => matches!(label, Scalar::Text(_)),
        None if !member.is_present() => true,
        None if *member.kind() == TABLE => member.load::<Frame>()?.is_text(column),
        None if *member.kind() == DERIVED => member.load::<Derived>()?.frame.is_text(column),
        None => true,
    })
}

pub(super) fn content(member: &Upstream) -> Content {
    match member.kind() {
        _ if !member.is_present() => Content::Absent,
        _ if is_measurement(member) => Content::Measurements,
        kind if *kind == TABLE => Content::Table,
        kind if *kind == STATISTICS => Content::Statistics,
        _ => Content::Other,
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

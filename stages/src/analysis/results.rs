//! What `rank`, `summarize`, `test` and `plot` share: reading a table of results, averaging it,
//! naming its parts for readers, and giving a table back.

mod amounts;
mod average;
mod cases;
mod comparison;
pub(super) mod derived;
mod findings;
mod independence;
mod inferred;
mod input;
mod look;
pub mod metrics;
mod names;
mod numbers;
mod origins;
mod parameters;
mod per_row;
mod roles;
mod selection;
mod spellings;
mod trail;

use itertools::Itertools;
use knobwise_engine::{Cell, Completeness, Declaration, Message};
use knobwise_frame::Frame;

use self::derived::Keys;
use self::input::{Input, Part};
use self::origins::Origins;
use crate::prediction::learn::FITTED;

pub(crate) use comparison::{Block, Compared, Comparison, Treatment};
pub use findings::{Findings, STATISTICS};
pub(crate) use independence::Independence;
pub(crate) use look::Look;
pub use names::Names;
pub(crate) use names::Naming;
pub(crate) use numbers::observed;
pub(crate) use parameters::{Both, Columns, Filter};
pub(crate) use selection::{chosen_members, label_columns};

/// The version of the methods that read results through this module.
pub(crate) const VERSION: u32 = 6;

/// The rows of a gather that a step works on.
#[derive(Clone)]
pub struct Selection {
    pub(crate) frame: Frame,
    /// The columns that say which case a row is, as opposed to what came out.
    pub(crate) keys: Vec<String>,
    known: Keys,
    /// The number of leading columns that are labels, until some are averaged away.
    label_columns: usize,
    /// Whether nothing is known of the rows but their columns.
    is_from_file: bool,
    /// The columns that tell the untraced rows of a treatment apart.
    inferred_keys: Vec<String>,
    origins: Origins,
    /// False for a row that only holds its group's place, such as that of a failed cell.
    pub(crate) is_present: Vec<bool>,
    pub(crate) completeness: Completeness,
    /// Of the cells that have a result, those whose result has no rows.
    pub(crate) empty_cells: usize,
    /// Whether some rows lost their values, since another treatment lacks their case.
    pub(crate) has_lost_cases: bool,
    pub(crate) notes: Vec<Message>,
    /// The columns that the step names, each with the parameter that does.
    named: Vec<(String, &'static str)>,
}

/// The columns that each parameter of a step names.
pub(crate) type Named<'a> = &'a [(&'static str, &'a [String])];

/// The columns that a step names, by their roles.
#[derive(Clone, Copy)]
pub(crate) struct Design<'a> {
    pub blocks: &'a [String],
    /// What is set side by side within a block.
    pub treatments: &'a [String],
    pub metrics: &'a [String],
}

impl Design<'_> {
    fn grouping(self) -> Vec<String> {
        self.blocks.iter().chain(self.treatments).unique().cloned().collect()
    }
}

/// For a method that calls [`Selection::traced`].
pub(crate) fn tracing(declaration: Declaration) -> Declaration {
    declaration.gathers(&[]).reads_descent(&FITTED)
}

/// Points an error of a library at a parameter.
fn about(parameter: &'static str, error: impl Into<anyhow::Error>) -> Message {
    let message =
        error.into().downcast().unwrap_or_else(|other| Message::new(format!("{other:#}")));
    message.about(parameter)
}

pub(crate) fn strs(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

impl Selection {
    /// All rows of a table that has no failed cells in it.
    pub fn new(frame: Frame, completeness: Completeness) -> Self {
        Self {
            is_present: vec![true; frame.rows()],
            origins: Origins::separate(frame.rows()),
            frame,
            keys: Vec::new(),
            label_columns: 0,
            known: Keys::default(),
            is_from_file: false,
            inferred_keys: Vec::new(),
            completeness,
            empty_cells: 0,
            has_lost_cases: false,
            notes: Vec::new(),
            named: Vec::new(),
        }
    }

    /// The cell's input after `where` and `average`. The step will group it by the columns
    /// `grouping`, and summarise the columns `metrics`.
    pub(crate) fn read(
        cell: &Cell,
        grouping: &[String],
        metrics: &[String],
    ) -> anyhow::Result<Self> {
        let (part, filter) = (Part::whole(cell), cell.parameters::<Filter>()?);
        let (input, design) =
            (Input::results(&part)?, Design { blocks: &[], treatments: grouping, metrics });
        let origins = Origins::separate(input.frame.rows());
        Self::select(&part, &filter, input, origins, design, &[])?.averaged(
            &filter.average,
            grouping,
            metrics,
        )
    }

    /// Like [`Self::read`], but with single runs, and ready for [`Self::independence`]. In a
    /// contest, treatments keep only the cases that all have.
    pub(crate) fn traced(
        cell: &Cell,
        filter: &Filter,
        design: Design,
        named: Named,
        is_contest: bool,
    ) -> anyhow::Result<Self> {
        let grouping = design.grouping();
        let wanted =
            grouping.iter().chain(design.metrics).chain(named.iter().flat_map(|each| each.1));
        let (part, wanted) =
            (Part::whole(cell), wanted.chain(&*filter.average).cloned().collect_vec());
        let input = match Input::runs(&part, filter.r#where.as_deref(), &wanted)? {
            Some(runs) => runs,
            None if is_contest => Input::results_and_failures(&part)?,
            None => Input::results(&part)?,
        };
        let origins = Origins::trace(&input, &part.members, &cell.descent(), design.metrics);
        let mut results = Self::select(&part, filter, input, origins, design, named)?;
        if is_contest {
            results = results.on_common_cases(design)?;
        }
        results.with_inferred_origins(design, is_contest)?.averaged(
            &filter.average,
            &grouping,
            design.metrics,
        )
    }

    /// For a figure: a row for each observation, or else for each result that is no copy.
    pub(crate) fn drawn(mut self, design: Design, has_intervals: bool) -> anyhow::Result<Self> {
        let independence = self.independence(design)?;
        let firsts = if has_intervals { &independence.firsts } else { &independence.originals };
        let Some(note) = self.note_on_joined(firsts, "count once")? else { return Ok(self) };
        self.notes.push(note);
        if has_intervals {
            self.keys = self.keys.into_iter().chain(design.grouping()).unique().collect();
            return self.merged(&independence.groups(), design.metrics);
        }
        let rows = (0..firsts.len() as u32).filter(|&row| independence.is_original(row));
        Ok(self.take(&rows.collect_vec()))
    }

    /// The first row of each observation.
    pub(crate) fn firsts(&self, independence: &Independence) -> Self {
        let is_first = |&row: &u32| self.is_present[row as usize] && independence.is_first(row);
        self.take(&(0..self.frame.rows() as u32).filter(is_first).collect_vec())
    }

    fn take(&self, rows: &[u32]) -> Self {
        Self {
            frame: self.frame.take(rows),
            keys: self.keys.clone(),
            inferred_keys: self.inferred_keys.clone(),
            known: self.known.clone(),
            origins: self.origins.take(rows),
            is_present: rows.iter().map(|&row| self.is_present[row as usize]).collect(),
            notes: self.notes.clone(),
            named: self.named.clone(),
            ..*self
        }
    }

    /// The same rows with the origins of one metric alone, if those differ from all metrics'.
    pub(crate) fn of_metric(&self, metric: &str) -> Option<Self> {
        Some(Self { origins: self.origins.of_metric(metric)?.clone(), ..self.clone() })
    }

    pub(crate) fn has_runs(&self) -> bool {
        self.known.repetition.is_some()
    }

    /// Of each result among `rows`, the first row.
    pub(crate) fn without_copies(&self, rows: &[u32]) -> Vec<u32> {
        self.origins.without_copies(rows)
    }

    /// Those of `rows` that a summary describes: each has a result, and is no copy.
    pub(crate) fn described(
        &self,
        independence: &Independence,
        rows: impl Iterator<Item = u32>,
    ) -> Vec<u32> {
        let counts = |&row: &u32| self.is_present[row as usize] && independence.is_original(row);
        self.without_copies(&rows.filter(counts).collect_vec())
    }

    /// For each row the number of its combination of `columns`, and how many there are.
    pub(crate) fn codes(&self, columns: &[String]) -> anyhow::Result<(Vec<usize>, usize)> {
        let (codes, count) = self.frame.codes(&strs(columns))?;
        Ok((codes.into_iter().map(|code| code as usize).collect(), count))
    }
}

/// Such as `Rests on 29/30 cells.`
pub fn rests_on(Completeness { present, expected }: Completeness) -> String {
    format!("Rests on {present}/{expected} cells.")
}

/// A level of confidence or significance for a caption, spelled as in the list of parameters.
pub(crate) fn level(share: f64) -> String {
    serde_json::Value::from(share).to_string()
}

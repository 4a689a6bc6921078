//! A sheet on its way to becoming data, and the rows that fail on the way.

use std::collections::BTreeSet;

use itertools::Itertools;
use knobwise_space::Configurations;
use knobwise_wording::{Message, message, refuse};

use super::{Load, share_of_rows};
use crate::sheet::Role;
use crate::{Result, Sheet};

pub(super) struct Table<'a> {
    pub load: &'a Load,
    pub sheet: Sheet,
    /// The configuration of each row of the sheet, once the options are read.
    pub rows: Option<Configurations>,
    /// The columns that say what the configuration is: those of options, and a join's key.
    pub identifying: BTreeSet<usize>,
    /// The columns that `ignore` names, and those of further properties and of the context.
    pub set_aside: BTreeSet<usize>,
    /// The column and the name of each property besides the target.
    pub properties: Vec<(usize, String)>,
    /// The same for the context.
    pub context: Vec<(usize, String)>,
    pub notes: Vec<Message>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    /// The row names a key that the other file lacks.
    Unmatched,
    /// A field holds no value of its option.
    Unreadable,
    /// An option has no value, and no other makes it inactive.
    Empty,
    /// A column of the context has no value.
    NoContext,
    BreaksModel,
    /// The target is no finite number.
    Missing,
}

/// The rows that have one kind of fault, and what is wrong with the first.
pub(super) struct Faults {
    kind: Fault,
    faulty: Vec<bool>,
    first: Option<(usize, String)>,
}

impl Faults {
    pub fn new(kind: Fault, rows: usize) -> Self {
        Self { kind, faulty: vec![false; rows], first: None }
    }

    pub fn add(&mut self, row: usize, describe: impl FnOnce() -> String) {
        self.faulty[row] = true;
        if self.first.as_ref().is_none_or(|(first, _)| row < *first) {
            self.first = Some((row, describe()));
        }
    }
}

impl<'a> Table<'a> {
    pub fn new(load: &'a Load, sheet: Sheet) -> Self {
        let (rows, identifying, set_aside, properties, context, notes) = Default::default();
        Self { load, sheet, rows, identifying, set_aside, properties, context, notes }
    }

    /// # Panics
    /// Before the options are read.
    pub fn configurations(&self) -> &Configurations {
        self.rows.as_ref().expect("the options are read")
    }

    /// The columns that have no part yet. SPL Conqueror's `root`, which is always on, never gets one.
    pub fn free_columns(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        (0..self.sheet.columns.len()).filter(|at| {
            let column = &self.sheet.columns[*at];
            let is_root = column.name.eq_ignore_ascii_case("root")
                && column
                    .fields
                    .iter()
                    .all(|field| field.number() == Some(1.0) || column.role == Role::Option);
            !is_root && !self.identifying.contains(at) && !self.set_aside.contains(at)
        })
    }

    pub fn is_further_property(&self, column: usize) -> bool {
        self.properties.iter().any(|(at, _)| *at == column)
    }

    pub fn is_context(&self, column: usize) -> bool {
        self.context.iter().any(|(at, _)| *at == column)
    }

    /// `columns`, and then those of the context.
    pub fn with_context(&self, columns: &[usize]) -> Vec<usize> {
        columns.iter().chain(self.context.iter().map(|(at, _)| at)).copied().collect()
    }

    /// The configurations of some rows, and the notes.
    pub fn finish(mut self, rows: &[u32]) -> (Configurations, Vec<Message>) {
        // Freed first, so that the copy takes their place in memory.
        self.sheet.columns.clear();
        (self.configurations().take(rows), self.notes)
    }

    pub fn keep(&mut self, kept: &[u32]) {
        if kept.len() < self.sheet.rows() {
            self.sheet.take(kept);
            self.rows = self.rows.as_ref().map(|rows| rows.take(kept));
        }
    }

    /// Drops the faulty rows if the study says so. Otherwise the first is an error.
    pub fn settle(&mut self, faults: Faults) -> Result<()> {
        let Some((_, first)) = faults.first else { return Ok(()) };
        let kept =
            faults.faulty.iter().positions(|faulty| !faulty).map(|row| row as u32).collect_vec();
        let share = share_of_rows(faults.faulty.len() - kept.len(), faults.faulty.len());
        let (what, cure) = match faults.kind {
            Fault::Unmatched => ("with a key that has no configuration", "correct the keys"),
            Fault::Unreadable => {
                ("with a field that is no value of its option", "correct the fields")
            }
            Fault::Empty => (
                "with an empty option that no other explains",
                "fill in the fields, write a `model` in which the option can be off",
            ),
            Fault::NoContext => ("without a context", "fill in the fields"),
            Fault::BreaksModel => ("in conflict with the model", "correct the model or the rows"),
            Fault::Missing => {
                ("without a finite target", "make each a plain number, or name its unit in `units`")
            }
        };
        let (allowed, setting) = match faults.kind {
            Fault::Missing => (self.load.drop_missing, "missing"),
            _ => (self.load.drop_invalid, "invalid"),
        };
        if kept.is_empty() {
            refuse!("{first}"; "found {share} {what}, so {cure}");
        } else if !allowed {
            refuse!(
                "{first}";
                "found {share} {what}, so {cure}, or leave them out with `drop: {setting}`"
            );
        }
        self.notes.push(message!("dropped {share} {what}"));
        self.keep(&kept);
        Ok(())
    }
}

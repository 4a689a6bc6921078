//! The result of `derive` and `join`: a table that knows where its rows came from.

mod derive;
mod join;
mod stored;

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Cell, Completeness, Declaration, Kind, Message, Registry};
use knobwise_expr::Expr;
use knobwise_frame::Frame;
use knobwise_wording::require;
use serde::{Deserialize, Serialize};

use self::stored::Loan;
use super::input::{Input, Part};
use super::per_row::PerRow;
use super::selection::Kept;
use super::trail::Trail;

pub static DERIVED: Kind = Kind::of::<Derived>("derived table").previewing(60);

pub struct Derived {
    pub(super) frame: Frame,
    pub(super) past: Past,
    /// Known to the step that makes it, which must keep them true.
    loans: Vec<Loan>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Past {
    #[serde(skip)]
    pub trail: Trail,
    /// The sweep columns of the steps behind it.
    pub labels: Vec<String>,
    pub keys: Keys,
    /// How many of the cells behind it have a result, and how many there are.
    pub cells: (usize, usize),
    pub empty_cells: usize,
    /// What was lost on the way, which each reader must say too.
    pub facts: Vec<String>,
}

/// What is known, beyond the sweep, of the columns that say which case a row is.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Keys {
    /// The options of single runs.
    pub options: Vec<String>,
    /// The column that numbers the runs of one configuration.
    pub repetition: Option<String>,
    /// The column that is known to tell the rows of one cell apart.
    pub row_key: Option<String>,
    /// The columns that follow from others, with those. They never tell cases apart.
    pub computed: BTreeMap<String, Vec<String>>,
}

impl Keys {
    /// `names`, with each computed column replaced by those that it follows from.
    pub fn resolved<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let own =
            |name: &str| self.computed.get(name).cloned().unwrap_or_else(|| vec![name.into()]);
        names.into_iter().flat_map(own).unique().collect()
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add(derive::Derive).add(join::Join);
}

fn declare(stage: &'static str, about: &'static str) -> Declaration {
    Declaration::new(stage, about).version(3).gathers(&[]).passes_rows().quick().output(&DERIVED)
}

impl Derived {
    /// The rows of some members that satisfy `condition`, and notes. They are single runs, if there
    /// are any and they have the columns `wanted`.
    fn read(
        cell: &Cell,
        members: Range<usize>,
        condition: Option<&Expr>,
        grouping: &[String],
        wanted: &[String],
    ) -> Result<(Self, Vec<Message>)> {
        let part = Part::new(cell, members);
        require!(part.members.iter().any(|member| member.is_present()), "the input has no rows");
        let input = match Input::runs(&part, condition, wanted)? {
            Some(runs) => runs,
            None => Input::results_and_failures(&part)?,
        };
        let input = input.spelled_alike(&part, grouping)?;
        let Kept { rows, notes, completeness, empty_cells } = Kept::of(&input, &part, condition)?;
        let labels = input.labels();
        let loan = match &part.members[..] {
            [member] => Loan::of(&input.frame, member)?,
            _ => None,
        };
        let trail = match input.trail {
            Some(trail) => trail,
            None => input.new_trail(&part, &[]),
        };
        let cells = (completeness.present, completeness.expected);
        let past = Past { trail, labels, keys: input.keys, cells, empty_cells, facts: input.facts };
        let mut table = Self { frame: input.frame, past, loans: Vec::from_iter(loan) };
        table.take(&rows.into());
        Ok((table, notes))
    }

    fn take(&mut self, rows: &PerRow) {
        self.frame = rows.rows_of(&self.frame);
        self.past.trail.take(rows);
        self.loans.iter_mut().for_each(|loan| loan.rows = loan.rows.take(rows));
    }

    /// The columns of `new` take the place of those with their names, or else follow.
    fn update(&mut self, new: &Frame) -> Result<()> {
        self.frame = self.frame.updated(new)?;
        self.end_loans(|name| new.has(name));
        Ok(())
    }

    fn end_loans(&mut self, is_ended: impl Fn(&str) -> bool) {
        self.loans.iter_mut().for_each(|loan| loan.columns.retain(|it| !is_ended(&it.0)));
        self.loans.retain(|loan| !loan.columns.is_empty());
    }

    pub fn completeness(&self) -> Completeness {
        Completeness { present: self.past.cells.0, expected: self.past.cells.1 }
    }
}

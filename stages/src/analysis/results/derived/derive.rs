//! `derive`: new columns from formulas.

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use knobwise_engine::{Cell, Condition, Declaration, Message, Method, Output, Type, parameters};
use knobwise_expr::{Expr, Function, Tabular};
use knobwise_frame::{Frame, Groups, NO_ROW};
use knobwise_wording::{message, require};

use super::Derived;
use crate::analysis::results::amounts::places;
use crate::analysis::results::trail::Content;
use crate::analysis::results::{Columns, about, strs};

pub(super) struct Derive;

parameters! {
    pub(super) struct Derivation {
        columns: Option<IndexMap<String, String>> = Type::Formulas
            .about("Such as `{z: (mape - mean(mape)) / sd(mape)}`. A formula can use the columns before it."),
        within: Columns = Columns::accepted()
            .about("Statistics, ranks and `previous` see the rows that agree in these columns. By default, all."),
        along: Columns = Columns::accepted()
            .about("Orders each group for `previous`, `first` and `last`. By default, rows are as in the table."),
        r#where: Option<Condition> = Type::Expression
            .about("Keeps only the rows that satisfy it, before anything is computed.")
            .filtering_rows(),
    }
}

impl Method for Derive {
    type Parameters = Derivation;

    fn declaration(&self) -> Declaration {
        super::declare("derive", "Adds columns that are computed from a row and its group.")
            .more_columns("those of the input, then the new ones")
    }

    fn check(&self, derivation: &Derivation) -> Result<(), Message> {
        let mut names = derivation.columns.iter().flat_map(IndexMap::keys).peekable();
        require!(
            names.peek().is_some() || derivation.r#where.is_some(),
            "columns" => "the step would change nothing";
            "give `columns`, such as `{{ratio: size / time}}`, or `where`"
        );
        require!(names.all(|name| !name.trim().is_empty()), "columns" => "a new column has no name");
        Ok(())
    }

    fn run(&self, cell: &Cell, derivation: Derivation) -> Result<Output> {
        let Derivation { columns, within, along, r#where } = derivation;
        let (mut formulas, mut wanted) = (IndexMap::new(), [&within[..], &along].concat());
        for (name, text) in columns.unwrap_or_default() {
            let formula = Expr::parse_formula(&text)?;
            let read = formula.names().into_iter().filter(|name| !formulas.contains_key(*name));
            wanted.extend(read.map(String::from));
            formulas.insert(name, formula);
        }
        let (mut table, mut notes) =
            Derived::read(cell, 0..cell.members().len(), r#where.as_deref(), &within, &wanted)?;
        // A result without rows may have no columns either.
        if table.frame.rows() == 0 && !wanted.iter().all(|name| table.frame.has(name)) {
            return Ok(Output::new(table).with_notes(notes));
        }
        let mut ordered = table.frame.clone();
        for column in along.iter() {
            if let Some(places) = places(&ordered, column).map_err(|error| about("along", error))? {
                ordered = ordered.updated(&places)?;
            }
        }
        let groups = ordered.grouped(&strs(&within), &strs(&along));
        let groups = groups.map_err(|error| about("within", error))?;
        for (name, formula) in &formulas {
            let column = table.frame.calculate(name, formula, &groups);
            let column =
                column.map_err(|error| about("columns", error.at(format_args!("`{name}`"))))?;
            notes.extend(note_on_empty(&column, name)?);
            table.add(column, formula, &groups, &within)?;
        }
        Ok(Output::new(table).with_notes(notes))
    }
}

fn note_on_empty(column: &Frame, name: &str) -> Result<Option<Message>> {
    let is_empty = column.rows() > 0 && column.filled(name)? == 0;
    Ok(is_empty.then(|| message!("columns" => "the new column `{name}` is empty in every row")))
}

impl Derived {
    /// Adds the one column of `new`, and records what it rests on.
    fn add(
        &mut self,
        mut new: Frame,
        formula: &Expr,
        groups: &Groups,
        within: &[String],
    ) -> Result<()> {
        let (past, name) = (&mut self.past, new.names()[0].to_owned());
        let trail = &mut past.trail;
        let mut sources = past.keys.resolved(formula.names());
        let is_label = |name: &str| {
            past.keys.resolved([name]).iter().all(|source| past.labels.contains(source))
        };
        let outcomes = formula.names().into_iter().filter(|name| !is_label(name)).collect_vec();
        let mut basis = match outcomes.is_empty() {
            true => trail.of_columns(formula.names()),
            false => trail.of_columns(outcomes.iter().copied()),
        };

        let [mut own, summarised] = names_by_use(formula);
        own.retain(|name| !is_label(name));
        let is_of_group = formula.calls(Tabular::is_statistic)
            && (own.is_empty()
                || new.is_constant_in(&name, groups)?
                || (!own.iter().any(|name| summarised.contains(name))
                    && are_planned(&self.frame, &own, within)?));
        if is_of_group {
            let first = |rows: &[u32]| {
                let mut present =
                    rows.iter().filter(|&&row| !trail.is_absent(&basis, row as usize));
                *present.next().unwrap_or(&rows[0])
            };
            let firsts = groups.spread(&groups.iter().map(first).collect_vec());
            basis = trail.coarsened(&basis, &firsts.into());
        } else if !outcomes.is_empty() && trail.has_failures() {
            // A test of the empty entries of a failed cell would give false.
            let has_failed = |row| trail.contents(&basis, row).contains(&Content::Absent);
            let rows = (0..new.rows()).map(|row| if has_failed(row) { NO_ROW } else { row as u32 });
            new = new.take(&rows.collect_vec());
        }
        trail.bases.insert(name.clone(), basis);

        if formula.calls(Tabular::reads_group) {
            sources.extend(past.keys.resolved(strs(within)));
        }
        // One that takes the place of a column keeps its role.
        if !self.frame.has(&name) || past.keys.computed.contains_key(&name) {
            past.keys.computed.insert(name, sources);
        }
        self.update(&new)
    }
}

/// The columns that a formula reads from the row itself, and those that it takes statistics of.
fn names_by_use(formula: &Expr) -> [Vec<&str>; 2] {
    match formula {
        Expr::Name(name) => [vec![name], Vec::new()],
        Expr::Call(Function::Tabular(function), _) if function.is_statistic() => {
            [Vec::new(), formula.names().into_iter().collect()]
        }
        _ => {
            let parts = formula.operands().into_iter().map(names_by_use).collect_vec();
            [0, 1].map(|side| parts.iter().flat_map(|part| &part[side]).copied().collect())
        }
    }
}

/// Whether some columns are settings, such as the size in `mean(time) / size`, and no outcomes.
/// Only a plan repeats each of their values equally often.
fn are_planned(frame: &Frame, columns: &[&str], within: &[String]) -> Result<bool> {
    let columns = strs(within).into_iter().chain(columns.iter().copied()).unique().collect_vec();
    let cases = frame.grouped(&columns, &[])?;
    Ok(cases.iter().map(<[u32]>::len).all_equal_value().is_ok_and(|rows| rows > 1))
}

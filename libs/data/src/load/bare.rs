//! The options of a table that has no model.

use foldhash::HashSet;
use itertools::Itertools;
use knobwise_space::{ConfigOption, Configurations, Space, fold_one_hot};
use knobwise_wording::{listed, message, quoted, refuse};

use super::inactive::Inactive;
use super::table::{Fault, Faults, Table};
use super::{Load, deviations, suspects, values};
use crate::Result;
use crate::names::{cannot_tell_configurations_apart, is_label};
use crate::sheet::{Field, Role, tidy};

/// Sets the table's configurations, and returns a space that has their options and no rows yet.
pub(super) fn read_options(load: &Load, target: usize, table: &mut Table) -> Result<Space> {
    let chosen: Vec<(usize, String)> = match &load.options {
        Some(names) => {
            let found = table.sheet.require_all(names, "options")?;
            found.into_iter().zip(names).map(|(at, name)| (at, tidy(name).into())).collect()
        }
        None => infer(target, table)?
            .into_iter()
            .map(|at| (at, table.sheet.columns[at].name.clone()))
            .collect(),
    };
    let mut chosen = chosen.into_iter().unique_by(|(at, _)| *at).collect_vec();
    if let Some((_, name)) =
        chosen.iter().find(|(at, _)| *at == target || table.set_aside.contains(at))
    {
        refuse!(
            "options" => "`options` names {}, but so does `target` or `ignore`", quoted(name);
            "keep one"
        );
    }
    let mut empty = Vec::new();
    for (at, name) in std::mem::take(&mut chosen) {
        let column = &table.sheet.columns[at];
        table.sheet.refuse_unreadable(column)?;
        // `where` may have kept only rows in which a listed option is inactive.
        let may_be_empty =
            load.options.is_none() || column.fields.iter().any(|field| *field != Field::Missing);
        if may_be_empty && column.occurring().all(|value| value.field == Field::Missing) {
            empty.push(name);
        } else {
            chosen.push((at, name));
        }
    }
    if !empty.is_empty() {
        table.notes.push(message!("left out the empty columns {}", listed(empty)));
    }
    // Contexts can be compared without any option.
    if chosen.is_empty() && table.context.is_empty() {
        refuse!(
            "options" => "{}: no column is left to be an option", table.sheet.name();
            "name some with `options`"
        );
    }

    let columns = chosen.iter().map(|(at, _)| *at).collect_vec();
    for kind in [Fault::Unreadable, Fault::Empty] {
        table.settle(find_faults(kind, table, &columns))?;
    }
    let (mut options, mut codes, mut levels) = (Vec::new(), Vec::new(), Vec::new());
    for (at, name) in chosen {
        let column = &table.sheet.columns[at];
        let (option, of_codes) =
            values::option_and_levels(name, &table.sheet, column, &mut table.notes)?;
        options.push(option);
        codes.push(table.sheet.columns[at].codes());
        levels.push(of_codes);
        table.identifying.insert(at);
    }
    let mut rows = Configurations::from_columns(table.sheet.rows(), &codes);
    rows.recode(&levels);
    let is_numbered =
        |option: &ConfigOption| option.name.contains(|char: char| char.is_ascii_digit());
    let (options, rows) = if options.iter().any(is_numbered) || !load.keep_binary.is_empty() {
        fold_one_hot(options, &rows, &load.keep_binary)?
    } else {
        (options, rows)
    };
    let space = Space::from_rows(options, &Configurations::new(rows.options().to_vec()));
    table.rows = Some(rows);
    Ok(space)
}

/// Every column that has no other part, unless one of them may not be an option.
fn infer(target: usize, table: &Table) -> Result<Vec<usize>> {
    let sheet = &table.sheet;
    let is_measured = |at: &usize| *at == target || table.set_aside.contains(at);
    let stated = deviations::columns(sheet).into_iter().filter(|(at, _)| is_measured(at));
    let stated: HashSet<usize> = stated.map(|(_, own)| own).collect();
    let is_candidate = |&at: &usize| {
        let column = &sheet.columns[at];
        let is_one_label = || {
            column.role != Role::Parameter
                && is_label(&column.name)
                && column.occurring().nth(1).is_none()
        };
        at != target
            && !stated.contains(&at)
            && column.role != Role::Property
            && !is_one_label()
            && !cannot_tell_configurations_apart(&column.name)
    };
    let candidates = table.free_columns().filter(is_candidate).collect_vec();
    let is_filled =
        |&at: &usize| sheet.columns[at].occurring().any(|value| value.field != Field::Missing);
    suspects::refuse_among(&candidates.iter().copied().filter(is_filled).collect_vec(), table)?;
    Ok(candidates)
}

/// The stray words among numbers, or else the empty fields that are no inactive option.
fn find_faults(kind: Fault, table: &Table, options: &[usize]) -> Faults {
    // A context explains empty fields too, as a release may lack an option.
    let (sheet, parents) = (&table.sheet, table.with_context(options));
    let (mut faults, mut inactive) =
        (Faults::new(kind, sheet.rows()), Inactive::new(sheet, &parents));
    for (position, column) in options.iter().map(|&at| &sheet.columns[at]).enumerate() {
        let is_textual = values::is_textual(column);
        let is_faulty = |text: &str, field| match kind {
            Fault::Empty => values::is_empty(text, field, is_textual),
            _ => !is_textual && values::is_stray(text, field),
        };
        if column.role == Role::Parameter
            || !column.occurring().any(|value| is_faulty(value.text, value.field))
        {
            continue;
        }
        let faulty = column.map(is_faulty);
        let rows = match kind {
            Fault::Empty => inactive.unexplained(position, &faulty),
            _ => faulty.iter().positions(|&faulty| faulty).collect(),
        };
        for row in rows {
            faults.add(row, || match column.text(row) {
                "" => format!("{}: the option has no value", sheet.place(row, column)),
                text => format!(
                    "{}: found {} where the other rows have numbers",
                    sheet.place(row, column),
                    quoted(text)
                ),
            });
        }
    }
    faults
}

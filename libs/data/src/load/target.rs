//! The measured column.

use foldhash::HashSet;
use itertools::Itertools;
use knobwise_space::{Configurations, RowIndex};
use knobwise_wording::{Message, counted, listed, message, quoted, require};

use super::table::{Fault, Faults, Table};
use super::{deviations, share_of_rows};
use crate::names::is_label;
use crate::sheet::{Column, FAILURE, Field, Role, TIME};
use crate::{Data, Failure, Result};

/// The column that `target` names, or else the only one that can be meant.
pub(super) fn find(table: &Table, has_model: bool) -> Result<usize> {
    let sheet = &table.sheet;
    if let Some(name) = table.load.target_name() {
        return sheet.require(name, "target");
    }
    if sheet.holds_results() {
        return sheet.require(TIME, "target");
    }
    let listed_options = table.load.options.as_deref().unwrap_or_default();
    let listed_options = HashSet::from_iter(sheet.require_all(listed_options, "options")?);
    let stated: HashSet<usize> = deviations::columns(sheet).into_values().collect();
    let candidates = table.free_columns().filter(|at| {
        let column = &sheet.columns[*at];
        let is_property =
            has_model || table.load.options.is_some() || column.role == Role::Property;
        is_property
            && !listed_options.contains(at)
            && !stated.contains(at)
            && !is_label(&column.name)
            && column.fields.iter().any(|field| matches!(field, Field::Number(_)))
    });
    candidates.exactly_one().map_err(|candidates| {
        let mut shown = candidates.collect_vec();
        if shown.is_empty() {
            shown = table.free_columns().rev().collect();
        }
        match listed(shown.iter().map(|&at| &sheet.columns[at].name)) {
            names if names.is_empty() => message!(
                "measurements" => "{}: every column is an option", sheet.name();
                "add the measured values, or load the model alone"
            ),
            names => message!(
                "target" => "{}: say with `target` which column was measured, such as one of {names}",
                sheet.name()
            ),
        }
    })
}

/// The target's finite values, once the rows without one are dropped, and the configurations of those.
pub(super) fn read(target: usize, table: &mut Table) -> Result<(Vec<f64>, Configurations)> {
    let mut failed = drop_reported_failures(table)?;
    let (sheet, column) = (&table.sheet, &table.sheet.columns[target]);
    sheet.refuse_unreadable(column)?;
    let mut faults = Faults::new(Fault::Missing, sheet.rows());
    for row in finite_numbers(column).positions(|number| number.is_none()) {
        failed.push(table.configurations().row(row));
        faults.add(row, || match column.text(row) {
            "" => format!("{}: the target is empty", sheet.place(row, column)),
            text => format!(
                "{}: the target is {}, which is no finite number",
                sheet.place(row, column),
                quoted(text)
            ),
        });
    }
    table.settle(faults)?;
    Ok((finite_numbers(&table.sheet.columns[target]).flatten().collect(), failed))
}

/// The configurations of which a benchmarking tool says that a run failed. As in `measure`, their
/// other runs do not count.
fn drop_reported_failures(table: &mut Table) -> Result<Configurations> {
    let (sheet, rows) = (&table.sheet, table.configurations());
    let reasons = sheet.columns.iter().find(|it| sheet.holds_results() && it.name == FAILURE);
    let has_failed = |&row: &u32| reasons.is_some_and(|it| !it.text(row as usize).is_empty());
    let reported = (0..sheet.rows() as u32).filter(has_failed).collect_vec();
    let failed = rows.take(&reported);
    let (Some(reasons), Some(&first)) = (reasons, reported.first()) else { return Ok(failed) };
    let (index, reason) = (RowIndex::new(&failed), quoted(reasons.text(first as usize)));
    let works = |&row: &u32| index.find(&failed, rows.row(row as usize)).is_none();
    let kept = (0..sheet.rows() as u32).filter(works).collect_vec();
    require!(
        !kept.is_empty(),
        "{}: the benchmark failed with {reason}, and no other is without a failure",
        sheet.sources[0].place(first as usize);
        "measure again; a command must end with status 0 to count"
    );
    let count = counted(failed.iter().unique().count(), "configuration");
    table.notes.push(message!("{count} failed, the first with {reason}"));
    table.keep(&kept);
    Ok(failed)
}

/// A few values such as -1 among positive ones would spoil every relative error.
pub(super) fn note_on_markers(target: &str, values: &[f64]) -> Option<Message> {
    let others = values.iter().filter(|&&value| value <= 0.0).collect_vec();
    (!others.is_empty() && others.iter().all_equal() && 10 * others.len() <= values.len()).then(
        || {
            message!(
                "the target is {} in {}, and else positive",
                others[0], share_of_rows(others.len(), values.len());
                "if that marks a failed run, keep only `{} > 0` with `where`",
                knobwise_expr::quote_name(target)
            )
        },
    )
}

fn finite_numbers(column: &Column) -> impl Iterator<Item = Option<f64>> {
    (0..column.rows()).map(|row| column.field(row).number().filter(|number| number.is_finite()))
}

/// The distinct ones of `failed` that no other row of `data` measures.
pub(super) fn failures(failed: &Configurations, data: &Data) -> Vec<Failure> {
    let unmeasured = failed.iter().unique().filter(|row| data.find(row).is_none());
    unmeasured.map(|row| Failure { configuration: row.to_vec(), at_least: None }).collect()
}

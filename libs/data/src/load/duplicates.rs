//! Rows that hold the same configuration become one, so that it is never both trained and tested on.

use itertools::Itertools;
use knobwise_expr::spelling::{counted, listed, quoted};
use knobwise_space::ConfigOption;
use serde::Deserialize;

use super::table::Table;
use super::{share_of_rows, suspects};
use crate::order::Order;
use crate::sheet::{Cell, Column};
use crate::{Error, Result};

/// How several values for one configuration become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Duplicates {
    Mean,
    Median,
    Min,
    Max,
    First,
    Last,
}

impl Duplicates {
    pub const NAMES: [&str; 6] = ["mean", "median", "min", "max", "first", "last"];

    /// `values` are in the order of the file, and there is at least one.
    pub fn of(self, values: &[f64]) -> f64 {
        let sorted = || values.iter().copied().sorted_by(f64::total_cmp).collect_vec();
        let count = values.len();
        match self {
            Self::First => values[0],
            Self::Last => values[count - 1],
            _ if values.iter().all_equal() => values[0],
            // Summed in sorted order, so that the order of the rows changes no bit.
            Self::Mean => Some(sorted().iter().sum::<f64>() / count as f64)
                .filter(|mean| mean.is_finite())
                .unwrap_or_else(|| sorted().iter().map(|value| value / count as f64).sum()),
            Self::Median => sorted()[(count - 1) / 2].midpoint(sorted()[count / 2]),
            Self::Min => sorted()[0],
            Self::Max => sorted()[count - 1],
        }
    }

    fn name(self) -> &'static str {
        ["mean", "median", "least", "greatest", "first", "last"][self as usize]
    }
}

/// A row of each distinct configuration, in their ascending order, and a value for each.
pub(super) fn combine(
    choice: Option<Duplicates>,
    options: &[ConfigOption],
    target: usize,
    values: &[f64],
    table: &mut Table,
) -> Result<(Vec<u32>, Vec<f64>)> {
    let order = Order::new(options, table.configurations());
    let repeated = order.groups().filter(|group| group.len() > 1).collect_vec();
    let telling = telling_columns(&repeated, target, table);
    if choice.is_none()
        && let Some(&(column, pair)) = telling.first()
    {
        return Err(told_apart(column, pair, table));
    }
    let over = match listed(telling.iter().map(|(column, _)| &column.name)) {
        names if names.is_empty() => names,
        names => format!(", although they differ in {names}"),
    };
    let choice = choice.unwrap_or(Duplicates::Mean);
    let value = |group: &[u32]| match group {
        [only] => values[*only as usize],
        _ => choice.of(&group.iter().map(|&row| values[row as usize]).collect_vec()),
    };
    let distinct = order.groups().map(|group| group[0]).collect();
    if !repeated.is_empty() {
        table.notes.push(format!(
            "{} repeat {}; took the {} of each one's values{over}",
            share_of_rows(repeated.iter().map(|group| group.len()).sum(), values.len()),
            counted(repeated.len(), "configuration"),
            choice.name()
        ));
    }
    Ok((distinct, order.groups().map(value).collect()))
}

/// Rows that differ only in what was measured, or in their number, are repetitions. Any other
/// column that differs may be a release, a workload, or an option that the study lacks. Each
/// comes with two such rows, the likeliest first.
fn telling_columns<'a>(
    repeated: &[&[u32]],
    target: usize,
    table: &'a Table,
) -> Vec<(&'a Column, (usize, usize))> {
    let sheet = &table.sheet;
    let differing = |column: &Column| {
        let pairs =
            repeated.iter().flat_map(|group| group.iter().map(|&row| row as usize).tuple_windows());
        { pairs }.find(|&(left, right)| column.text(left) != column.text(right))
    };
    let others = sheet
        .columns
        .iter()
        .enumerate()
        .filter(|(at, _)| *at != target && !table.identifying.contains(at))
        .filter(|(_, column)| !suspects::cannot_tell_configurations_apart(&column.name));
    let telling = others.filter_map(|(_, column)| {
        let (pair, values) = (differing(column)?, column.occurring().collect_vec());
        let is_label =
            suspects::is_label(&column.name) || values.iter().any(|value| value.cell == Cell::Text);
        let is_noise = !is_label && values.len() > 12 && 2 * values.len() > sheet.rows();
        (!is_noise).then_some(((!is_label, values.len()), column, pair))
    });
    telling.sorted_by_key(|(rank, ..)| *rank).map(|(_, column, pair)| (column, pair)).collect()
}

fn told_apart(column: &Column, (left, right): (usize, usize), table: &Table) -> Error {
    let source = &table.sheet.sources[0];
    let mut choice =
        format!("{} == {:?}", knobwise_expr::quote_name(&column.name), column.text(left));
    if choice.starts_with('`') {
        choice = format!("'{}'", choice.replace('\'', "''"));
    }
    Error(format!(
        "{} and {} hold the same configuration, but the column {} tells them apart (it holds {}); \
         make it an option, choose one value with `where: {choice}`, or combine them with `duplicates: mean`",
        source.place(left),
        source.line(right),
        quoted(&column.name),
        listed(column.occurring().map(|value| value.text)),
    ))
}

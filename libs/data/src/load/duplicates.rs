//! Rows that hold the same configuration become one, so that it is never both trained and tested on.

use foldhash::HashSet;
use itertools::Itertools;
use knobwise_space::ConfigOption;
use knobwise_wording::{Message, counted, is_bare_scalar, listed, message, quoted};
use serde::Deserialize;

use super::runs::{Recorded, single_runs};
use super::table::Table;
use super::{deviations, share_of_rows, suspects};
use crate::data::deviation;
use crate::names::{cannot_tell_configurations_apart, is_label};
use crate::order::Order;
use crate::sheet::{Column, Field, Role};
use crate::{Result, Runs, Target};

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

pub(super) struct Combined {
    /// A row of each distinct configuration, in their ascending order.
    pub distinct: Vec<u32>,
    /// The target first.
    pub properties: Vec<Target>,
    /// Absent if no configuration was measured twice, or if the study chooses one of its rows.
    pub runs: Option<Runs>,
}

/// `recorded` starts with the target, whose column is `target`. `stated` holds the deviations of
/// some of them, each with its position.
pub(super) fn combine(
    options: &[ConfigOption],
    target: usize,
    recorded: Vec<Recorded>,
    stated: Vec<(usize, Recorded)>,
    table: &mut Table,
) -> Result<Combined> {
    let choice = table.load.duplicates;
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
    let chooses_row = matches!(choice, Duplicates::First | Duplicates::Last);
    let value = |property: &Recorded, group: &[u32]| {
        let of_row = |&row: &u32| property.values[row as usize];
        match group {
            [only] if property.lists.is_empty() => of_row(only),
            _ if chooses_row => choice.of(&group.iter().map(of_row).collect_vec()),
            _ => match group.iter().flat_map(|&row| property.runs(row)).copied().collect_vec() {
                runs if runs.is_empty() => f64::NAN,
                runs => choice.of(&runs),
            },
        }
    };
    let combined = |property: &Recorded, value: &dyn Fn(&[u32]) -> f64| {
        // Adding zero folds -0.0 into 0.0.
        let canonical = |value: f64| if value.is_nan() { f64::NAN } else { value + 0.0 };
        let values = order.groups().map(|group| canonical(value(group))).collect();
        Target { name: property.name.clone(), values }
    };
    let deviations = stated.iter().map(|(position, stated)| {
        combined(stated, &|group| {
            let runs = group.iter().flat_map(|&row| recorded[*position].runs(row)).copied();
            let of_runs = (!chooses_row).then(|| deviation(&runs.collect_vec())).flatten();
            of_runs.unwrap_or_else(|| value(stated, group))
        })
    });
    let properties = recorded.iter().map(|it| combined(it, &|group| value(it, group)));
    let properties = properties.chain(deviations).collect();
    let distinct = order.groups().map(|group| group[0]).collect();
    // That a tool repeats its runs is no news.
    let is_expected = table.sheet.holds_results() && telling.is_empty();
    if !repeated.is_empty() && !is_expected {
        table.notes.push(message!(
            "{} repeat {}; took the {} of each one's values{over}",
            share_of_rows(repeated.iter().map(|group| group.len()).sum(), order.indexes.len()),
            counted(repeated.len(), "configuration"),
            choice.name()
        ));
    }
    let are_runs = !repeated.is_empty() || recorded[0].lists.iter().any(|list| list.len() > 1);
    let runs = (are_runs && !chooses_row).then(|| single_runs(&order, &recorded));
    Ok(Combined { distinct, properties, runs })
}

pub(super) fn holds_labels(column: &Column) -> bool {
    is_label(&column.name) || column.occurring().any(|value| value.field == Field::Text)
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
    let stated: HashSet<usize> = deviations::columns(sheet).into_values().collect();
    let others = sheet
        .columns
        .iter()
        .enumerate()
        .filter(|(at, _)| {
            *at != target && !table.is_further_property(*at) && !table.identifying.contains(at)
        })
        .filter(|(_, column)| !sheet.holds_results() || column.role != Role::Property)
        .filter(|(at, column)| {
            !stated.contains(at) && !cannot_tell_configurations_apart(&column.name)
        });
    let telling = others.filter_map(|(_, column)| {
        let (pair, distinct) = (differing(column)?, column.occurring().count());
        let is_label = holds_labels(column);
        let is_precise = || suspects::are_precise(&suspects::distinct_numbers(column));
        let is_noise = !is_label
            && column.role != Role::Parameter
            && 2 * distinct > sheet.rows()
            && (distinct > 12 || is_precise());
        (!is_noise).then_some(((!is_label, distinct), column, pair))
    });
    telling.sorted_by_key(|(rank, ..)| *rank).map(|(_, column, pair)| (column, pair)).collect()
}

fn told_apart(column: &Column, (left, right): (usize, usize), table: &Table) -> Message {
    let source = &table.sheet.sources[0];
    let mut choice =
        format!("{} == {:?}", knobwise_expr::quote_name(&column.name), column.text(left));
    if choice.starts_with('`') {
        choice = format!("'{}'", choice.replace('\'', "''"));
    }
    let plain = |name: &String| match is_bare_scalar(name) {
        true => name.clone(),
        false => format!("'{}'", name.replace('\'', "''")),
    };
    let context = match table.context.iter().map(|(_, name)| plain(name)).join(", ") {
        others if others.is_empty() => plain(&column.name),
        others => format!("[{others}, {}]", plain(&column.name)),
    };
    let (combine, as_context, keep_apart) = (
        "combine them with `duplicates: mean`",
        format!("if it says where they were measured, add `context: {context}`"),
        format!("make it an option, or choose one value with `where: {choice}`"),
    );
    let cure = if holds_labels(column) {
        format!("{as_context}; else {keep_apart}; if they are repetitions, {combine}")
    } else {
        format!("{as_context}; if it was measured too, {combine}; if it is a setting, {keep_apart}")
    };
    message!(
        "duplicates" => "{} and {} hold the same configuration, but the column {} tells them apart (it holds {})",
        source.place(left),
        source.line(right),
        quoted(&column.name),
        listed(column.occurring().map(|value| value.text));
        "{cure}"
    )
}

//! Columns that must not become options unasked. A second measurement among the options would
//! leak the target into every model, so a doubt is settled by the user.

use std::cell::LazyCell;
use std::hash::BuildHasher;

use foldhash::{HashMap, quality::FixedState};
use itertools::Itertools;
use knobwise_wording::{listed, refuse};

use super::table::Table;
use crate::names::{is_label, sounds_measured};
use crate::sheet::{Column, Field, Role};
use crate::survey::{is_marked_unused, marked_as_higher, sounds_set};
use crate::{Result, Sheet};

/// Few options have more values than this unless they are evenly spaced.
const MANY_VALUES: usize = 12;

pub(super) fn field_hash(sheet: &Sheet, column: usize, row: usize) -> u64 {
    FixedState::default().hash_one((column, sheet.columns[column].identity(row)))
}

/// Each row's sum of [`field_hash`], from which a column can be taken out again.
pub(crate) fn row_hashes(columns: &[usize], sheet: &Sheet) -> Vec<u64> {
    let of_row =
        |row| columns.iter().fold(0u64, |sum, &at| sum.wrapping_add(field_hash(sheet, at, row)));
    (0..sheet.rows()).map(of_row).collect()
}

pub(super) fn refuse_among(candidates: &[usize], table: &Table) -> Result<()> {
    let sheet = &table.sheet;
    let hashes = LazyCell::new(|| row_hashes(&table.with_context(candidates), sheet));
    // Whether rows that agree on the context and all other candidates agree on this one too.
    let is_determined = |at: usize| {
        let mut seen = HashMap::default();
        hashes.iter().enumerate().all(|(row, sum)| {
            let own = sheet.columns[at].identity(row);
            *seen.entry(sum.wrapping_sub(field_hash(sheet, at, row))).or_insert(own) == own
        })
    };
    let unknown = || {
        candidates
            .iter()
            .map(|&at| (at, &sheet.columns[at]))
            .filter(|(_, column)| matches!(column.role, Role::Unknown | Role::Index))
    };
    let is_unique = |column: &Column| column.occurring().count() == column.rows();
    // One column without a name is a data frame's index. Several are options that nobody named.
    let are_many_unnamed = unknown().filter(|(_, column)| column.is_unnamed()).count() > 1;
    let is_label = |column: &Column| match column.role {
        Role::Index if is_unique(column) => candidates.len() > 1,
        _ if are_many_unnamed && column.is_unnamed() => is_unique(column),
        _ => is_label(&column.name),
    };

    let names = |test: &dyn Fn(&Column) -> bool| {
        listed(unknown().filter(|(_, column)| test(column)).map(|(_, column)| &column.name))
    };
    let (labels, named_twice) = (names(&is_label), names(&|column| column.shared_name().is_some()));
    // A table that marks its target, as in `Latency-`, marks its other measurements too.
    let is_marked = |name: &str| marked_as_higher(name).is_some();
    let has_marks = table.load.target_name().is_some_and(|name| is_marked(name));
    let is_setting = |column: &Column| match &column.name {
        name if is_marked(name) => false,
        name if sounds_set(name) => has_marks || are_chosen(column),
        name => has_marks && !sounds_measured(name) && !is_marked_unused(name),
    };
    let measured = unknown().filter(|&(at, column)| {
        let is_stated = has_marks && is_marked(&column.name);
        !is_label(column)
            && (is_stated || looks_measured(column, || is_determined(at)) && !is_setting(column))
    });
    let measured = listed(measured.map(|(_, column)| &column.name));
    let doubts = [
        (measured, "a second measurement or an id"),
        (labels, "a label, which `context` can name or of which `where` can choose one value"),
        (named_twice, "one column twice"),
    ];
    let doubts = doubts.iter().filter(|(names, _)| !names.is_empty());
    let doubts = doubts.map(|(names, what)| format!("{names} may be {what}")).join(", and ");
    if !doubts.is_empty() {
        refuse!(
            "options" => "{}: {doubts}", sheet.name();
            "list the columns that are options under `options`, or the others under `ignore`"
        );
    }
    Ok(())
}

/// Whether it has a few round numbers, each in several rows.
pub(crate) fn are_chosen(column: &Column) -> bool {
    let numbers = distinct_numbers(column);
    numbers.len() <= 3 * MANY_VALUES
        && 3 * numbers.len() <= column.rows()
        && numbers.iter().all(|&number| is_round(number))
}

pub(crate) fn looks_measured(column: &Column, is_determined: impl Fn() -> bool) -> bool {
    let values = column.occurring().collect_vec();
    let (distinct, rows) = (values.len(), column.rows());
    let mostly_unique = 2 * distinct > rows;
    let numbers = distinct_numbers(column);
    if 2 * values.iter().filter(|value| value.field == Field::Text).count() > distinct {
        return distinct > MANY_VALUES && mostly_unique && is_determined();
    }
    if numbers.len() < 2 {
        return false;
    }
    let regular = is_regular(&numbers);
    let precise = are_precise(&numbers);
    // An experimenter tries each value about equally often; a measurement piles up somewhere.
    let even_share = rows as f64 / distinct as f64;
    let chi_square: f64 =
        values.iter().map(|value| (value.rows as f64 - even_share).powi(2) / even_share).sum();
    let piles_up = values.iter().any(|value| value.rows * distinct > 3 * rows)
        || chi_square > (3 * distinct + 10) as f64;
    let doubtful = precise
        || (distinct > MANY_VALUES && (!regular || piles_up || mostly_unique))
        || (distinct > 2
            && sounds_measured(&column.name)
            && (piles_up || (!regular && mostly_unique && rows > MANY_VALUES)));
    (precise && (mostly_unique || distinct > MANY_VALUES)) || (doubtful && is_determined())
}

/// The finite ones, ascending.
pub(crate) fn distinct_numbers(column: &Column) -> Vec<f64> {
    let numbers = column.occurring().filter_map(|value| value.field.number());
    knobwise_numeric::distinct_levels(numbers.filter(|number| number.is_finite()))
}

/// Whether ascending numbers have more digits than a person would choose.
pub(super) fn are_precise(numbers: &[f64]) -> bool {
    !is_regular(numbers)
        && 2 * numbers.iter().filter(|&&number| !is_round(number)).count() > numbers.len()
}

/// Whether ascending numbers are powers of two, or fill most of an even grid.
fn is_regular(numbers: &[f64]) -> bool {
    let gaps = numbers.iter().tuple_windows().map(|(low, high)| high - low).collect_vec();
    let step = gaps.iter().copied().fold(f64::INFINITY, f64::min);
    let on_grid = gaps.iter().all(|gap| (gap / step - (gap / step).round()).abs() < 1e-6);
    let fills_grid = gaps.iter().sum::<f64>() / step <= 1.5 * gaps.len() as f64;
    (on_grid && fills_grid && numbers.len() > 2)
        || numbers.iter().all(|&number| is_power_of_two(number))
}

fn is_power_of_two(number: f64) -> bool {
    number.to_bits() << 12 == 0
}

/// Whether a person would choose it: a power of two, a small integer, or two significant digits.
pub(crate) fn is_round(number: f64) -> bool {
    is_power_of_two(number)
        || (number.fract() == 0.0 && number.abs() <= 256.0)
        || format!("{number:.1e}").parse() == Ok(number)
}

//! Whether somebody chose the numbers of a column, or observed them.

use itertools::Itertools;

use super::naming::{sounds_observed, sounds_set};
use crate::load::suspects::{are_chosen, distinct_numbers, is_round, looks_measured};
use crate::sheet::Column;

/// In doubt it says no: a measurement among the options would seem to explain the target.
pub(super) fn were_set(column: &Column) -> bool {
    let (distinct, name) = (distinct_numbers(column), &column.name);
    let is_plain = !looks_measured(column, || true);
    if sounds_set(name) {
        return true;
    } else if counts_events(column) {
        return false;
    } else if !sounds_observed(name) {
        return is_plain || are_chosen(column) || are_drawn_evenly(column);
    }
    // A coarse measurement fills its range, and piles up somewhere in it.
    let is_dense = distinct.iter().tuple_windows().all(|(low, high)| high - low == 1.0);
    let are_doubled = distinct.len() > 2 && distinct.iter().all(|it| it.log2().fract() == 0.0);
    let is_designed = distinct.first() > Some(&0.0) && !is_uneven(column);
    are_chosen(column) && (are_doubled || is_designed || is_plain && !is_dense)
}

/// Whether it could be a setting after all, if it stands among settings.
pub(super) fn could_be_set(column: &Column) -> bool {
    !sounds_observed(&column.name)
        && !counts_events(column)
        && distinct_numbers(column).into_iter().all(is_round)
}

/// Whether it could be a measurement after all, if it stands among measurements.
pub(super) fn could_be_measured(column: &Column) -> bool {
    !sounds_set(&column.name) && distinct_numbers(column).len() > 2 && is_uneven(column)
}

fn is_uneven(column: &Column) -> bool {
    let rows = column.occurring().filter(|it| it.field.number().is_some()).map(|it| it.rows);
    rows.minmax().into_option().is_some_and(|(fewest, most)| most > 2 * fewest)
}

/// Mostly 0, less often 1, and still less often 2, as retries and errors are.
fn counts_events(column: &Column) -> bool {
    let rows = |count: f64| {
        column
            .occurring()
            .filter(|it| it.field.number() == Some(count))
            .map(|it| it.rows)
            .sum::<usize>()
    };
    let [none, one, two] = [0.0, 1.0, 2.0].map(rows);
    two > 0
        && 2 * one >= 3 * two
        && 2 * none >= 3 * one
        && none + one + two > column.rows() / 2
        && none > 10
}

/// Whether they spread as a random search draws them: evenly, or evenly in their logarithms.
/// This is the test of Kolmogorov and Smirnov at 1%, with room for the steps between few values.
fn are_drawn_evenly(column: &Column) -> bool {
    const FEWEST_ROWS: usize = 60;
    let numbers = (0..column.rows()).filter_map(|row| column.field(row).number());
    let numbers = numbers.filter(|it| it.is_finite()).sorted_by(f64::total_cmp).collect_vec();
    let count = numbers.len() as f64;
    let allowed = (1.63 / count.sqrt() + 1.0 / numbers.iter().dedup().count() as f64).min(0.15);
    let is_even = |scale: fn(f64) -> f64| {
        let (low, high) = (scale(numbers[0]), scale(numbers[numbers.len() - 1]));
        let gap = |(rank, &number): (usize, &f64)| {
            (scale(number) - low) / (high - low) - (rank as f64 + 0.5) / count
        };
        numbers.iter().enumerate().all(|entry| gap(entry).abs() <= allowed)
    };
    numbers.len() >= FEWEST_ROWS && (is_even(|number| number) || is_even(f64::ln))
}

/// Whether they count the rows, or are moments in seconds since 1970 that hardly ever go back.
pub(super) fn count_up(column: &Column) -> bool {
    let numbers = (0..column.rows()).filter_map(|row| column.field(row).number()).collect_vec();
    let steps = || numbers.iter().tuple_windows().map(|(earlier, later)| later - earlier);
    let is_clock = numbers.iter().all(|&it| it > 1e9)
        && 10 * steps().filter(|&it| it < 0.0).count() < numbers.len();
    numbers.len() > 5
        && 2 * column.occurring().count() > numbers.len()
        && (is_clock || steps().all(|step| step == 1.0))
}

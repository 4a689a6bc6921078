//! Finds the columns that spell one option, so that what is learnt of one value tells of the others.

use std::ops::Range;

use knobwise_numeric::Feature;

use crate::columns::present_codes;

/// Adjacent switches of which no two are ever on together.
pub(super) struct Group {
    pub columns: Range<usize>,
    /// What each stands for, if their names differ only in a number, like `threads_2` and `threads_4`.
    pub numbers: Option<Vec<f64>>,
}

/// The text before a name's last number, the number, and the text after it.
fn parts(name: &str) -> Option<(&str, f64, &str)> {
    let end = name.rfind(|letter: char| letter.is_ascii_digit())? + 1;
    let stem =
        name[..end].trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    let stem = stem.strip_suffix('-').filter(|stem| stem.ends_with('_')).unwrap_or(stem);
    let number: f64 = name[stem.len()..end].parse().ok()?;
    (number.abs() < 1e100).then_some((stem, number, &name[end..]))
}

fn numbers(columns: &[Feature]) -> Option<Vec<f64>> {
    let (stem, _, unit) = parts(&columns[0].name)?;
    let number = |column: &Feature| {
        parts(&column.name).filter(|own| (own.0, own.2) == (stem, unit)).map(|own| own.1)
    };
    columns.iter().map(number).collect()
}

fn is_switch(column: &Feature) -> bool {
    present_codes(column).iter().all(|&code| [0.0, 1.0].contains(&column.levels[code]))
}

/// The group that begins at `start`. Rare switches exclude each other by chance, so one of a group
/// must be on in every row, or exactly where a neighbouring parent is.
fn group_at(columns: &[Feature], start: usize) -> Option<Group> {
    let (mut sums, mut ends) = (vec![0.0; columns[start].codes.len()], vec![]);
    // Switches that were tried one at a time are no group.
    let mut is_repeated = false;
    for (index, column) in columns.iter().enumerate().skip(start) {
        sums.iter_mut().zip(column.values()).for_each(|(sum, value)| *sum += value);
        if !is_switch(column) || sums.iter().any(|&sum| sum > 1.0) {
            break;
        }
        let is_parent = |at: usize| {
            columns.get(at).is_some_and(|parent| parent.values().eq(sums.iter().copied()))
        };
        let is_whole = sums.iter().all(|&sum| sum == 1.0)
            || sums.contains(&1.0) && (is_parent(start.wrapping_sub(1)) || is_parent(index + 1));
        is_repeated |= column.values().sum::<f64>() > 1.0;
        if index > start && is_whole && is_repeated {
            ends.push(index + 1);
        }
    }
    let group =
        |&end: &usize| Group { columns: start..end, numbers: numbers(&columns[start..end]) };
    let numbered = ends.iter().rev().map(group).find(|group| group.numbers.is_some());
    numbered.or_else(|| ends.first().map(group).filter(|_| !columns[start].is_constant()))
}

/// Ascending, and without overlap.
pub(super) fn groups(columns: &[Feature]) -> Vec<Group> {
    let (mut groups, mut start) = (vec![], 0);
    while start < columns.len() {
        let group = group_at(columns, start);
        start = group.as_ref().map_or(start + 1, |group| group.columns.end);
        groups.extend(group);
    }
    groups
}

//! The part that a column seems to have, by its own name and values.

use super::naming::{self, marked_as_higher};
use super::numbers;
use crate::sheet::{Column, Field, Role};

pub(super) const TAGS: &str = "ids, times and remarks";
pub(super) const UNIQUE: &str = "a new value in nearly every row";
pub(super) const CONSTANT: &str = "one value, or none";
pub(super) const OUTCOMES: &str = "how a run ended";
pub(super) const SPARSE: &str = "too often empty";
pub(super) const SCATTERED: &str = "too many values for a context";
pub(super) const UNCLEAN: &str = "measured, it seems, but not always a number";
pub(super) const MARKED: &str = "marked with X";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Option,
    Context,
    Measured,
    Ignored(&'static str),
}

fn rows_with(column: &Column, test: impl Fn(Field) -> bool) -> usize {
    column.occurring().filter(|it| test(it.field)).map(|it| it.rows).sum()
}

pub(super) fn is_numeric(column: &Column) -> bool {
    rows_with(column, |it| matches!(it, Field::Number(_) | Field::Ambiguous))
        > rows_with(column, |it| it == Field::Text)
}

/// Whether its values begin like `2026-`.
pub(super) fn is_dated(column: &Column) -> bool {
    let has_year = |text: &str| {
        text.split_once('-').is_some_and(|(year, _)| year.len() == 4 && year.parse::<u16>().is_ok())
    };
    column.occurring().filter(|it| it.field != Field::Missing).all(|it| has_year(it.text))
}

pub(super) fn part(column: &Column, has_marks: bool) -> Part {
    let values = || column.occurring().filter(|it| it.field != Field::Missing);
    let (name, distinct, is_numeric) = (&column.name, values().count(), is_numeric(column));
    let filled = rows_with(column, |it| it != Field::Missing);
    let is_switch = values().all(|it| matches!(it.field.number(), Some(0.0 | 1.0)));
    let measured = if rows_with(column, |it| matches!(it, Field::Text | Field::Ambiguous)) > 0 {
        Part::Ignored(UNCLEAN)
    } else {
        Part::Measured
    };
    let is_dated = is_dated(column);
    let is_varied = distinct > 12 && 2 * distinct > filled;
    match column.role {
        Role::Option | Role::Parameter => Part::Option,
        _ if distinct == 0 || column.occurring().count() == 1 => Part::Ignored(CONSTANT),
        Role::Property => measured,
        _ if has_marks && is_numeric && marked_as_higher(name).is_some() => measured,
        _ if has_marks && naming::is_marked_unused(name) => Part::Ignored(MARKED),
        _ if has_marks && is_numeric && !numbers::count_up(column) => Part::Option,
        _ if naming::sounds_like_outcome(name)
            && (!is_numeric || distinct <= 12 && distinct < filled) =>
        {
            Part::Ignored(OUTCOMES)
        }
        _ if is_switch && naming::sounds_like_event(name) => Part::Ignored(OUTCOMES),
        _ if is_switch => Part::Option,
        _ if (naming::sounds_like_place(name) || is_dated) && !is_varied => Part::Context,
        _ if naming::sounds_like_tag(name) || naming::sounds_like_place(name) || is_dated => {
            Part::Ignored(TAGS)
        }
        _ if !is_numeric && (is_varied || distinct > 200 || distinct == column.rows()) => {
            Part::Ignored(UNIQUE)
        }
        _ if !is_numeric || column.lookalike().is_some() && !is_varied => Part::Option,
        _ if numbers::count_up(column) && !naming::sounds_set(name) => Part::Ignored(UNIQUE),
        _ if numbers::were_set(column) => Part::Option,
        _ => measured,
    }
}

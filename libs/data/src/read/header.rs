//! Which of the first rows of a table is its header.

use super::grid::is_filled;
use crate::sheet::Numeral;

pub(super) fn width(fields: &[String]) -> usize {
    fields.iter().filter(|field| is_filled(field)).count()
}

/// The number of fields up to the last that is filled.
pub(super) fn extent(fields: &[String]) -> usize {
    fields.iter().rposition(|field| is_filled(field)).map_or(0, |last| last + 1)
}

fn is_number(field: &str) -> bool {
    Numeral::parse(field.trim()).is_some()
}

/// Titles and export details are much narrower than the table; the first wide row is the header.
/// No row is empty, and each comes with its line.
pub(super) fn position(rows: &[(u32, Vec<String>)]) -> usize {
    let mut widths: Vec<_> =
        rows[rows.len() / 2..].iter().map(|(_, fields)| width(fields)).collect();
    widths.sort_unstable();
    let typical = widths.get(widths.len().saturating_sub(1) / 2).copied().unwrap_or(0);
    let is_wide = |fields: &[String]| {
        // Data frames write their index as a first column with no name.
        let width = width(fields) + usize::from(!is_filled(&fields[0]) && width(fields) > 1);
        width >= typical || width > (typical / 2).max(2)
    };
    let Some(at) = rows.iter().position(|(_, fields)| is_wide(fields)) else { return 0 };
    let first = &rows[at].1;
    // Commas in a title can make it nearly as wide as the header below it.
    let is_header = |fields: &[String]| {
        width(fields) >= typical && !fields.iter().any(|field| is_number(field))
    };
    if width(first) < typical
        && is_filled(&first[0])
        && rows.get(at + 1).is_some_and(|(_, next)| is_header(next))
    {
        at + 1
    } else if at > 0 && names_some_of(&rows[at - 1].1, first) {
        at - 1
    } else {
        at
    }
}

/// Whether a narrow row such as `,,,time` names a column of numbers in the row of data below it.
/// A title starts at the left and ends early.
fn names_some_of(names: &[String], below: &[String]) -> bool {
    let is_title = is_filled(&names[0]) && extent(names) < extent(below);
    let is_over_number = |(name, field): (&String, &String)| is_filled(name) && is_number(field);
    // A header such as `codec,1,2,4` may stand under a caption for its numbers.
    let is_caption = !is_number(&below[0]) && extent(names) < extent(below);
    !is_title
        && !is_caption
        && !names.iter().any(|name| is_number(name))
        && names.iter().zip(below).any(is_over_number)
}

/// Whether a row such as `-,MB,[ms]` only gives the units of the numbers below it.
pub(super) fn gives_units(fields: &[String], below: &[String]) -> bool {
    const UNITS: &str = "ns us µs ms s sec min h B kB KB MB GB KiB MiB GiB % J W";
    let is_unit = |field: &str| {
        (field.starts_with(['[', '(']) && field.ends_with([']', ')']))
            || UNITS.split(' ').any(|unit| unit == field)
    };
    let mut filled = fields.iter().map(|field| field.trim()).enumerate();
    filled.all(|(at, field)| {
        ["", "-", "[-]"].contains(&field)
            || (is_unit(field) && below.get(at).is_some_and(|field| is_number(field)))
    })
}

//! The rows of a log that are no measurements. A request that fails at once would look fast.

use itertools::Itertools;
use knobwise_expr::{Comparison, Expr};

use super::naming::sounds_like_outcome;
use super::parts::Parts;
use crate::Sheet;
use crate::sheet::{Column, Field};

/// Keeps the rows that ended well, and whose target is no marker such as -1.
pub(super) fn filter(sheet: &Sheet, parts: &Parts) -> Option<Expr> {
    let ignored = parts.ignored.iter().flat_map(|(_, names)| names);
    let columns =
        ignored.filter(|name| sounds_like_outcome(name)).filter_map(|name| sheet.find(name));
    let mut tests = columns.filter_map(|at| ended_well(&sheet.columns[at])).collect_vec();
    tests.extend(is_no_marker(&sheet.columns[sheet.find(&parts.target)?]));
    (!tests.is_empty()).then(|| Expr::all(tests))
}

/// If most rows have one value that says so.
fn ended_well(column: &Column) -> Option<Expr> {
    let usual =
        column.occurring().find(|it| 2 * it.rows > column.rows() && it.rows < column.rows())?;
    let (name, good) = (
        Expr::name(&column.name),
        "ok success succeeded successful pass passed done completed finished",
    );
    match usual.field.number() {
        Some(200.0) => Some(name.compare(Comparison::Less, Expr::Number(300.0))),
        Some(number @ (0.0 | 1.0)) => Some(name.compare(Comparison::Equal, Expr::Number(number))),
        _ if usual.text.is_empty()
            && !["error", "failure"].iter().any(|it| column.name.to_lowercase().contains(it)) =>
        {
            None
        }
        _ => (usual.text.is_empty()
            || good.split(' ').any(|word| word.eq_ignore_ascii_case(usual.text)))
        .then(|| name.compare(Comparison::Equal, Expr::Text(usual.text.into()))),
    }
}

fn is_no_marker(target: &Column) -> Option<Expr> {
    let mut others =
        target.occurring().filter(|it| it.field.number().is_some_and(|number| number <= 0.0));
    let marker = others
        .next()
        .filter(|it| it.field == Field::Number(-1.0) && 10 * it.rows <= target.rows())?;
    let has_words = target.occurring().any(|it| it.field == Field::Text);
    // Unlike `>`, this holds for words too, which `drop: missing` then counts.
    let comparison = if has_words { Comparison::NotEqual } else { Comparison::Greater };
    let bound = if has_words { -1.0 } else { 0.0 };
    others
        .all(|it| it.field == marker.field)
        .then(|| Expr::name(&target.name).compare(comparison, Expr::Number(bound)))
}

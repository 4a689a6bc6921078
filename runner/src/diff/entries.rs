//! The entries in which two results of one cell differ.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_frame::{Column, Frame, Scalar, Values};
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub struct Change {
    pub cell: String,
    /// Counted from 1, for a result of several rows.
    pub row: Option<usize>,
    /// The values that tell that row from the others, such as `size=30, method=random`.
    pub labels: String,
    /// A column or, in brackets, `row`, `rows`, `order` or `columns`.
    pub column: String,
    pub before: Value,
    pub after: Value,
}

/// The first `most` changes, and whether there are more.
pub(super) fn changes(cell: &str, results: [Option<Frame>; 2], most: usize) -> (Vec<Change>, bool) {
    let change = |column: &str, [before, after]: [Value; 2]| {
        let (cell, column, labels) = (cell.to_owned(), column.to_owned(), String::new());
        Change { cell, row: None, labels, column, before, after }
    };
    let [Some(before), Some(after)] = &results else {
        let rows = results.map(|frame| frame.map(|frame| frame.rows()).into());
        return (vec![change("(rows)", rows)], false);
    };
    if before.names() != after.names() {
        return (
            vec![change("(columns)", [before, after].map(|frame| frame.names().into()))],
            false,
        );
    }
    let (tables, counts) = ([before, after].map(Frame::columns), [before.rows(), after.rows()]);
    let (labelling, ids) = identities(&tables, counts);
    let at_row = |side: usize, row: usize, change: Change| {
        let label = |Column { name, values }: &Column| format!("{name}={}", values.get(row));
        let labels = tables[side][..labelling].iter().map(label).join(", ");
        Change { row: (counts != [1, 1]).then_some(row + 1), labels, ..change }
    };
    let rows_of = |side: usize| ids[side].iter().zip(0..).collect::<HashMap<_, usize>>();
    let (rows_before, rows_after) = (rows_of(0), rows_of(1));
    let removed = ids[0].iter().positions(|id| !rows_after.contains_key(id));
    let removed = removed.map(|row| at_row(0, row, change("(row)", [true.into(), false.into()])));
    let of_row = |(row, id)| {
        let Some(&earlier) = rows_before.get(id) else {
            return vec![at_row(1, row, change("(row)", [false.into(), true.into()]))];
        };
        let differing = |(old, new): (&Column, &Column)| {
            let entries = [old.values.get(earlier).to_json(), new.values.get(row).to_json()];
            (entries[0] != entries[1]).then(|| at_row(1, row, change(&new.name, entries)))
        };
        tables[0].iter().zip(&tables[1]).filter_map(differing).collect()
    };
    let mut all = removed.chain(ids[1].iter().enumerate().flat_map(of_row));
    let mut listed = all.by_ref().take(most).collect_vec();
    if listed.is_empty() && ids[0] != ids[1] {
        listed.push(change("(order)", [Value::Null, Value::Null]));
    }
    (listed, all.next().is_some())
}

/// Labels stand first in every result, so the fewest leading columns that tell the rows of each
/// table apart say which rows are the same. Returns their number and an id for each row; if no
/// columns will do, none and the rows' positions.
fn identities(tables: &[Vec<Column>; 2], counts: [usize; 2]) -> (usize, [Vec<usize>; 2]) {
    let hashable = |entry: Scalar| -> (Option<u64>, Option<Arc<str>>) {
        match entry {
            Scalar::Null => (None, None),
            Scalar::Bool(truth) => (Some(truth.into()), None),
            Scalar::Int(integer) => (Some((integer as f64).to_bits()), None),
            Scalar::Float(number) => (Some(number.to_bits()), None),
            Scalar::Text(text) => (None, Some(text)),
        }
    };
    let positions = || (0, counts.map(|rows| (0..rows).collect()));
    let (mut ids, mut used) = (counts.map(|rows| vec![0; rows]), 0);
    while !ids.iter().all(|ids| ids.iter().all_unique()) {
        if used == tables[0].len() {
            return positions();
        }
        let mut finer = HashMap::default();
        for (ids, table) in ids.iter_mut().zip(tables) {
            for (id, entry) in ids.iter_mut().zip(table[used].values.iter()) {
                let next = finer.len();
                *id = *finer.entry((*id, hashable(entry))).or_insert(next);
            }
        }
        used += 1;
    }
    // Fractions that change while the number of rows does not are results, not labels.
    let has_fractions =
        tables[0][..used].iter().any(|column| matches!(column.values, Values::Float(_)));
    if has_fractions && counts[0] == counts[1] && ids[0] != ids[1] {
        return positions();
    }
    (used, ids)
}

//! A table for people to read, with each column's numbers rounded alike.

mod latex;
mod markdown;
mod rounding;

use knobwise_column::Scalar;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Scalar>>,
    /// One for each column, or none at all.
    pub layouts: Vec<Layout>,
    /// The indices of the rows to stress, ascending: a ranking's best group.
    pub bold: Vec<usize>,
    /// Whether the last row sums up the others.
    pub ends_in_total: bool,
    /// What the table rests on, printed under it.
    pub note: String,
    /// What a reader must know before trusting it, printed under the note.
    pub caveats: Vec<String>,
}

/// How a column is set. It is part of the cache's format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// Its name in parts, of which neighbours may share the first. Empty for a plain name.
    pub heading: Vec<String>,
    /// Digits after the point. By default they suit the column's values.
    pub decimals: Option<usize>,
    /// Columns of one family get the same default.
    pub family: Option<usize>,
    /// The rows whose entry is stressed, ascending.
    pub bold: Vec<usize>,
    pub notation: Notation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notation {
    #[default]
    Plain,
    /// A p-value: one that is too small for the column's digits reads `<0.001`.
    Chance,
    /// Numbers that are text already.
    Written,
}

impl Table {
    pub fn is_bold(&self, row: usize) -> bool {
        self.bold.binary_search(&row).is_ok()
    }

    pub fn is_bold_entry(&self, row: usize, column: usize) -> bool {
        let own = self.layouts.get(column);
        self.is_bold(row) || own.is_some_and(|layout| layout.bold.binary_search(&row).is_ok())
    }

    fn notation(&self, column: usize) -> Notation {
        self.layouts.get(column).map_or(Notation::Plain, |layout| layout.notation)
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.notation(column) == Notation::Written
            || !self.rows.iter().any(|row| is_text(&row[column]))
    }
}

fn is_text(entry: &Scalar) -> bool {
    matches!(entry, Scalar::Text(_) | Scalar::Bool(_))
}

/// A number to so many significant digits, but with its whole part in full where that is short.
pub(crate) fn significant(number: f64, digits: usize) -> String {
    let scientific = format!("{number:.*e}", digits - 1);
    match number.abs() {
        100.0..1e6 => format!("{number:.0}"),
        0.0 | 1e-3..100.0 => (scientific.parse().unwrap_or(number) + 0.0).to_string(),
        _ => scientific,
    }
}

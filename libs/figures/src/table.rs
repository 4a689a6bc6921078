//! A table for people to read, with each column's numbers rounded alike.

mod latex;
mod markdown;

use knobwise_column::Scalar;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Scalar>>,
    /// The indices of the rows to stress, ascending: a ranking's best group.
    pub bold: Vec<usize>,
    /// What the table rests on, printed under it.
    pub note: String,
    /// What a reader must know before trusting it, printed under the note.
    pub caveats: Vec<String>,
}

/// A typical value of a column is shown with this many digits.
const DIGITS: i32 = 4;

impl Table {
    pub fn is_bold(&self, row: usize) -> bool {
        self.bold.binary_search(&row).is_ok()
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        !self.rows.iter().any(|row| is_text(&row[column]))
    }

    /// Every value as text, not yet escaped.
    pub fn entries(&self) -> Vec<Vec<String>> {
        let decimals: Vec<usize> = (0..self.columns.len()).map(|i| self.decimals(i)).collect();
        let text = |(value, &decimals): (&Scalar, &usize)| match value {
            Scalar::Float(number) => fixed(*number, decimals),
            other => other.to_string(),
        };
        self.rows.iter().map(|row| row.iter().zip(&decimals).map(text).collect()).collect()
    }

    /// Enough decimals for the column's median, and no more than any of its values has.
    fn decimals(&self, column: usize) -> usize {
        let sizes = self.rows.iter().filter_map(|row| match row[column] {
            Scalar::Float(number) if number.is_normal() => Some(number.abs()),
            _ => None,
        });
        let mut sizes: Vec<f64> = sizes.collect();
        sizes.sort_unstable_by(f64::total_cmp);
        let Some(typical) = sizes.get(sizes.len() / 2) else { return 0 };
        let enough = (DIGITS - 1 - typical.log10().floor() as i32).clamp(0, DIGITS) as usize;
        let is_exact = |decimals: usize| {
            sizes.iter().all(|size| format!("{size:.decimals$}").parse() == Ok(*size))
        };
        (0..enough).find(|&decimals| is_exact(decimals)).unwrap_or(enough)
    }
}

fn is_text(entry: &Scalar) -> bool {
    matches!(entry, Scalar::Text(_) | Scalar::Bool(_))
}

/// A number with so many decimals, unless that would leave it less than two digits.
fn fixed(number: f64, decimals: usize) -> String {
    let text = format!("{:.decimals$}", number + 0.0);
    let digits = text.trim_start_matches(['-', '0', '.']).replace('.', "").len();
    let is_exact = text.parse() == Ok(number);
    if number.abs() < 1e12 && (digits >= 2 || is_exact) { text } else { significant(number, 3) }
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

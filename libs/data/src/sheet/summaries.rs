//! Rows that a spreadsheet computed from the others, such as `Total`.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use itertools::Itertools;
use knobwise_wording::{Message, counted, listed, message, quoted, refuse};

use super::{Column, Field, Layout, Sheet};
use crate::Result;

/// How many labelled rows, counted from the end, may each sum up the whole table.
const MOST_OVERALL: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Statistic {
    Sum,
    Mean,
    Median,
    Least,
    Greatest,
    Deviation,
    Count,
}

/// The words that label such a row, and what its fields may then hold.
const LABELS: [(&[&str], &[Statistic]); 7] = {
    use Statistic::*;
    [
        (
            &[
                "total",
                "totals",
                "subtotal",
                "sum",
                "all",
                "overall",
                "gesamt",
                "summe",
                "ergebnis",
                "gesamtergebnis",
            ],
            &[Sum, Mean, Count],
        ),
        (&["mean", "average", "avg", "mittelwert", "durchschnitt"], &[Mean]),
        (&["median"], &[Median]),
        (&["min", "minimum"], &[Least]),
        (&["max", "maximum"], &[Greatest]),
        (&["sd", "std", "stdev", "stddev", "deviation"], &[Deviation]),
        (&["count", "anzahl"], &[Count]),
    ]
};

/// The first and the last word of a label such as `Grand Total:`.
struct Ends<'a>([&'a str; 2]);

impl<'a> Ends<'a> {
    fn of(text: &'a str) -> Self {
        let mut words = text.split([' ', ':', '.', '(', ')']).filter(|word| !word.is_empty());
        Self([words.next(), words.next_back()].map(Option::unwrap_or_default))
    }

    fn has(&self, words: &[&str]) -> bool {
        let Self([first, last]) = self;
        words.iter().any(|word| word.eq_ignore_ascii_case(first) || word.eq_ignore_ascii_case(last))
    }
}

impl Statistic {
    fn of(self, values: &[f64]) -> f64 {
        let count = values.len() as f64;
        match self {
            Self::Sum => values.iter().sum(),
            Self::Mean => Self::Sum.of(values) / count,
            Self::Median => crate::Duplicates::Median.of(values),
            Self::Least => crate::Duplicates::Min.of(values),
            Self::Greatest => crate::Duplicates::Max.of(values),
            Self::Deviation => {
                let mean = Self::Mean.of(values);
                let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
                (squares / (count - 1.0)).sqrt()
            }
            Self::Count => count,
        }
    }
}

struct Label<'a> {
    column: &'a Column,
    statistics: &'static [Statistic],
}

impl Sheet {
    /// Leaves out the rows whose numbers are the sums or means of the others. Returns a note.
    pub fn drop_summaries(&mut self) -> Result<Option<Message>> {
        if self.rows() < 3 || matches!(self.sources[0].layout, Layout::Listing | Layout::Results) {
            return Ok(None);
        }
        let summaries = self.summaries()?;
        if summaries.is_empty() {
            return Ok(None);
        }
        let places =
            listed(summaries.iter().map(|&row| self.sources[0].line(row))).replace('`', "");
        let kept = (0..self.rows()).filter(|row| summaries.binary_search(row).is_err());
        self.take(&kept.map(|row| row as u32).collect_vec());
        self.columns.iter_mut().for_each(Column::forget_absent_fields);
        Ok(Some(message!(
            "left out {} of totals or statistics: {places}",
            counted(summaries.len(), "row")
        )))
    }

    fn summaries(&self) -> Result<Vec<usize>> {
        let (labels, last) = (self.labels(), self.rows() - 1);
        let body = (0..self.rows()).filter(|row| !labels.contains_key(row));
        let body = LazyCell::new(|| body.collect_vec());
        let (mut found, mut start) = (Vec::new(), 0);
        for (index, (&row, label)) in labels.iter().enumerate() {
            let sums_up = |rows: &[usize]| self.sums_up(row, rows, label.statistics);
            // A value such as `max` can tie with the greatest of a few rows by chance.
            let is_total = label.statistics.len() > 1;
            let is_footer = body.len() > 3 && body.last().is_some_and(|&end| end < row);
            if (is_total && sums_up(&(start..row).collect_vec()))
                || ((is_total || is_footer)
                    && labels.len() - index <= MOST_OVERALL
                    && sums_up(&body))
            {
                found.push(row);
            } else if row == last && is_footer {
                self.refuse_stale_total(label.column)?;
            }
            start = row + 1;
        }
        // Without a label that we know, only a sum of many digits is beyond chance.
        let is_large = |column: &Column| matches!(column.field(last), Field::Number(number) if number.abs() > 256.0 || number.fract() != 0.0);
        if labels.is_empty()
            && last >= 6
            && self.columns.iter().any(is_large)
            && self.columns.iter().any(|column| column.field(last).number().is_none())
            && self.sums_up(last, &body[..last], &[Statistic::Sum])
        {
            found.push(last);
        }
        Ok(found)
    }

    /// The rows with a field that names a statistic. One that comes again is a value, not a label.
    fn labels(&self) -> BTreeMap<usize, Label<'_>> {
        let mut labels = BTreeMap::new();
        for column in self.columns.iter().filter(|column| column.fields.contains(&Field::Text)) {
            let named = column.lookup(|text, field| {
                let ends = (field == Field::Text && text.len() < 60).then(|| Ends::of(text))?;
                LABELS.iter().find(|(words, _)| ends.has(words)).map(|label| label.1)
            });
            let rows = column.codes().iter().enumerate();
            let rows = rows.filter_map(|(row, &code)| Some((row, named[code as usize]?)));
            for (text, rows) in rows.into_group_map_by(|(row, _)| column.text(*row)) {
                if rows.len() == 1 || Ends::of(text).has(&["subtotal"]) {
                    let label = |(row, statistics)| (row, Label { column, statistics });
                    labels.extend(rows.into_iter().map(label));
                }
            }
        }
        labels
    }

    /// Whether each number in `row` is one of the `statistics` of its column in `others`.
    fn sums_up(&self, row: usize, others: &[usize], statistics: &[Statistic]) -> bool {
        let mut fields = self.columns.iter().filter_map(|column| match column.field(row) {
            Field::Number(number) => Some((column, number)),
            _ => None,
        });
        let agrees = |(column, number): (&Column, f64)| {
            let values = others.iter().filter_map(|&other| column.field(other).number());
            let values = values.filter(|value| value.is_finite()).collect_vec();
            let rounding = if column.holds_floats { 0.0 } else { rounding(column.text(row)) };
            let is_near = |statistic: &Statistic| {
                // The terms of a sum were rounded too.
                let terms = if *statistic == Statistic::Sum { values.len() } else { 1 };
                let allowed = rounding * (1.0 + (terms as f64).sqrt()) + 1e-9 * number.abs();
                (statistic.of(&values) - number).abs() <= allowed
            };
            values.len() > 1 && statistics.iter().any(is_near)
        };
        fields.clone().next().is_some() && fields.all(agrees)
    }

    /// A last row `Total` under values that repeat is no measurement, even if it does not add up.
    fn refuse_stale_total(&self, column: &Column) -> Result<()> {
        let last = self.rows() - 1;
        if Ends::of(column.text(last)).has(&["total", "totals", "gesamt", "summe"])
            && 2 * (column.occurring().count() - 1) <= last
        {
            refuse!(
                "{}: the last row is labelled {}, but does not add up the others",
                self.place(last, column), quoted(column.text(last));
                "remove it or, if it is a measurement, move it up"
            );
        }
        Ok(())
    }
}

/// How far the last digit of `526.71` may be off. A small whole number is exact.
fn rounding(text: &str) -> f64 {
    match text.rsplit_once(['.', ',']) {
        Some((_, fraction)) => 0.5 * 0.1f64.powi(fraction.len() as i32),
        None if text.len() > 3 => 0.5,
        None => 0.0,
    }
}

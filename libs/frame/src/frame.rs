//! The table type and its queries.

use std::collections::BTreeSet;
use std::sync::Arc;

use knobwise_wording::{self as wording, message};
use polars_core::prelude::{self as pl, DataFrame, IdxCa, SortMultipleOptions};

use crate::codes::RecentCodes;
use crate::convert::{from_polars, to_polars};
use crate::{Column, Result, Values, from_library};

/// In place of a row's number: a row of empty entries.
pub const NO_ROW: u32 = u32::MAX;

/// Named columns of booleans, integers, floats or text, any entry of which may be null.
#[derive(Clone, Debug, Default)]
pub struct Frame(pub(crate) DataFrame, pub(crate) RecentCodes);

impl Frame {
    fn holding(columns: DataFrame) -> Self {
        Self(columns, RecentCodes::default())
    }

    /// Fails if two columns share a name or differ in length.
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        Self::with_rows(columns.first().map_or(0, |column| column.values.len()), columns)
    }

    /// Like [`Self::new`], but a table without columns can have rows too.
    pub fn with_rows(rows: usize, columns: Vec<Column>) -> Result<Self> {
        Self::from_lazy(rows, &mut columns.into_iter())
    }

    /// Like [`Self::new`], for columns that are kept.
    pub fn copy_of(columns: &[Column]) -> Result<Self> {
        let rows = columns.first().map_or(0, |column| column.values.len());
        Self::of(rows, columns.iter().map(to_polars).collect())
    }

    /// For columns that are made on demand, as a plain one takes twice the memory.
    pub fn from_lazy(rows: usize, columns: &mut dyn Iterator<Item = Column>) -> Result<Self> {
        Self::of(rows, columns.map(|column| to_polars(&column)).collect())
    }

    pub(crate) fn of(rows: usize, columns: Vec<pl::Column>) -> Result<Self> {
        let mut names = BTreeSet::new();
        if let Some(twice) = columns.iter().map(pl::Column::name).find(|name| !names.insert(*name))
        {
            return Err(message!("two columns would be named `{twice}`"; "rename one"));
        }
        DataFrame::new(rows, columns).map(Self::holding).map_err(from_library)
    }

    pub fn rows(&self) -> usize {
        self.0.height()
    }

    pub fn names(&self) -> Vec<&str> {
        self.0.columns().iter().map(|column| column.name().as_str()).collect()
    }

    pub fn is_text(&self, name: &str) -> bool {
        self.find(name).is_ok_and(|column| column.dtype().is_string())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.get_column_index(name).is_some()
    }

    /// Whether both tables have the column `name`, with the same type and entries.
    pub fn agrees_in(&self, other: &Self, name: &str) -> bool {
        let held = |frame: &Self| Some(Arc::as_ptr(&frame.0.column(name).ok()?.as_series()?.0));
        // A column that was handed on is mostly the same memory, and need not be read.
        held(self).zip(held(other)).is_some_and(|(own, theirs)| std::ptr::addr_eq(own, theirs))
            || matches!((self.select(&[name]), other.select(&[name])), (Ok(own), Ok(theirs)) if own == theirs)
    }

    /// A plain copy of the whole table. [`Self::values`] copies one column, and [`Self::select`],
    /// [`Self::beside`] and [`Self::head`] copy none.
    pub fn columns(&self) -> Vec<Column> {
        let plain = |column: &pl::Column| Column {
            name: column.name().to_string(),
            values: from_polars(column.as_materialized_series()),
        };
        self.0.columns().iter().map(plain).collect()
    }

    pub(crate) fn find(&self, name: &str) -> Result<&pl::Column> {
        let unknown =
            |_| message!("unknown column `{name}`").advise(wording::suggestion(name, self.names()));
        self.0.column(name).map_err(unknown)
    }

    pub fn values(&self, name: &str) -> Result<Values> {
        Ok(from_polars(self.find(name)?.as_materialized_series()))
    }

    /// How many entries of a column are not null.
    pub fn filled(&self, name: &str) -> Result<usize> {
        Ok(self.rows() - self.find(name)?.null_count())
    }

    /// A column as numbers, true being 1. Fails on text, unless that is numbers which mostly
    /// differ: measurements typed as `2.5` and `2.50` keep their spelling, as releases do.
    pub fn numbers(&self, name: &str) -> Result<Vec<Option<f64>>> {
        Ok(match self.values(name)? {
            Values::Float(values) => values,
            Values::Int(values) => values.into_iter().map(|value| Some(value? as f64)).collect(),
            Values::Bool(values) => values.into_iter().map(|value| value.map(f64::from)).collect(),
            Values::Text(values) => match values.iter().flatten().next() {
                Some(text) => typed_numbers(&values).ok_or_else(|| {
                    message!("column `{name}` holds text such as `{text}`, not numbers")
                })?,
                None => vec![None; values.len()],
            },
        })
    }

    pub fn select(&self, names: &[&str]) -> Result<Self> {
        let columns =
            names.iter().map(|name| self.find(name).cloned()).collect::<Result<_, _>>()?;
        DataFrame::new(self.rows(), columns).map(Self::holding).map_err(from_library)
    }

    /// This table's columns, then `more`.
    pub fn with_columns(&self, more: Vec<Column>) -> Result<Self> {
        self.beside(&Self::with_rows(self.rows(), more)?)
    }

    /// This table's columns, then those of `right`.
    pub fn beside(&self, right: &Self) -> Result<Self> {
        Self::of(self.rows(), [self.0.columns(), right.0.columns()].concat())
    }

    /// The columns of `new` take the place of those with their names, or else follow.
    pub fn updated(&self, new: &Self) -> Result<Self> {
        let newer = |old: &pl::Column| new.0.column(old.name()).unwrap_or(old).clone();
        let added = new.0.columns().iter().filter(|column| !self.has(column.name())).cloned();
        Self::of(self.rows(), self.0.columns().iter().map(newer).chain(added).collect())
    }

    /// Fails if two columns get one name.
    pub fn renamed(&self, new_name: &dyn Fn(&str) -> String) -> Result<Self> {
        let renamed =
            |column: &pl::Column| column.clone().with_name(new_name(column.name()).into());
        Self::of(self.rows(), self.0.columns().iter().map(renamed).collect())
    }

    /// A row may be [`NO_ROW`].
    ///
    /// # Panics
    /// If another is out of range.
    pub fn take(&self, rows: &[u32]) -> Self {
        if rows.iter().copied().eq(0..self.rows() as u32) {
            return self.clone();
        }
        // Column by column, since a whole frame would wait for the threads of Polars.
        let rows = match rows.contains(&NO_ROW) {
            true => rows.iter().map(|&row| (row != NO_ROW).then_some(row)).collect(),
            false => IdxCa::from_vec("".into(), rows.to_vec()),
        };
        let take = |column: &pl::Column| column.take(&rows).expect("rows are in range");
        Self::of(rows.len(), self.0.columns().iter().map(take).collect()).expect("the names stay")
    }

    pub fn head(&self, rows: usize) -> Self {
        Self::holding(self.0.slice(0, rows.min(self.rows())))
    }

    /// Ascending and stable, nulls last.
    pub fn sort(&self, by: &[&str]) -> Result<Self> {
        if self.select(by)?.0.width() == 0 {
            return Ok(self.clone());
        }
        let options =
            SortMultipleOptions::default().with_maintain_order(true).with_nulls_last(true);
        self.0.sort(by.iter().copied(), options).map(Self::holding).map_err(from_library)
    }
}

fn typed_numbers(texts: &[Option<Arc<str>>]) -> Option<Vec<Option<f64>>> {
    let numbers = texts.iter().map(|text| text.as_deref().map(str::parse).transpose().ok());
    let numbers = numbers.collect::<Option<_>>()?;
    let distinct: BTreeSet<_> = texts.iter().flatten().collect();
    (2 * distinct.len() > texts.iter().flatten().count()).then_some(numbers)
}

impl PartialEq for Frame {
    fn eq(&self, other: &Self) -> bool {
        self.encode() == other.encode()
    }
}

#[cfg(test)]
mod tests {
    use knobwise_expr::Expr;

    use super::*;
    use crate::Scalar;

    fn runs() -> Frame {
        Frame::new(vec![
            Column::new(
                "size",
                [Scalar::Int(50), Scalar::text("20%"), Scalar::Null, Scalar::Int(50)],
            ),
            Column::new("error", [Some(2.5), None, Some(-f64::NAN), Some(1.0)]),
        ])
        .unwrap()
    }

    #[test]
    fn bytes_ignore_how_a_frame_was_made() {
        let rebuilt = runs().take(&[3, 2, 1, 0]).take(&[3, 2, 1, 0]);
        assert_eq!(rebuilt.encode(), runs().encode());
        assert_eq!(Frame::decode(&runs().encode()).unwrap(), runs());
        assert_ne!(runs().head(3), runs());
    }

    #[test]
    fn queries_keep_the_order_of_rows() {
        assert_eq!(runs().groups(&["size"]).unwrap(), [vec![0, 3], vec![1], vec![2]]);
        assert_eq!(
            runs().rows_where(&Expr::parse("size == '50' and error < 2").unwrap()).unwrap(),
            [3]
        );
        assert_eq!(runs().sort(&["size"]).unwrap(), runs().take(&[1, 0, 3, 2]));
        assert!(runs().numbers("eror").unwrap_err().to_string().contains("did you mean `error`"));
    }
}

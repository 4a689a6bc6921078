//! The raw table that every file format is read into.

mod builder;
mod cell;
mod column;
mod texts;
mod typed;

use itertools::Itertools;
use knobwise_expr::spelling::{self, quoted};

pub(crate) use builder::{ColumnBuilder, tidy};
pub(crate) use cell::{Cell, Marks, Numeral};
pub(crate) use column::{Column, Occurring, Role};
pub use typed::{TypedSheet, Values};

use crate::error::bail;
use crate::{Error, Result};

/// A file with more cells is refused: its codes alone would take a gigabyte.
const MAX_CELLS: usize = 250_000_000;

/// How a file holds its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Lines of text.
    Delimited,
    /// Rows of typed cells.
    Typed,
    /// Rows that name their selected options, so one that is never selected has no column.
    Listing,
}

/// A file that a sheet has columns from.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// For messages.
    pub name: String,
    pub layout: Layout,
    /// The line or row number of each row of the sheet.
    lines: Vec<u32>,
}

impl Source {
    /// `line 7` or `row 7`, as an editor or a spreadsheet shows it.
    pub fn line(&self, row: usize) -> String {
        let unit = if self.layout == Layout::Typed { "row" } else { "line" };
        format!("{unit} {}", self.lines[row])
    }

    pub fn place(&self, row: usize) -> String {
        format!("{}, {}", self.name, self.line(row))
    }
}

/// Named columns of cells, and where in its file each row stands.
#[derive(Clone, Debug)]
pub struct Sheet {
    /// One or, after a join, the file of measurements and the file of configurations.
    pub(crate) sources: Vec<Source>,
    pub(crate) columns: Vec<Column>,
}

impl Sheet {
    pub(crate) fn new(
        name: &str,
        layout: Layout,
        builders: Vec<ColumnBuilder>,
        lines: Vec<u32>,
    ) -> Result<Self> {
        let mut kept = Vec::new();
        for (mut builder, number) in builders.into_iter().zip(1..) {
            if builder.name.is_empty() {
                if builder.is_blank() {
                    continue;
                }
                builder.name = format!("column {number}");
            }
            kept.push(builder);
        }
        if let Some(twice) = kept.iter().map(|builder| &builder.name).duplicates().next() {
            bail!("{name}: two columns are named {}; give each a name of its own", quoted(twice));
        }
        // A workbook may hold numbers as text, in any spelling.
        let known = Marks { point: layout == Layout::Listing, comma: false };
        let sources = vec![Source { name: name.into(), layout, lines }];
        Ok(Self { sources, columns: builder::finish(kept, known) })
    }

    pub(crate) fn rows(&self) -> usize {
        self.sources[0].lines.len()
    }

    /// Keeps the given rows, in the given order.
    pub(crate) fn take(&mut self, rows: &[u32]) {
        for source in &mut self.sources {
            source.lines = rows.iter().map(|&row| source.lines[row as usize]).collect();
        }
        self.columns.iter_mut().for_each(|column| column.take(rows));
    }

    pub(crate) fn name(&self) -> String {
        self.sources.iter().map(|source| &source.name).join(" and ")
    }

    pub(crate) fn place(&self, row: usize, column: &Column) -> String {
        format!("{}, column {}", self.sources[column.source].place(row), quoted(&column.name))
    }

    /// The column with this name or, failing that, the only one that differs from it in case.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let name = tidy(name);
        let names = || self.columns.iter().map(|column| column.name.as_str());
        names().position(|known| known == name).or_else(|| {
            let name = name.to_lowercase();
            names().positions(|known| known.to_lowercase() == name).exactly_one().ok()
        })
    }

    /// The column that the study names in `parameter`.
    pub(crate) fn require(&self, name: &str, parameter: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| missing_column(&[self], name, parameter))
    }

    pub(crate) fn refuse_ambiguous(&self, column: &Column) -> Result<()> {
        if column.cells.contains(&Cell::Ambiguous)
            && let Some(row) = (0..self.rows()).find(|&row| column.cell(row) == Cell::Ambiguous)
        {
            let text = column.text(row);
            bail!(
                "{}: {} could be {} or {}; save the file with decimal points and no thousands separators",
                self.place(row, column),
                quoted(text),
                text.replace(',', "."),
                text.replace([',', '.'], ""),
            );
        }
        Ok(())
    }
}

pub(crate) fn check_size(name: &str, rows: usize, columns: usize) -> Result<()> {
    if rows.saturating_mul(columns) > MAX_CELLS {
        bail!("{name}: the table has more than {MAX_CELLS} cells; split it, or leave out columns");
    }
    Ok(())
}

pub(crate) fn missing_column(sheets: &[&Sheet], name: &str, parameter: &str) -> Error {
    // Properties stand last, and are what a study most often names.
    let names = sheets.iter().flat_map(|sheet| &sheet.columns).map(|column| &column.name).rev();
    Error(format!(
        "{}: `{parameter}` names {}, but there is no such column{}",
        sheets.iter().map(|sheet| sheet.name()).join(" and "),
        quoted(name),
        spelling::hint(name, names)
    ))
}

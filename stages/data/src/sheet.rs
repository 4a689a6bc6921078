//! The raw table that every file format is read into.

mod cell;
mod column;
mod typed;

use itertools::Itertools;

pub(crate) use cell::{Cell, Marks, Numeral};
pub(crate) use column::{Column, ColumnBuilder, Role, tidy};
pub use typed::Values;

use crate::Result;
use crate::error::{bail, quoted};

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

/// Named columns of cells, and where in its file each row stands.
#[derive(Clone, Debug)]
pub struct Sheet {
    /// The file, for messages.
    pub(crate) name: String,
    pub(crate) layout: Layout,
    pub(crate) columns: Vec<Column>,
    /// The line or row number of each row.
    pub(crate) lines: Vec<u32>,
}

impl Sheet {
    pub(crate) fn new(
        name: &str,
        layout: Layout,
        builders: Vec<ColumnBuilder>,
        lines: Vec<u32>,
    ) -> Result<Self> {
        if lines.is_empty() {
            bail!("{name}: found no rows of data; check that the file was saved whole");
        }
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
        let known = Marks { point: layout != Layout::Delimited, comma: false };
        Ok(Self { name: name.into(), layout, columns: column::finish(kept, known), lines })
    }

    pub(crate) fn rows(&self) -> usize {
        self.lines.len()
    }

    /// Keeps the given rows, in the given order.
    pub(crate) fn take(&mut self, rows: &[u32]) {
        self.lines = rows.iter().map(|&row| self.lines[row as usize]).collect();
        self.columns.iter_mut().for_each(|column| column.take(rows));
    }

    /// `line 7` or `row 7`, as an editor or a spreadsheet shows it.
    pub(crate) fn line(&self, row: usize) -> String {
        let unit = if self.layout == Layout::Typed { "row" } else { "line" };
        format!("{unit} {}", self.lines[row])
    }

    pub(crate) fn place(&self, row: usize, column: &Column) -> String {
        format!("{}, {}, column {}", self.name, self.line(row), quoted(&column.name))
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

//! The raw table that every file format is read into.

mod builder;
mod column;
mod field;
mod limits;
mod lookalikes;
mod memory;
mod naming;
mod rewriting;
mod stack;
mod summaries;
mod texts;
mod typed;
pub(crate) mod units;

use itertools::Itertools;
use knobwise_wording::{quoted, refuse};

pub(crate) use builder::{ColumnBuilder, tidy};
pub(crate) use column::{Column, Occurring, Role};
pub(crate) use field::{Field, Marks, Numeral};
pub(crate) use limits::check_size;
pub(crate) use lookalikes::Lookalike;
pub use lookalikes::are_spelled_alike;
pub use memory::MemoryClaim;
pub(crate) use memory::check_memory;
pub(crate) use naming::missing_column;
pub use typed::TypedSheet;

use crate::Result;

/// How a file holds its rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Lines of text.
    Delimited,
    /// Rows of typed fields.
    Typed,
    /// Rows that name their selected options, so one that is never selected has no column.
    Listing,
    /// The entries that a benchmarking tool wrote. Its reader says what each column is.
    Results,
}

impl Layout {
    /// What its rows are counted in, as an editor or a spreadsheet shows them.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Delimited | Self::Listing => "line",
            Self::Typed => "row",
            Self::Results => "result",
        }
    }
}

/// The columns of [`Layout::Results`] that hold the seconds taken, and why an entry has none.
pub(crate) const TIME: &str = "time";
pub(crate) const FAILURE: &str = "failure";

/// A file that a sheet has columns from.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// For messages.
    pub name: String,
    pub layout: Layout,
    /// The line or row number of each row of the sheet.
    lines: Vec<u32>,
    /// If it is several files below each other: their names and layouts, and which has each row.
    files: Vec<(String, Layout)>,
    file_of_row: Vec<u32>,
}

impl Source {
    /// Such as `line 7`, and with the file if there are several.
    pub fn line(&self, row: usize) -> String {
        match self.file_of_row.get(row).map(|&file| &self.files[file as usize]) {
            Some((name, layout)) => format!("{name}, {} {}", layout.unit(), self.lines[row]),
            None => format!("{} {}", self.layout.unit(), self.lines[row]),
        }
    }

    pub fn place(&self, row: usize) -> String {
        match self.files.is_empty() {
            true => format!("{}, {}", self.name, self.line(row)),
            false => self.line(row),
        }
    }
}

/// Named columns of fields, and where in its file each row stands.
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
    ) -> Self {
        let kept = naming::with_distinct_names(builders);
        // A workbook may hold numbers as text, in any spelling.
        let known = Marks { point: layout == Layout::Listing, comma: false };
        let (files, file_of_row) = Default::default();
        let sources = vec![Source { name: name.into(), layout, lines, files, file_of_row }];
        Self { sources, columns: builder::finish(kept, known) }
    }

    pub fn rows(&self) -> usize {
        self.sources[0].lines.len()
    }

    /// What the column that `parameter` names holds, in the order of the file. Empty fields hold nothing.
    pub fn distinct_texts(&self, name: &str, parameter: &'static str) -> Result<Vec<String>> {
        let column = &self.columns[self.require(name, parameter)?];
        self.refuse_damaged(column)?;
        let texts = column.occurring().map(|value| value.text).filter(|text| !text.is_empty());
        Ok(texts.map(String::from).collect())
    }

    /// Keeps the given rows, in the given order.
    pub(crate) fn take(&mut self, rows: &[u32]) {
        for source in &mut self.sources {
            for of_row in [&mut source.lines, &mut source.file_of_row] {
                *of_row =
                    rows.iter().filter_map(|&row| of_row.get(row as usize)).copied().collect();
            }
        }
        self.columns.iter_mut().for_each(|column| column.take(rows));
    }

    pub(crate) fn holds_results(&self) -> bool {
        self.sources[0].layout == Layout::Results
    }

    pub(crate) fn name(&self) -> String {
        self.sources.iter().map(|source| &source.name).join(" and ")
    }

    pub(crate) fn place(&self, row: usize, column: &Column) -> String {
        format!("{}, column {}", self.sources[column.source].place(row), quoted(&column.name))
    }

    pub(crate) fn refuse_damaged(&self, column: &Column) -> Result<()> {
        if let Some(damage) = &column.damage {
            refuse!(
                "{}: the column {} cannot be read ({damage})",
                self.sources[column.source].name, quoted(&column.name);
                "save it again as numbers or text, or `ignore` it"
            );
        }
        Ok(())
    }

    /// For a column whose numbers are needed.
    pub(crate) fn refuse_unreadable(&self, column: &Column) -> Result<()> {
        self.refuse_damaged(column)?;
        if column.fields.contains(&Field::Ambiguous)
            && let Some(row) = (0..self.rows()).find(|&row| column.field(row) == Field::Ambiguous)
        {
            let text = column.text(row);
            refuse!(
                "{}: {} could be {} or {}",
                self.place(row, column),
                quoted(text),
                text.replace(',', "."),
                text.replace([',', '.'], "");
                "save the file with decimal points and no thousands separators"
            );
        }
        Ok(())
    }
}

//! What text tables and worksheets share: a header somewhere near the top, then rows.

use foldhash::HashSet;
use knobwise_wording::{counted, refuse};

use super::header;
use crate::Result;
use crate::sheet::{ColumnBuilder, Layout, Numeral, Role, Sheet, check_memory, check_size};

/// How many rows at the top are looked at to tell the separator and the header.
pub(super) const PREVIEW: usize = 50;

pub(super) fn is_filled(field: &str) -> bool {
    !field.trim_start().is_empty()
}

/// Builds a sheet from the rows of a file, skipping empty rows and whatever is above the header.
pub(super) struct Grid<'a> {
    name: &'a str,
    layout: Layout,
    /// The first rows, held back until the header is known.
    preview: Vec<(u32, Vec<String>)>,
    header_line: u32,
    /// The columns up to the last that has a name.
    columns: Vec<ColumnBuilder>,
    lines: Vec<u32>,
    /// At most so many rows and fields follow, if that is known.
    room: (usize, usize),
}

impl<'a> Grid<'a> {
    pub fn new(name: &'a str, layout: Layout) -> Self {
        let (preview, columns, lines, room) = Default::default();
        Self { name, layout, preview, header_line: 0, columns, lines, room }
    }

    /// Columns that grow leave copies behind, and fresh memory takes longer than parsing.
    pub fn expecting(self, rows: usize, fields: usize) -> Self {
        Self { room: (rows, fields), ..self }
    }

    pub fn push<'c>(
        &mut self,
        line: u32,
        fields: impl Iterator<Item = &'c str> + Clone,
    ) -> Result<()> {
        if !fields.clone().any(is_filled) {
            return Ok(());
        }
        if !self.columns.is_empty() {
            return self.push_data(line, fields);
        }
        check_size(self.name, 1, fields.clone().count())?;
        self.preview.push((line, fields.map(str::to_owned).collect()));
        if self.preview.len() == PREVIEW { self.find_header() } else { Ok(()) }
    }

    /// `written` gives [`ColumnBuilder::written`] by a column's position.
    pub fn finish(
        mut self,
        mut written: impl FnMut(usize) -> Option<HashSet<String>>,
    ) -> Result<Sheet> {
        if self.columns.is_empty() {
            self.find_header()?;
        }
        if self.layout == Layout::Typed {
            check_memory(self.name, self.lines.len(), self.lines.len() * self.columns.len(), 0)?;
        }
        self.columns.iter_mut().enumerate().for_each(|(at, column)| column.written = written(at));
        Ok(Sheet::new(self.name, self.layout, self.columns, self.lines))
    }

    fn find_header(&mut self) -> Result<()> {
        let preview = std::mem::take(&mut self.preview);
        let mut rows = preview[header::position(&preview)..].iter();
        let Some((line, names)) = rows.next() else {
            refuse!("{}: the file is empty", self.name; "check that it was saved whole");
        };
        let mut filled = names.iter().filter(|name| is_filled(name));
        if filled.all(|name| Numeral::parse(name.trim()).is_some()) {
            refuse!(
                "{}, line {line}: found numbers where the header should be", self.name;
                "put a row with a name for each column above the data"
            );
        }
        if let [(_, first), (_, second), ..] = rows.as_slice()
            && header::gives_units(first, second)
        {
            rows.next();
        }
        // Unless most names are missing, a field beyond the last is a fault of its row.
        let is_sparse = 2 * header::width(names) <= header::extent(names);
        let below = rows.clone().next().filter(|_| is_sparse);
        let count =
            header::extent(names).max(below.map_or(0, |(_, fields)| header::extent(fields)));
        let name = |at: usize| names.get(at).map_or("", String::as_str);
        self.columns = (0..count).map(|at| ColumnBuilder::new(name(at), Role::Unknown)).collect();
        let expected = self.room.0.min(self.room.1 / count.max(1));
        self.columns.iter_mut().for_each(|column| column.codes.reserve_exact(expected));
        self.lines.reserve_exact(expected);
        self.header_line = *line;
        rows.try_for_each(|(line, fields)| self.push_data(*line, fields.iter().map(String::as_str)))
    }

    fn push_data<'c>(
        &mut self,
        line: u32,
        fields: impl Iterator<Item = &'c str> + Clone,
    ) -> Result<()> {
        self.lines.push(line);
        let rows = self.lines.len();
        check_size(self.name, rows, self.columns.len())?;
        let mut rest = fields.clone();
        self.columns.iter_mut().zip(&mut rest).for_each(|(column, field)| column.push(field));
        if self.layout == Layout::Typed {
            self.columns.iter_mut().for_each(|column| column.fill(rows, ""));
        }
        if rest.any(is_filled) || self.columns.last().is_some_and(|last| last.codes.len() < rows) {
            let (unit, cure) = match self.layout {
                Layout::Typed => ("row", "name every column"),
                _ => (
                    "line",
                    "give every row one field a column, with quotes round a field that holds the separator",
                ),
            };
            refuse!(
                "{}, {unit} {line}: found {}, but the header in {unit} {} names {}",
                self.name,
                counted(fields.count(), "field"),
                self.header_line,
                counted(self.columns.len(), "column");
                "{cure}"
            );
        }
        Ok(())
    }
}

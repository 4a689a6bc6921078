//! Excel workbooks.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use foldhash::{HashMap, HashSet};
use knobwise_wording::{Message, listed, message, refuse};

use super::grid::Grid;
use crate::sheet::{Layout, Numeral, check_size, tidy};
use crate::{Result, Sheet};

/// The most that the format allows.
const MAX_COLUMNS: usize = 16_384;

/// Reads the one visible worksheet that holds a table. Others may hold notes or charts.
pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Sheet> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|error| unreadable(name, error))?;
    let visible = workbook.sheets_metadata().iter().filter(|sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
    });
    let titles: Vec<String> = visible.map(|sheet| sheet.name.clone()).collect();
    let mut tables = Vec::new();
    for title in &titles {
        let (sheet, wide_rows) = read_worksheet(name, &mut workbook, title);
        if wide_rows > 2 || titles.len() == 1 {
            tables.push((title, sheet));
        }
    }
    if tables.len() > 1 {
        let titles = listed(tables.iter().map(|(title, _)| title));
        refuse!(
            "{name}: the worksheets {titles} each hold a table";
            "hide all but one, or save it as CSV"
        );
    }
    match tables.pop() {
        Some((_, sheet)) => sheet,
        None => refuse!(
            "{name}: no visible worksheet holds a table";
            "check that it was saved whole"
        ),
    }
}

fn unreadable(name: &str, error: XlsxError) -> Message {
    message!(
        "{name}: not a readable xlsx workbook ({error})";
        "save it as xlsx or CSV, and unpack a zip archive first"
    )
}

/// The sheet, and how many of its rows have several fields.
fn read_worksheet(
    name: &str,
    workbook: &mut Xlsx<Cursor<&[u8]>>,
    title: &str,
) -> (Result<Sheet>, usize) {
    let mut wide_rows = 0;
    let mut read = || {
        let regions = workbook.merge_cells_by_sheet_name(title);
        let mut merged = Merged::new(regions.map_err(|error| unreadable(name, error))?);
        let mut written = HashMap::<usize, HashSet<String>>::default();
        let mut fields =
            workbook.worksheet_cells_reader(title).map_err(|error| unreadable(name, error))?;
        let mut grid = Grid::new(name, Layout::Typed);
        let (mut current, mut texts) = (0, Vec::<String>::new());
        loop {
            let field = fields.next_cell().map_err(|error| unreadable(name, error))?;
            let position = field.as_ref().map(calamine::Cell::get_position);
            if position.is_none_or(|(row, _)| row != current) {
                wide_rows += usize::from(texts.iter().filter(|text| !text.is_empty()).count() > 1);
                merged.fill(current, &mut texts);
                grid.push(current.saturating_add(1), texts.iter().map(String::as_str))?;
                texts.clear();
            }
            let (Some(field), Some((row, column))) = (field, position) else {
                return grid.finish(|column| Some(written.remove(&column).unwrap_or_default()));
            };
            current = row;
            let text = text_of(field.get_value());
            if !text.is_empty() {
                let column = (column as usize).min(MAX_COLUMNS);
                check_size(name, row as usize, column)?;
                let is_stored = matches!(field.get_value(), DataRef::Int(_) | DataRef::Float(_));
                if !is_stored && Numeral::parse(&tidy(&text)).is_some() {
                    written.entry(column).or_default().insert(tidy(&text).into());
                }
                texts.resize(texts.len().max(column + 1), String::new());
                texts[column] = text;
            }
        }
    };
    (read(), wide_rows)
}

/// Fields that are merged downwards, as pandas writes the levels of an index. Only the top one
/// holds the value. Those merged sideways are titles, and stay one field.
struct Merged {
    /// The last row of each, by its first row and column.
    ends: HashMap<(u32, u32), u32>,
    /// By column, the last row and the text of those that have begun.
    open: BTreeMap<usize, (u32, String)>,
}

impl Merged {
    fn new(regions: Vec<Dimensions>) -> Self {
        let tall = regions.iter().filter(|region| region.end.0 > region.start.0);
        Self {
            ends: tall.map(|region| (region.start, region.end.0)).collect(),
            open: BTreeMap::new(),
        }
    }

    fn fill(&mut self, row: u32, texts: &mut Vec<String>) {
        if self.ends.is_empty() || texts.is_empty() {
            return;
        }
        self.open.retain(|_, (end, _)| *end >= row);
        for (&column, (_, text)) in &self.open {
            texts.resize(texts.len().max(column + 1), String::new());
            texts[column].clone_from(text);
        }
        for (column, text) in texts.iter().enumerate() {
            if let Some(&end) = self.ends.get(&(row, column as u32)) {
                self.open.insert(column, (end, text.clone()));
            }
        }
    }
}

fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(integer) => integer.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::Error(error) => error.to_string(),
        // As text, since a count of days would pass for a measurement.
        DataRef::DateTime(time) if time.is_duration() => format!("{} days", time.as_f64()),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
    }
}

//! Excel workbooks.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use knobwise_expr::spelling::listed;

use super::grid::Grid;
use crate::error::bail;
use crate::sheet::{Layout, check_size};
use crate::{Error, Result, Sheet};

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
        bail!(
            "{name}: the worksheets {titles} each hold a table; hide all but one, or save it as CSV"
        );
    }
    match tables.pop() {
        Some((_, sheet)) => sheet,
        None => bail!("{name}: no visible worksheet holds a table; check that it was saved whole"),
    }
}

fn unreadable(name: &str, error: XlsxError) -> Error {
    Error(format!(
        "{name}: not a readable xlsx workbook ({error}); save it as xlsx or CSV, and unpack a zip archive first"
    ))
}

/// The sheet, and how many of its rows have several cells.
fn read_worksheet(
    name: &str,
    workbook: &mut Xlsx<Cursor<&[u8]>>,
    title: &str,
) -> (Result<Sheet>, usize) {
    let mut wide_rows = 0;
    let mut read = || {
        let mut cells =
            workbook.worksheet_cells_reader(title).map_err(|error| unreadable(name, error))?;
        let mut grid = Grid::new(name, Layout::Typed);
        let (mut current, mut texts) = (0, Vec::<String>::new());
        loop {
            let cell = cells.next_cell().map_err(|error| unreadable(name, error))?;
            let position = cell.as_ref().map(calamine::Cell::get_position);
            if position.is_none_or(|(row, _)| row != current) {
                wide_rows += usize::from(texts.iter().filter(|text| !text.is_empty()).count() > 1);
                grid.push(current.saturating_add(1), texts.iter().map(String::as_str))?;
                texts.clear();
            }
            let (Some(cell), Some((row, column))) = (cell, position) else { return grid.finish() };
            current = row;
            let text = text_of(cell.get_value());
            if !text.is_empty() {
                let column = (column as usize).min(MAX_COLUMNS);
                check_size(name, row as usize, column)?;
                texts.resize(texts.len().max(column + 1), String::new());
                texts[column] = text;
            }
        }
    };
    (read(), wide_rows)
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

//! CSV and TSV, and SPL Conqueror's lines of selected options.

use csv::{ReaderBuilder, StringRecord};
use knobwise_wording::{message, refuse};

use super::Lines;
use super::grid::{Grid, PREVIEW, is_filled};
use super::listing::Listing;
use crate::sheet::{Layout, Numeral, check_memory};
use crate::{Result, Sheet};

/// The name given to the one value of a line of selected options, which the file leaves unnamed.
const UNNAMED_PROPERTY: &str = "performance";

pub(super) fn read(name: &str, text: &str) -> Result<Sheet> {
    let rows = preview(text, b';');
    if rows.iter().any(|row| row.len() > 1) && rows.iter().all(lists_options) {
        return read_listing(name, text);
    }
    // Of equals the last wins: a comma may be a decimal mark, and a semicolon may be text.
    let separators = b"|,;\t".iter().copied();
    let separator = separators.max_by_key(|&mark| fit(&preview(text, mark))).unwrap_or(b',');
    let count = |mark: u8| memchr::memchr_iter(mark, text.as_bytes()).count();
    let lines = count(b'\n').max(count(b'\r'));
    let fields = lines + count(separator);
    check_memory(name, lines, fields, text.len())?;
    let mut grid = Grid::new(name, Layout::Delimited).expecting(lines, fields);
    each_record(name, text, separator, |line, record| grid.push(line, record.iter().map(unwrap)))?;
    grid.finish(|_| None)
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

fn preview(text: &str, separator: u8) -> Vec<StringRecord> {
    let head = &text[..text.floor_char_boundary(1 << 20)];
    let records = reader(head, separator).into_records().flatten();
    records.filter(|record| record.iter().any(is_filled)).take(PREVIEW).collect()
}

fn is_number(field: &str) -> bool {
    Numeral::parse(field.trim()).is_some()
}

/// The right separator sets free the most numbers and, failing that, splits the most rows.
fn fit(rows: &[StringRecord]) -> (usize, usize) {
    let split = || rows.iter().filter(|row| row.len() > 1);
    (split().flatten().filter(|field| is_number(field)).count(), split().count())
}

fn each_record(
    name: &str,
    text: &str,
    separator: u8,
    mut visit: impl FnMut(u32, &StringRecord) -> Result<()>,
) -> Result<()> {
    let (mut reader, mut record) = (reader(text, separator), StringRecord::new());
    let mut lines = Lines::new(text);
    while reader.read_record(&mut record).map_err(|error| message!("{name}: {error}"))? {
        // The reader's position lies before the empty lines that it skipped.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let source =
            text[start..reader.position().byte() as usize].trim_start_matches(['\r', '\n']);
        let end = reader.position().byte() as usize;
        let line = lines.at(end - source.len());
        // The reader lets an open quote swallow the rest of the file.
        if end == text.len()
            && record.iter().next_back().is_some_and(|field| field.contains(['\r', '\n']))
            && source.matches('"').count() % 2 == 1
        {
            refuse!("{name}, line {line}: a quote is never closed"; "close it or remove it");
        }
        visit(line, &record)?;
    }
    Ok(())
}

/// Removes the quotes that a space after the separator hid from the reader, and the apostrophe
/// that keeps a spreadsheet from taking a text for a formula.
#[inline]
fn unwrap(field: &str) -> &str {
    match field.as_bytes() {
        [b'\'', ..]
            if field[1..].trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) =>
        {
            &field[1..]
        }
        [b' ', .., b'"'] => field
            .trim_start()
            .strip_prefix('"')
            .and_then(|field| field.strip_suffix('"'))
            .unwrap_or(field),
        _ => field,
    }
}

/// Whether a record is `name;name;…;value`.
fn lists_options(record: &StringRecord) -> bool {
    let mut fields = record.iter().rev().filter(|field| is_filled(field));
    fields.next().is_some_and(is_number) && !fields.any(is_number)
}

fn read_listing(name: &str, text: &str) -> Result<Sheet> {
    let mut listing = Listing::new(name, Layout::Listing);
    each_record(name, text, b';', |line, record| {
        let mut fields = record.iter().filter(|field| is_filled(field));
        let Some(value) = fields.next_back() else { return Ok(()) };
        listing.begin_row(line)?;
        fields.try_for_each(|option| listing.select(option))?;
        // This format has no thousands separators.
        listing.set_property(UNNAMED_PROPERTY, &value.replace(',', "."))
    })?;
    listing.finish()
}

//! Between the sheets that files are read into and the frames that stages pass on.

use anyhow::{Context, Result};
use knobwise_data::{MemoryClaim, Sheet, TypedSheet, is_parquet, is_unnamed_index, unpack};
use knobwise_engine::InputFile;
use knobwise_frame::{Column, Frame, ParquetColumn, ParquetFile, Scalar, Values};
use knobwise_wording::{Message, message, quoted};

/// A table in any format. `name` is for messages.
pub fn read_sheet(name: &str, bytes: &[u8]) -> Result<Sheet> {
    let bytes = unpack(name, bytes)?;
    if !is_parquet(&bytes) {
        return Ok(Sheet::read(name, &bytes)?);
    }
    let (file, mut sheet) = open_parquet(name, &bytes)?;
    for ParquetColumn { name, is_index, values } in data_columns(&file) {
        match values {
            Ok(values) => sheet.add(&name, values, is_index),
            Err(damage) => sheet.add_damaged(&name, damage.to_string()),
        }
    }
    Ok(sheet.finish())
}

pub(super) fn values_of_column(file: &InputFile, column: &str) -> Result<Vec<String>> {
    let _claim = MemoryClaim::begin();
    let mut sheet = read_sheet(&file.name, &file.read()?)?;
    sheet.drop_summaries()?;
    Ok(sheet.distinct_texts(column, "each")?)
}

/// A table in any format, as a frame. Parquet keeps its types; other columns get the narrowest that fits.
pub fn read_frame(name: &str, bytes: &[u8]) -> Result<Frame> {
    let bytes = unpack(name, bytes)?;
    if !is_parquet(&bytes) {
        return frame_of(&Sheet::read(name, &bytes)?, &[]);
    }
    let (frame, notes) = parquet_frame(name, &bytes, &[])?;
    notes.first().map_or(Ok(frame), |note| Err(note.clone().at(name).into()))
}

/// The same for a table that people keep: without its totals or unreadable columns, and with notes.
/// The columns `text` are never numbers.
pub fn read_results(name: &str, bytes: &[u8], text: &[String]) -> Result<(Frame, Vec<Message>)> {
    let bytes = unpack(name, bytes)?;
    if is_parquet(&bytes) {
        return parquet_frame(name, &bytes, text);
    }
    let mut sheet = Sheet::read(name, &bytes)?;
    let notes = sheet.drop_summaries()?.into_iter().collect();
    Ok((frame_of(&sheet, text)?, notes))
}

/// The file, and an empty sheet of its size.
fn open_parquet<'a>(name: &'a str, bytes: &'a [u8]) -> Result<(ParquetFile<'a>, TypedSheet<'a>)> {
    let file = ParquetFile::open(bytes)
        .with_context(|| message!("{name}: cannot be read as Parquet"; "save or copy it again"))?;
    let sheet = TypedSheet::new(name, file.rows(), file.width())?;
    Ok((file, sheet))
}

/// All but the row numbers that pandas saves.
fn data_columns<'a>(file: &'a ParquetFile) -> impl Iterator<Item = ParquetColumn> + 'a {
    file.columns().filter(|column| {
        !(is_unnamed_index(&column.name) && matches!(column.values, Ok(Values::Int(_))))
    })
}

fn parquet_frame(name: &str, bytes: &[u8], text: &[String]) -> Result<(Frame, Vec<Message>)> {
    let (file, _) = open_parquet(name, bytes)?;
    let mut notes = Vec::new();
    let readable = |ParquetColumn { name, values, .. }| {
        let note = |damage| message!("the column {} cannot be read ({damage})", quoted(&name));
        let values = values.map_err(|damage| notes.push(note(damage))).ok()?;
        let spelled = |entry: Scalar| (entry != Scalar::Null).then(|| entry.to_string());
        Some(match text.contains(&name) {
            true => Column::new(&name, values.iter().map(spelled)),
            false => Column { name, values },
        })
    };
    let frame = Frame::from_lazy(file.rows(), &mut data_columns(&file).filter_map(readable))?;
    Ok((frame, notes))
}

fn frame_of(sheet: &Sheet, text: &[String]) -> Result<Frame> {
    Ok(itertools::process_results(sheet.typed_columns(text), |mut columns| {
        Frame::from_lazy(sheet.rows(), &mut columns)
    })??)
}

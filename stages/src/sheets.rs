//! Between the sheets that files are read into and the frames that stages pass on.

use anyhow::{Context, Result};
use knobwise_data::{Sheet, TypedSheet, Values as Typed, is_parquet, unpack};
use knobwise_frame::{Column, Frame, Values};

/// A table in any format. `name` is for messages.
pub fn read_sheet(name: &str, bytes: &[u8]) -> Result<Sheet> {
    let bytes = unpack(name, bytes)?;
    if !is_parquet(&bytes) {
        return Ok(Sheet::read(name, &bytes)?);
    }
    let mut sheet = TypedSheet::default();
    let mut add = |Column { name, values }| sheet.add(&name, typed(values));
    Frame::each_parquet_column(&bytes, &mut add).with_context(|| unreadable(name))?;
    Ok(sheet.finish(name)?)
}

/// The same as a frame. Parquet keeps its types; other columns get the narrowest that fits.
pub fn read_frame(name: &str, bytes: &[u8]) -> Result<Frame> {
    let bytes = unpack(name, bytes)?;
    if is_parquet(&bytes) {
        return Frame::from_parquet(&bytes).with_context(|| unreadable(name));
    }
    Ok(Frame::new(Sheet::read(name, &bytes)?.to_columns()?.into_iter().map(column).collect())?)
}

fn unreadable(name: &str) -> String {
    format!("{name}: cannot be read as Parquet")
}

fn column((name, values): (String, Typed)) -> Column {
    match values {
        Typed::Truths(values) => Column::new(name, values),
        Typed::Integers(values) => Column::new(name, values),
        Typed::Numbers(values) => Column::new(name, values),
        Typed::Texts(values) => Column { name, values: Values::Text(values) },
    }
}

fn typed(values: Values) -> Typed {
    match values {
        Values::Bool(values) => Typed::Truths(values),
        Values::Int(values) => Typed::Integers(values),
        Values::Float(values) => Typed::Numbers(values),
        Values::Text(values) => Typed::Texts(values),
    }
}

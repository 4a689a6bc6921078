//! Between the sheets that files are read into and the frames that stages pass on.

use anyhow::{Context, Result};
use knobwise_data::{Sheet, Values as Typed};
use knobwise_frame::{Column, Frame, Values};

/// A table in any format. `name` is for messages.
pub fn read_sheet(name: &str, bytes: &[u8]) -> Result<Sheet> {
    match parquet_or_sheet(name, bytes)? {
        Read::Sheet(sheet) => Ok(sheet),
        Read::Frame(frame) => sheet_of(name, &frame),
    }
}

/// The same as a frame. Parquet keeps its types; other columns get the narrowest that fits.
pub fn read_frame(name: &str, bytes: &[u8]) -> Result<Frame> {
    let column = |(name, values): (String, Typed)| match values {
        Typed::Truths(values) => Column::new(name, values),
        Typed::Integers(values) => Column::new(name, values),
        Typed::Numbers(values) => Column::new(name, values),
        Typed::Texts(values) => Column::new(name, values),
    };
    match parquet_or_sheet(name, bytes)? {
        Read::Sheet(sheet) => {
            Ok(Frame::new(sheet.to_columns()?.into_iter().map(column).collect())?)
        }
        Read::Frame(frame) => Ok(frame),
    }
}

enum Read {
    Sheet(Sheet),
    Frame(Frame),
}

fn parquet_or_sheet(name: &str, bytes: &[u8]) -> Result<Read> {
    let bytes = knobwise_data::unpack(name, bytes)?;
    Ok(if knobwise_data::is_parquet(&bytes) {
        let frame = Frame::from_parquet(bytes.into_owned());
        Read::Frame(frame.with_context(|| format!("{name}: cannot be read as Parquet"))?)
    } else {
        Read::Sheet(Sheet::read(name, &bytes)?)
    })
}

fn sheet_of(name: &str, frame: &Frame) -> Result<Sheet> {
    let typed = |name: &str| {
        let values = match frame.values(name).expect("the frame has its own columns") {
            Values::Bool(values) => Typed::Truths(values),
            Values::Int(values) => Typed::Integers(values),
            Values::Float(values) => Typed::Numbers(values),
            Values::Text(values) => {
                Typed::Texts(values.iter().map(|text| text.as_deref().map(Into::into)).collect())
            }
        };
        (name.to_owned(), values)
    };
    Ok(Sheet::from_columns(name, frame.names().into_iter().map(typed))?)
}

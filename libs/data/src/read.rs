//! From the bytes of a file to a sheet. The content tells the format; the name is for messages.

mod archive;
mod delimited;
mod grid;
mod header;
mod json;
mod listing;
mod printed;
mod workbook;
mod xml;

use std::borrow::Cow;

pub use archive::unpack;

use knobwise_wording::refuse;

use crate::{Result, Sheet};

/// Whether unpacked bytes are a Parquet file, which the caller reads into typed columns.
pub fn is_parquet(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PAR1") && (bytes.ends_with(b"PAR1") || bytes.contains(&0))
}

impl Sheet {
    /// Reads CSV, TSV, xlsx, JSON or SPL Conqueror's files, plain or in `.gz` or `.tar.gz`.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        let bytes = unpack(name, bytes)?;
        if bytes.starts_with(b"PK\x03\x04") {
            return workbook::read(name, &bytes);
        }
        let text = decode(name, &bytes)?;
        if json::begins(&text) {
            return json::read(name, &text);
        }
        if printed::begins(&text) {
            return printed::read(name, &text);
        }
        if xml::begins(&text) {
            return xml::read(name, &text);
        }
        json::refuse_below_text(name, &text)?;
        delimited::read(name, &text)
    }
}

/// UTF-8, or the UTF-16 that a byte-order mark announces.
fn decode<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = Lines::new(&text).at(text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        refuse!(
            "{name}, line {line}: found bytes that are not UTF-8 text";
            "save the file as CSV UTF-8, xlsx or Parquet"
        );
    }
    Ok(text)
}

/// The line numbers of ascending byte offsets, in one pass over the text.
struct Lines<'a> {
    bytes: &'a [u8],
    end: u8,
    offset: usize,
    line: u32,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str) -> Self {
        let end = if text.contains('\n') { b'\n' } else { b'\r' };
        Self { bytes: text.as_bytes(), end, offset: 0, line: 1 }
    }

    fn at(&mut self, offset: usize) -> u32 {
        let offset = offset.clamp(self.offset, self.bytes.len());
        self.line += self.bytes[self.offset..offset]
            .iter()
            .map(|&byte| u32::from(byte == self.end))
            .sum::<u32>();
        self.offset = offset;
        self.line
    }
}

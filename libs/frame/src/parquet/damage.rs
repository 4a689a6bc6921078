//! Polars trusts a Parquet file: it allocates whatever a header says, and panics on the rest.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use knobwise_wording::{Message, message};
use polars_parquet::read::{ColumnChunkMetadata, FileMetadata};
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;
use polars_parquet_format::{FileMetaData, PageHeader};

use crate::Result;

/// The most bytes that a page may unpack to. Writers aim at a megabyte.
const LARGEST_PAGE: i64 = 1 << 30;

/// The most entries that the lists of one column may have in a group of rows.
const MOST_ENTRIES: i64 = 1 << 26;

fn damaged(part: &str) -> Message {
    message!("its {part} is damaged")
}

/// Reads the footer with a parser that bounds its allocations.
pub(super) fn check_footer(bytes: &[u8]) -> Result<()> {
    let parse = || {
        let (body, length) = bytes.strip_suffix(b"PAR1")?.split_last_chunk()?;
        let footer = &body[body.len().checked_sub(u32::from_le_bytes(*length) as usize)?..];
        let mut input = TCompactInputProtocol::new(footer, 64 * footer.len());
        FileMetaData::read_from_in_protocol(&mut input).ok()
    };
    parse().map(drop).ok_or_else(|| damaged("footer"))
}

pub(super) fn check_rows(metadata: &FileMetadata) -> Result<()> {
    let rows: u128 = metadata.row_groups.iter().map(|group| group.num_rows() as u128).sum();
    if rows == metadata.num_rows as u128 { Ok(()) } else { Err(damaged("count of rows")) }
}

/// The bytes of a column in a group of `rows`, if the sizes of its pages agree with the footer.
pub(super) fn checked_pages<'a>(
    bytes: &'a [u8],
    chunk: &ColumnChunkMetadata,
    rows: usize,
) -> Result<&'a [u8]> {
    let check = || {
        let range = chunk.byte_range();
        let stored = bytes.get(range.start as usize..range.end as usize)?;
        let (mut rest, mut left) = (stored, chunk.num_values());
        let is_list = chunk.descriptor().descriptor.max_rep_level > 0;
        (left == rows as i64 || (is_list && left <= MOST_ENTRIES)).then_some(())?;
        while left > 0 {
            let mut input = TCompactInputProtocol::new(&mut rest, 2 * stored.len() + 1024);
            let page = PageHeader::read_from_in_protocol(&mut input).ok()?;
            let size = i64::from(page.uncompressed_page_size);
            let entries = page.dictionary_page_header.map_or(0, |header| header.num_values);
            let values = page.data_page_header.map(|header| header.num_values);
            let values = values.or(page.data_page_header_v2.map(|header| header.num_values));
            let values = i64::from(values.unwrap_or(0));
            let fits = (0..=LARGEST_PAGE).contains(&size)
                && (0..=size).contains(&entries.into())
                && (0..=left).contains(&values);
            fits.then_some(())?;
            left -= values;
            rest = rest.get(usize::try_from(page.compressed_page_size).ok()?..)?;
        }
        Some(stored)
    };
    check().ok_or_else(|| damaged("list of pages"))
}

/// Turns a panic into an error, and keeps its message off the terminal.
pub(super) fn without_panic<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    thread_local!(static IS_READING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_READING.get() {
                report(panic);
            }
        }));
    });
    IS_READING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_READING.set(false);
    outcome.unwrap_or_else(|_| Err(damaged("content")))
}

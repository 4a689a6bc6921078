//! A pack's log: batches of entries, each batch with a checksum.
//!
//! A batch is `MAGIC`, the payload's length (4 bytes, little-endian), the first 16 bytes of the
//! payload's BLAKE3 hash, and the payload: entries in postcard's encoding, back to back.

use serde::{Deserialize, Serialize};

use crate::{Digest, Key};

const MAGIC: &[u8; 8] = b"\xffknobwse";
const CHECKSUM: usize = 16;

/// Where a blob lies in its pack.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Extent {
    pub offset: u64,
    pub stored: u64,
    pub compressed: bool,
}

/// The order of the variants is part of the format.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Entry<'a> {
    Blob(Digest, Extent),
    Record {
        key: Key,
        output: Digest,
        is_observation: bool,
        detail: &'a [u8],
    },
    Journal(&'a [u8]),
    /// Damage that has been reported. A blob at that place is no longer offered.
    Reported {
        file: &'a str,
        offset: u64,
    },
    Seal,
}

pub(crate) fn append(entry: &Entry, payload: &mut Vec<u8>) {
    postcard::to_io(entry, payload).expect("writing to a vector cannot fail");
}

pub(crate) fn batch(payload: &[u8]) -> Vec<u8> {
    let length = (payload.len() as u32).to_le_bytes();
    [MAGIC, &length[..], &blake3::hash(payload).as_bytes()[..CHECKSUM], payload].concat()
}

/// Hands every sound entry to `visit`, and returns the offsets of the unsound stretches.
/// The end of an unsealed log may be torn without counting as one.
pub(crate) fn read<'a>(log: &'a [u8], sealed: bool, mut visit: impl FnMut(Entry<'a>)) -> Vec<u64> {
    let mut damaged = Vec::new();
    let mut offset = 0;
    let mut saw_seal = false;
    while offset < log.len() {
        let Some((mut payload, rest)) = split_batch(&log[offset..]) else {
            let next = memchr::memmem::find(&log[offset + 1..], MAGIC);
            if sealed || next.is_some() {
                damaged.push(offset as u64);
            }
            offset = next.map_or(log.len(), |next| offset + 1 + next);
            continue;
        };
        while let Ok((entry, more)) = postcard::take_from_bytes(payload) {
            saw_seal |= matches!(entry, Entry::Seal);
            visit(entry);
            payload = more;
        }
        offset = log.len() - rest.len();
    }
    if sealed && !saw_seal && damaged.is_empty() {
        damaged.push(log.len() as u64);
    }
    damaged
}

fn split_batch(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, bytes) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    let (checksum, bytes) = bytes.split_first_chunk::<CHECKSUM>()?;
    let (payload, rest) = bytes.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    blake3::hash(payload).as_bytes().starts_with(checksum).then_some((payload, rest))
}

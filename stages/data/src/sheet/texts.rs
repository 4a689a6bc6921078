//! Distinct texts in one buffer: a column of measurements has nearly one for each row.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

#[derive(Clone, Debug, Default)]
pub(crate) struct Texts {
    buffer: String,
    ends: Vec<usize>,
}

impl Texts {
    pub fn get(&self, code: usize) -> &str {
        let start = code.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.buffer[start..self.ends[code]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|code| self.get(code))
    }
}

#[derive(Default)]
pub(crate) struct Interner {
    pub texts: Texts,
    /// Hashes and codes. With the hash at hand, neither a miss nor growth reads a text.
    table: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl Interner {
    pub fn code(&mut self, text: &str) -> u32 {
        let hash = self.hasher.hash_one(text) as u32;
        let widened = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let texts = &mut self.texts;
        let is_it = |&(other, code): &(u32, u32)| other == hash && texts.get(code as usize) == text;
        let entry = self.table.entry(widened(hash), is_it, |&(hash, _)| widened(hash));
        let add = || {
            texts.buffer.push_str(text);
            texts.ends.push(texts.buffer.len());
            (hash, texts.ends.len() as u32 - 1)
        };
        entry.or_insert_with(add).get().1
    }
}

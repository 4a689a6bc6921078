//! Texts in one buffer: a column of measurements has nearly one for each row.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A table of more would leave the processor's cache, for texts that hardly ever come again.
const MOST_REMEMBERED: usize = 1 << 13;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Texts {
    buffer: String,
    ends: Vec<usize>,
}

impl Texts {
    #[inline]
    pub fn get(&self, code: usize) -> &str {
        let start = code.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.buffer[start..self.ends[code]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|code| self.get(code))
    }

    /// Makes room for `count` in all that are like those so far, if there is any.
    fn expect(&mut self, count: usize) {
        let more = count.saturating_sub(self.ends.len());
        let length = 1 + self.buffer.len() / self.ends.len().max(1);
        let _ = (self.buffer.try_reserve(more * length), self.ends.try_reserve(more));
    }

    /// Returns its code.
    pub fn push(&mut self, text: &str) -> u32 {
        self.buffer.push_str(text);
        self.ends.push(self.buffer.len());
        self.ends.len() as u32 - 1
    }
}

/// Gives each of the first few thousand texts one code. Any further text gets a new one each time.
#[derive(Default)]
pub(crate) struct Interner {
    pub texts: Texts,
    codes: HashTable<u32>,
    hasher: RandomState,
    /// How many texts in a row were new.
    misses: usize,
}

impl Interner {
    /// The column may come to have `rows`.
    #[inline]
    pub fn code(&mut self, text: &str, rows: usize) -> u32 {
        let Self { texts, codes, hasher, misses } = self;
        // Such as measurements, which are not even worth looking up.
        if *misses > MOST_REMEMBERED {
            return texts.push(text);
        }
        let hash = hasher.hash_one(text);
        if let Some(&code) = codes.find(hash, |&code| texts.get(code as usize) == text) {
            *misses = 0;
            return code;
        }
        *misses += 1;
        if *misses > MOST_REMEMBERED {
            texts.expect(rows);
        }
        let code = texts.push(text);
        if codes.len() < MOST_REMEMBERED {
            codes.insert_unique(hash, code, |&code| hasher.hash_one(texts.get(code as usize)));
        }
        code
    }
}

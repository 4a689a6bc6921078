//! Sets of small numbers as slices of words.

/// So many words are worked on at once, in vector registers.
pub const BLOCK: usize = 8;

/// Whole blocks of words with room for `bits`.
pub fn words_for(bits: usize) -> usize {
    bits.div_ceil(64).next_multiple_of(BLOCK).max(BLOCK)
}

/// The set of all numbers below `end`, in so many `words`.
pub fn below(end: usize, words: usize) -> Vec<u64> {
    let word = |at: usize| !u64::MAX.unbounded_shl(end.saturating_sub(64 * at).min(64) as u32);
    (0..words).map(word).collect()
}

pub fn has(set: &[u64], bit: u32) -> bool {
    set[bit as usize / 64] >> (bit % 64) & 1 == 1
}

pub fn put(set: &mut [u64], bit: u32, present: bool) {
    let word = &mut set[bit as usize / 64];
    *word = *word & !(1 << (bit % 64)) | u64::from(present) << (bit % 64);
}

pub fn count(set: &[u64]) -> usize {
    set.iter().filter(|&&word| word != 0).map(|word| word.count_ones() as usize).sum()
}

/// Ascending.
pub fn members(words: impl IntoIterator<Item = u64>) -> impl Iterator<Item = u32> {
    let (mut words, mut word, mut end) = (words.into_iter(), 0u64, 0);
    std::iter::from_fn(move || {
        while word == 0 {
            (word, end) = (words.next()?, end + 64);
        }
        let bit = end - 64 + word.trailing_zeros();
        word &= word - 1;
        Some(bit)
    })
}

pub fn intersect(into: &mut [u64], left: &[u64], right: &[u64]) {
    into.iter_mut()
        .zip(left.iter().zip(right))
        .for_each(|(into, (left, right))| *into = left & right);
}

/// Keeps the members above `bit`.
pub fn keep_above(set: &mut [u64], bit: u32) {
    set[..bit as usize / 64].fill(0);
    set[bit as usize / 64] &= u64::MAX << (bit % 64) << 1;
}

/// Sets of one size, one after another.
#[derive(Clone)]
pub struct Matrix {
    pub words: usize,
    pub all: Vec<u64>,
}

impl Matrix {
    pub fn new(sets: usize, bits: usize) -> Self {
        let words = words_for(bits);
        Self { words, all: vec![0; sets * words] }
    }

    pub fn set(&self, index: u32) -> &[u64] {
        &self.all[index as usize * self.words..][..self.words]
    }

    pub fn set_mut(&mut self, index: u32) -> &mut [u64] {
        &mut self.all[index as usize * self.words..][..self.words]
    }
}

//! What a quality needs to know of a set of rows, in whole numbers.
//!
//! Whole numbers add up exactly, so rules for the same rows have exactly the same quality.

pub use crate::target::BINS;

#[derive(Clone, Copy)]
pub struct Tally {
    pub size: u32,
    /// The rows in each bin of the target.
    pub bins: [u32; BINS],
    /// The weights of the layers, summed over the rows in them.
    pub sum: i64,
}

impl Tally {
    pub const EMPTY: Self = Self { size: 0, bins: [0; BINS], sum: 0 };

    /// The tally of the rows that are not in `part`.
    pub fn without(&self, part: &Self) -> Self {
        let bins = std::array::from_fn(|bin| self.bins[bin] - part.bins[bin]);
        Self { size: self.size - part.size, bins, sum: self.sum - part.sum }
    }
}

/// Rows that each add `weight` to a tally's sum, and one to a bin if there is one.
#[derive(Clone)]
pub struct Layer {
    pub bin: Option<usize>,
    pub weight: i64,
    pub first_word: usize,
    pub words: Vec<u64>,
}

impl Layer {
    pub fn new(bin: Option<usize>, weight: i64) -> Self {
        Self { bin, weight, first_word: 0, words: Vec::new() }
    }

    /// Adds a row that comes after all earlier ones.
    pub fn push(&mut self, row: usize) {
        if self.words.is_empty() {
            self.first_word = row / 64;
        }
        self.words.resize(row / 64 - self.first_word + 1, 0);
        self.words[row / 64 - self.first_word] |= 1 << (row % 64);
    }
}

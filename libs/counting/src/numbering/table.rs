//! Counts by size, as a polynomial with large coefficients.

use std::ops::{Mul, Range, SubAssign};

use num_bigint::BigUint;
use num_traits::{Euclid, ToPrimitive};

/// The counts stand side by side in one long number, so that one carry loop multiplies them all.
#[derive(Default)]
pub struct Table {
    pub sizes: Range<u64>,
    /// The words of each count, the lowest first.
    width: usize,
    words: Vec<u64>,
}

impl Table {
    /// One way, of size 0.
    pub fn unit() -> Self {
        Self { sizes: 0..1, width: 1, words: vec![1] }
    }

    pub fn zeros(sizes: Range<u64>, width: usize) -> Self {
        Self { words: vec![0; (sizes.end - sizes.start) as usize * width], sizes, width }
    }

    pub fn is_narrow(&self) -> bool {
        self.width <= 1
    }

    /// `size` is one of the table's, here and below.
    fn words_of(&self, size: u64) -> &[u64] {
        &self.words[(size - self.sizes.start) as usize * self.width..][..self.width]
    }

    pub fn count<N: Number>(&self, size: u64) -> N {
        N::from_words(self.words_of(size))
    }

    pub fn has(&self, size: u64) -> bool {
        self.words_of(size).iter().any(|&word| word != 0)
    }

    /// The steps of [`Self::add_product`] for a table of this `width`.
    pub fn steps_of_product([small, large]: [&Self; 2], width: usize) -> u64 {
        let multipliers = small.words.iter().filter(|&&word| word != 0).count() as u64;
        multipliers.saturating_mul((large.sizes.end - large.sizes.start) * width as u64)
    }

    /// Adds the product of two tables, with `shift` added to its sizes. The sums must fit.
    pub fn add_product(&mut self, [small, large]: [&Self; 2], shift: u64) {
        let mut widened = Self::zeros(large.sizes.clone(), self.width);
        let kept = self.width.min(large.width);
        for (to, from) in widened.words.chunks_mut(self.width).zip(large.words.chunks(large.width))
        {
            to[..kept].copy_from_slice(&from[..kept]);
        }
        let first = (small.sizes.start + large.sizes.start + shift - self.sizes.start) as usize;
        for (place, count) in (first..).zip(small.words.chunks(small.width)) {
            for (at, &multiplier) in count.iter().enumerate().filter(|(_, word)| **word != 0) {
                let words = &mut self.words[place * self.width + at..];
                let mut carry = 0;
                for (word, &other) in words.iter_mut().zip(&widened.words) {
                    (*word, carry) = other.carrying_mul_add(multiplier, *word, carry);
                }
                for word in words.iter_mut().skip(widened.words.len()) {
                    if carry == 0 {
                        break;
                    }
                    (*word, carry) = 1u64.carrying_mul_add(carry, *word, 0);
                }
            }
        }
    }
}

/// Most counts fit a word, and are then far quicker to calculate with.
pub trait Number: Euclid + Mul<Output = Self> + Ord + for<'a> SubAssign<&'a Self> {
    fn from_words(words: &[u64]) -> Self;
    fn narrowed(self) -> Result<u64, BigUint>;
}

impl Number for u64 {
    fn from_words(words: &[u64]) -> Self {
        words[0]
    }

    fn narrowed(self) -> Result<u64, BigUint> {
        Ok(self)
    }
}

impl Number for BigUint {
    fn from_words(words: &[u64]) -> Self {
        Self::new(words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect())
    }

    fn narrowed(self) -> Result<u64, BigUint> {
        self.to_u64().ok_or(self)
    }
}

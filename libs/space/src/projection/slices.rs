//! Some rows as bit sets, so that 64 of them are tested at once.

use crate::Configurations;
use crate::option::Literal;

/// For each position, a set of rows for each bit of their levels.
pub struct Slices {
    /// The number of bits, and then their words: all those of the first 64 rows, and so on.
    positions: Vec<(usize, Vec<u64>)>,
}

impl Slices {
    pub fn new(listing: &Configurations, rows: &[u32]) -> Self {
        let slice = |position: usize| {
            let levels = || rows.iter().map(|&row| listing.row(row as usize)[position]);
            let bits = (u32::BITS - levels().max().unwrap_or(0).leading_zeros()) as usize;
            let mut words = vec![0; rows.len().div_ceil(64) * bits];
            for (at, level) in levels().enumerate() {
                for (bit, word) in words[at / 64 * bits..][..bits].iter_mut().enumerate() {
                    *word |= u64::from(level >> bit & 1) << (at % 64);
                }
            }
            (bits, words)
        };
        Self { positions: (0..listing.options().len()).map(slice).collect() }
    }

    /// Gives for the `n`th 64 rows those in which `literal` holds.
    pub fn test(&self, literal: Literal) -> impl Fn(u32) -> u64 {
        let (bits, words) = &self.positions[literal.position];
        let possible = if u64::from(literal.level) >> bits == 0 { u64::MAX } else { 0 };
        let negation = if literal.negated { u64::MAX } else { 0 };
        move |block| {
            let agree = |equal: u64, (bit, word): (usize, &u64)| {
                equal & (word ^ u64::from(literal.level >> bit & 1).wrapping_sub(1))
            };
            let own = &words[block as usize * bits..][..*bits];
            own.iter().enumerate().fold(possible, agree) ^ negation
        }
    }
}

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
        let mut seen = vec![0; listing.options().len()];
        for &row in rows {
            seen.iter_mut().zip(listing.row(row as usize)).for_each(|(seen, level)| *seen |= level);
        }
        let bits = seen.into_iter().map(|seen| (u32::BITS - seen.leading_zeros()) as usize);
        let mut positions: Vec<_> =
            bits.map(|bits| (bits, Vec::with_capacity(rows.len().div_ceil(64) * bits))).collect();
        let mut block = vec![[0; 64]; positions.len()];
        for rows in rows.chunks(64) {
            for (at, &row) in rows.iter().enumerate() {
                let levels = block.iter_mut().zip(listing.row(row as usize));
                levels.for_each(|(levels, &level)| levels[at] = level);
            }
            for ((bits, words), levels) in positions.iter_mut().zip(&block) {
                let levels = || levels[..rows.len()].iter().enumerate();
                let word =
                    |bit| levels().map(|(at, level)| u64::from(level >> bit & 1) << at).sum();
                words.extend((0..*bits).map::<u64, _>(word));
            }
        }
        Self { positions }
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

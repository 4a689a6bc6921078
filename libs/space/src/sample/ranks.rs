//! Random numbers below a count of any size.

use foldhash::{HashMap, HashSet};
use knobwise_numeric::Random;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// A stream of ranks in `0..count`, each exactly uniform among those that are left.
pub enum Ranks {
    /// A Fisher-Yates shuffle that remembers only the places that it has changed.
    Deck { left: usize, moved: HashMap<usize, usize> },
    /// Too many ever to run out, so a repeat is simply drawn again.
    Endless { count: BigUint, seen: HashSet<BigUint> },
}

impl Ranks {
    pub fn new(count: BigUint) -> Self {
        // The same bound on every platform, so that the same seed gives the same rows.
        match count.to_u32() {
            Some(count) => Self::Deck { left: count as usize, moved: HashMap::default() },
            None => Self::Endless { count, seen: HashSet::default() },
        }
    }

    pub fn next(&mut self, random: &mut Random) -> Option<BigUint> {
        match self {
            Self::Deck { left: 0, .. } => None,
            Self::Deck { left, moved } => {
                let place = random.below(*left);
                *left -= 1;
                let last = moved.get(left).copied().unwrap_or(*left);
                Some(moved.insert(place, last).unwrap_or(place).into())
            }
            Self::Endless { count, seen } => loop {
                let words = count.bits().div_ceil(32);
                let bits = BigUint::new((0..words).map(|_| random.bits() as u32).collect());
                let rank = bits >> (32 * words - count.bits());
                if rank < *count && seen.insert(rank.clone()) {
                    return Some(rank);
                }
            },
        }
    }
}

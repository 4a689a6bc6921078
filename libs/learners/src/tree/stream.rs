//! A random stream cheap enough to start afresh in every node of a tree.

use knobwise_numeric::Random;

/// SplitMix64. Branching by tree index and by path makes a node's choices independent of how
/// many trees are grown, and how deep.
#[derive(Clone, Copy)]
pub(crate) struct Stream(u64);

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline(always)]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl Stream {
    pub fn new(seed: u64, label: &str) -> Self {
        Self(Random::new(seed, label).bits())
    }

    #[inline(always)]
    pub fn branch(self, index: u64) -> Self {
        Self(self.priority(index))
    }

    /// A random number that belongs to `index` and does not advance the stream.
    #[inline(always)]
    pub fn priority(self, index: u64) -> u64 {
        mix(self.0 ^ (index + 1).wrapping_mul(0xd1b5_4a32_d192_ed03))
    }

    /// Uniform in `0..bound`, but for a bias of `bound / 2^64`.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA);
        ((u128::from(mix(self.0)) * bound as u128) >> 64) as usize
    }
}

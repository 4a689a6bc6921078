//! Random streams that are the same on every platform and in every release.
//!
//! Only the generator comes from a library: `rand` may change its ranges and shuffles in any
//! minor release, which would silently redraw published samples.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

#[derive(Clone)]
pub struct Random(ChaCha8Rng);

impl Random {
    /// The stream of a `seed` parameter for one purpose. Other labels give independent streams.
    pub fn new(seed: u64, label: &str) -> Self {
        let key =
            blake3::Hasher::new().update(&seed.to_le_bytes()).update(label.as_bytes()).finalize();
        Self(ChaCha8Rng::from_seed(key.into()))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Exactly uniform in `0..bound`, by Lemire's multiply-and-reject.
    ///
    /// # Panics
    /// If `bound` is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        assert!(bound > 0, "no integer is below 0");
        let bound = bound as u64;
        loop {
            let product = u128::from(self.bits()) * u128::from(bound);
            let low = product as u64;
            if low >= bound || low >= bound.wrapping_neg() % bound {
                return (product >> 64) as usize;
            }
        }
    }

    /// Uniform in `[0, 1)`.
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Standard normal, by Box and Muller.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - self.unit())).sqrt();
        radius * libm::cos(std::f64::consts::TAU * self.unit())
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// Keeps `most` of `rows`, ascending.
    pub fn thin(&mut self, rows: &mut Vec<u32>, most: usize) {
        self.shuffle(rows);
        rows.truncate(most);
        rows.sort_unstable();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streams_are_pinned() {
        let mut random = Random::new(7, "test");
        let mut items = [0, 1, 2, 3, 4, 5];
        random.shuffle(&mut items);
        assert_eq!(
            format!("{items:?} {} {}", random.below(1000), random.normal()),
            "[5, 0, 1, 3, 4, 2] 438 -1.489222255095485"
        );
    }
}

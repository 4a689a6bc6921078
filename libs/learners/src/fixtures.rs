//! Made-up tables for tests.

use knobwise_numeric::{Feature, Features, Random};

use crate::Training;

pub struct Table {
    pub features: Features,
    pub target: Vec<f64>,
}

impl Table {
    /// Column `i` is uniform over `0..levels[i]`.
    pub fn random(
        seed: u64,
        rows: usize,
        levels: &[usize],
        target: impl Fn(&[f64]) -> f64,
    ) -> Self {
        let mut random = Random::new(seed, "fixture");
        let mut draw = |&levels: &usize| random.below(levels) as f64;
        let values: Vec<Vec<f64>> =
            (0..rows).map(|_| levels.iter().map(&mut draw).collect()).collect();
        Self::of(&values, target)
    }

    pub fn of(rows: &[Vec<f64>], target: impl Fn(&[f64]) -> f64) -> Self {
        let column = |index: usize| {
            let values: Vec<f64> = rows.iter().map(|row| row[index]).collect();
            Feature::from_values(format!("x{index}"), &values)
        };
        let features = Features::new(rows.len(), (0..rows[0].len()).map(column).collect());
        Self { features, target: rows.iter().map(|row| target(row)).collect() }
    }

    pub fn training(&self) -> Training<'_> {
        Training { features: &self.features, target: &self.target, seed: 0 }
    }
}

/// Positive, and different for almost every row.
pub fn rugged(row: &[f64]) -> f64 {
    let wave = |(index, value): (usize, &f64)| libm::sin(value * (index + 1) as f64 + row[0]);
    20.0 + row.iter().enumerate().map(wave).sum::<f64>()
}

/// The Shapley interaction index of the players in the bit set `of`, by its definition.
pub fn shapley_index(players: u32, of: u32, worth: impl Fn(u32) -> f64) -> f64 {
    let factorial = |count: u32| (1..=count).map(f64::from).product::<f64>();
    let others = players - of.count_ones();
    let term = |known: u32| {
        let size = (known & !of).count_ones();
        let sign = if (of & !known).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 };
        sign * factorial(size) * factorial(others - size) / factorial(others + 1) * worth(known)
    };
    (0..1 << players).map(term).sum()
}

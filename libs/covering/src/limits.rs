//! What is refused as too large, and how much work is spent on the rest.

use itertools::Itertools;

use crate::{Literal, Refusal};

/// The most combinations of fewer than `t` values. The time of a scan grows with them.
pub const MAX_SHORTER_COMBINATIONS: f64 = 50e6;
/// The most rows times values. Each is a bit in several places.
pub const MAX_CELLS: u64 = 4_000_000_000;

/// A combination takes at most one value from each group.
pub fn check_combinations(groups: impl Iterator<Item = usize>, t: usize) -> Result<(), Refusal> {
    let mut ways = vec![0.0; t];
    ways[0] = 1.0;
    for size in groups {
        (1..t).rev().for_each(|chosen| ways[chosen] += ways[chosen - 1] * size as f64);
    }
    match ways.iter().sum::<f64>() {
        shorter if shorter > MAX_SHORTER_COMBINATIONS => Err(Refusal::Combinations(shorter)),
        _ => Ok(()),
    }
}

/// The same for values as the caller has them. A negated one goes with most others.
pub fn check_values(values: &[Literal], t: usize) -> Result<(), Refusal> {
    let group = |value: &Literal| (value.variable(), value.is_negated().then_some(value.level()));
    check_combinations(values.iter().map(group).sorted().dedup_with_count().map(|own| own.0), t)
}

pub fn check_cells(rows: usize, values: usize) -> Result<(), Refusal> {
    if rows as u64 * values as u64 > MAX_CELLS {
        return Err(Refusal::Cells { rows, values });
    }
    Ok(())
}

/// In steps, such as reading a clause. A processor takes about a billion a second.
#[derive(Clone, Copy)]
pub struct Budget {
    pub total: u64,
    /// For getting rid of one row.
    pub patience: u64,
}

impl Budget {
    /// Grows faster than the first array does, so that small ones take a blink, up to a ceiling.
    pub fn new(rows: usize, values: usize, t: usize, effort: f64) -> Self {
        let (cells, depth) = (rows as f64 * values as f64, t.clamp(2, 3) as f64 - 1.0);
        let patience = (50.0 * cells * cells.sqrt()).clamp(1e7, 1e9) * depth * depth;
        let total = (4.0 * patience).min(4e9 * depth);
        Self { total: (effort * total) as u64, patience: (effort * patience) as u64 }
    }
}

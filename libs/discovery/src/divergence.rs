//! How far a subgroup's target is from that of its table.

use fixedbitset::FixedBitSet;

use crate::target::{ascending, equal_frequency_bins, midranks};

/// A table's target in bins of equal frequency.
pub struct Histogram {
    bin_of_row: Vec<u32>,
    counts: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Divergence {
    /// The Kullback-Leibler divergence of the subgroup's histogram from the table's, in nats.
    pub kl: f64,
    /// `kl` times the subgroup's share of the rows to the power γ.
    pub wkl: f64,
}

impl Histogram {
    pub fn new(target: &[f64], bins: usize) -> Self {
        let bin_of_row = equal_frequency_bins(&midranks(target, &ascending(target)), bins);
        let mut counts = vec![0; bins];
        bin_of_row.iter().for_each(|&bin| counts[bin as usize] += 1);
        Self { bin_of_row, counts }
    }

    /// Zero for a subgroup without rows.
    pub fn divergence(&self, members: &FixedBitSet, gamma: f64) -> Divergence {
        let mut counts = vec![0_u32; self.counts.len()];
        members.ones().for_each(|row| counts[self.bin_of_row[row] as usize] += 1);
        let (size, rows) = (members.count_ones(..) as f64, self.bin_of_row.len().max(1) as f64);
        let term = |(&ours, &all): (&u32, &u32)| {
            let share = f64::from(ours) / size;
            share * libm::log(share / (f64::from(all) / rows))
        };
        let occupied = counts.iter().zip(&self.counts).filter(|&(&ours, _)| ours > 0);
        let kl = occupied.map(term).fold(0.0, |sum, term| sum + term).max(0.0);
        Divergence { kl, wkl: libm::pow(size / rows, gamma) * kl }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quarter_of_the_bins_diverges_by_the_logarithm_of_four() {
        let histogram = Histogram::new(&(0..64).map(f64::from).collect::<Vec<_>>(), 16);
        let of = |rows: Vec<usize>| histogram.divergence(&rows.into_iter().collect(), 0.5);
        let top = of((48..64).collect());
        assert!((top.kl - libm::log(4.0)).abs() < 1e-12 && (top.wkl - top.kl / 2.0).abs() < 1e-12);
        assert_eq!(of((0..64).step_by(4).collect()), Divergence { kl: 0.0, wkl: 0.0 });
        assert_eq!(of(Vec::new()), Divergence { kl: 0.0, wkl: 0.0 });
    }
}

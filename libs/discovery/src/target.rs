//! Views of the target: sorted, ranked, standardized and binned.

/// An integer that sorts like `value`.
pub fn sortable(value: f64) -> i64 {
    let bits = (value + 0.0).to_bits() as i64;
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

/// The rows by ascending value; equal values keep their order.
pub fn ascending(values: &[f64]) -> Vec<u32> {
    let mut keyed: Vec<(i64, u32)> = values.iter().map(|&value| sortable(value)).zip(0..).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, row)| row).collect()
}

/// Each row's rank, from ½ to `rows − ½`; equal values share the mean of theirs.
pub fn midranks(values: &[f64], ascending: &[u32]) -> Vec<f64> {
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0.0);
    for tied in ascending.chunk_by(|&a, &b| values[a as usize] == values[b as usize]) {
        tied.iter().for_each(|&row| ranks[row as usize] = below + tied.len() as f64 / 2.0);
        below += tied.len() as f64;
    }
    ranks
}

/// The most bins that rules are scored on.
pub const BINS: usize = 16;

/// A small table gets fewer bins, as it cannot pay for learning a fine histogram.
pub fn bins_for(rows: usize) -> usize {
    (rows / 8).clamp(2, BINS)
}

/// Each row's bin among `bins` of equal frequency. Equal values share a bin.
pub fn equal_frequency_bins(midranks: &[f64], bins: usize) -> Vec<u32> {
    midranks.iter().map(|rank| (rank * bins as f64 / midranks.len() as f64) as u32).collect()
}

/// The values with mean 0 and variance 1. They must not all be equal.
pub fn standardize(values: &[f64]) -> Vec<f64> {
    let scale = Scale::of(values.iter().map(|&value| (value, 1)));
    values.iter().map(|&value| scale.standardize(value)).collect()
}

/// A mean and a standard deviation, in units of the largest value so that no square overflows.
pub struct Scale {
    unit: f64,
    mean: f64,
    deviation: f64,
}

impl Scale {
    /// From values that are not all equal, and how often each occurs.
    pub fn of(values: impl Iterator<Item = (f64, u32)> + Clone) -> Self {
        let unit = values.clone().fold(0.0, |unit, (value, _)| value.abs().max(unit));
        let weighted = values.map(|(value, count)| (value / unit, f64::from(count)));
        let rows: f64 = weighted.clone().map(|(_, count)| count).sum();
        let mean = weighted.clone().map(|(value, count)| value * count).sum::<f64>() / rows;
        let squares: f64 =
            weighted.map(|(value, count)| (value - mean) * (value - mean) * count).sum();
        Self { unit, mean, deviation: (squares / rows).sqrt() }
    }

    pub fn standardize(&self, value: f64) -> f64 {
        (value / self.unit - self.mean) / self.deviation
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_values_share_a_bin_at_either_end() {
        let bins = |values: &[f64]| equal_frequency_bins(&midranks(values, &ascending(values)), 4);
        assert_eq!(bins(&[3.0, -1.0, -2.0, 0.5]), [3, 1, 0, 2]);
        assert_eq!(bins(&[0.0, -0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 9.0]), [1, 1, 1, 1, 1, 1, 1, 3]);
        assert_eq!(bins(&[0.0, 9.0, 9.0, 9.0, 9.0, 9.0, 9.0, 9.0]), [0, 2, 2, 2, 2, 2, 2, 2]);
    }

    #[test]
    fn standardizing_survives_the_ends_of_the_number_range() {
        assert_eq!(standardize(&[-f64::MAX, f64::MAX]), [-1.0, 1.0]);
        assert_eq!(standardize(&[0.0, 5e-324]), [-1.0, 1.0]);
    }
}

//! The exact ties of a target that has no noise, or is rounded.
//!
//! Equal values share a bin, so a table whose ties are broken can have other subgroups.

use itertools::Itertools;

pub(crate) struct Ties {
    /// The distinct measured values, ascending.
    known: Vec<f64>,
    /// The share of the measurements that equal another. About as many new rows have a known value.
    share: f64,
}

impl Ties {
    pub fn among(measured: &[f64]) -> Self {
        let counted = measured.iter().copied().sorted_by(f64::total_cmp).dedup_with_count();
        let (counts, known): (Vec<usize>, Vec<f64>) = counted.unzip();
        let tied: usize = counts.into_iter().filter(|&count| count > 1).sum();
        Self { known, share: tied as f64 / measured.len().max(1) as f64 }
    }

    /// Moves that share of the unknown values, the relatively nearest, onto a known one.
    pub fn restore(&self, values: &mut [f64]) {
        if self.share == 0.0 {
            return;
        }
        let nearest = |(row, &value): (usize, &f64)| {
            let above = self.known.partition_point(|&known| known < value);
            let beside = self.known[above.saturating_sub(1)..].iter().take(2);
            let known = *beside.min_by(|a, b| (*a - value).abs().total_cmp(&(*b - value).abs()))?;
            let gap = (known - value).abs() / known.abs().max(value.abs());
            (known != value).then_some((gap, row, known))
        };
        let mut moves = values.iter().enumerate().filter_map(nearest).collect_vec();
        moves.sort_by(|a, b| a.0.total_cmp(&b.0));
        moves.truncate((self.share * moves.len() as f64).round() as usize);
        moves.into_iter().for_each(|(_, row, known)| values[row] = known);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn as_many_values_become_known_ones_as_measurements_are_tied() {
        let restored = |measured: &[f64]| {
            let mut values = [0.99, 1.0, 1.5, 2.01, 7.0];
            Ties::among(measured).restore(&mut values);
            values
        };
        assert_eq!(restored(&[1.0, 2.0, 3.0]), [0.99, 1.0, 1.5, 2.01, 7.0]);
        assert_eq!(restored(&[2.0, 1.0, 3.0, 1.0]), [1.0, 1.0, 1.5, 2.0, 7.0]);
        assert_eq!(restored(&[2.0, 1.0, 2.0, 1.0]), [1.0, 1.0, 1.0, 2.0, 2.0]);
    }
}

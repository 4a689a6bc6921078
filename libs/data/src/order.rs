//! Configurations in ascending order.

use knobwise_space::{ConfigOption, Configurations};

/// The indexes that sort some rows. Equal rows keep their order.
pub(crate) struct Order {
    pub indexes: Vec<u32>,
    /// Where in `indexes` each distinct row starts.
    starts: Vec<u32>,
}

impl Order {
    pub fn new(options: &[ConfigOption], rows: &Configurations) -> Self {
        let widths: Vec<u32> =
            options.iter().map(|option| option.levels().next_power_of_two().ilog2()).collect();
        // Most rows fit into one integer with their index, which sorts many times faster.
        let packed = |(index, row): (u32, &[u32])| {
            let levels = row.iter().zip(&widths);
            levels.fold(0, |key, (&level, width)| key << width | u128::from(level)) << 32
                | u128::from(index)
        };
        let width: u32 = widths.iter().sum();
        if width <= 32 {
            let mut shifts = widths.clone();
            shifts.iter_mut().rfold(32, |below, shift| below + std::mem::replace(shift, below));
            let packed = |(index, row): (u32, &[u32])| {
                let parts = row.iter().zip(&shifts);
                let parts = parts.map(|(&level, &shift)| u64::from(level).wrapping_shl(shift));
                parts.fold(u64::from(index), |key, part| key | part)
            };
            let mut keys: Vec<u64> = (0..).zip(rows.iter()).map(packed).collect();
            keys.sort_unstable();
            Self::of_sorted(&keys, |&key| key as u32, |left, right| left >> 32 == right >> 32)
        } else if width <= 96 {
            let mut keys: Vec<u128> = (0..).zip(rows.iter()).map(packed).collect();
            keys.sort_unstable();
            Self::of_sorted(&keys, |&key| key as u32, |left, right| left >> 32 == right >> 32)
        } else {
            let row = |&index: &u32| rows.row(index as usize);
            let mut indexes: Vec<u32> = (0..rows.len() as u32).collect();
            indexes.sort_by_key(row);
            Self::of_sorted(&indexes, |&index| index, |left, right| row(left) == row(right))
        }
    }

    fn of_sorted<T>(items: &[T], index: impl Fn(&T) -> u32, same: impl Fn(&T, &T) -> bool) -> Self {
        let starts = (0..items.len()).filter(|&at| at == 0 || !same(&items[at - 1], &items[at]));
        Self {
            indexes: items.iter().map(index).collect(),
            starts: starts.map(|at| at as u32).collect(),
        }
    }

    /// For each distinct row, the indexes of its copies.
    pub fn groups(&self) -> impl Iterator<Item = &[u32]> {
        let ends = self.starts.iter().skip(1).map(|&end| end as usize).chain([self.indexes.len()]);
        self.starts.iter().zip(ends).map(|(&start, end)| &self.indexes[start as usize..end])
    }
}

#[cfg(test)]
mod tests {
    use knobwise_space::Domain;

    use super::*;

    #[test]
    fn narrow_and_wide_rows_are_grouped_alike() {
        for width in [2, 16, 17, 48, 49] {
            let options = vec![ConfigOption::new("n", Domain::numeric([1.0, 2.0, 3.0])); width];
            let mut columns = vec![[1, 0, 1, 2, 1]; width];
            columns[width - 1] = [2, 2, 0, 0, 2];
            let order = Order::new(&options, &Configurations::from_columns(5, &columns));
            assert_eq!(order.groups().collect::<Vec<_>>(), [&[1][..], &[2], &[0, 4], &[3]]);
        }
    }
}

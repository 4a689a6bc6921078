//! The groups of an option's values that are compared.

use std::cmp::Reverse;

use itertools::Itertools;
use ndarray::Array1;

use crate::Variable;

/// Of a variable without an order. Rarer values are not compared.
const MOST_VALUES: usize = 64;
/// A single row shows no spread.
const LEAST_ROWS: usize = 2;

/// The levels from `first` to `last`, both of which were measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Class {
    pub first: u32,
    pub last: u32,
}

impl Class {
    pub(crate) fn of(level: u32) -> Self {
        Self { first: level, last: level }
    }

    pub(crate) fn holds(self, level: u32, variable: &Variable) -> bool {
        (self.first..=self.last).contains(&level)
            && (Some(level) != variable.off || self == Self::of(level))
    }

    /// 1 for its rows, and 0 for the others.
    pub(crate) fn indicator(self, variable: &Variable) -> Array1<f64> {
        variable.levels.iter().map(|&level| f64::from(self.holds(level, variable))).collect()
    }
}

/// The levels that occur, ascending, each with its number of rows.
pub(crate) fn level_counts(variable: &Variable) -> Vec<(usize, u32)> {
    variable.levels.iter().copied().sorted_unstable().dedup_with_count().collect()
}

/// Ascending, after the class of `off`. Some rows may be in none.
pub(crate) fn classes(variable: &Variable) -> Vec<Class> {
    let (off, mut on): (Vec<_>, Vec<_>) =
        level_counts(variable).into_iter().partition(|(_, level)| Some(*level) == variable.off);
    let single = |(count, level)| (count >= LEAST_ROWS).then(|| Class::of(level));
    let off = off.into_iter().filter(|_| !variable.is_conditional).filter_map(single);
    if variable.is_ordered {
        return off.chain(ranges(&on)).collect();
    }
    on.sort_by_key(|&(count, _)| Reverse(count));
    off.chain(on.into_iter().take(MOST_VALUES).filter_map(single).sorted()).collect()
}

/// Neighbouring levels, in ranges of about equally many rows. More rows allow more ranges.
fn ranges(counts: &[(usize, u32)]) -> Vec<Class> {
    let rows: usize = counts.iter().map(|(count, _)| count).sum();
    let mut wanted = (((rows as f64).sqrt() / 2.5).round() as usize).clamp(3, 8);
    if counts.len() <= (rows / 20).min(16) {
        wanted = counts.len();
    }
    let (mut ranges, mut left, mut held) = (Vec::<Class>::new(), rows, 0);
    let mut first = None;
    for (place, &(count, last)) in counts.iter().enumerate() {
        held += count;
        let class = Class { first: *first.get_or_insert(last), last };
        let (open, later) = (wanted.saturating_sub(ranges.len()).max(1), &counts[place + 1..]);
        let is_full = later.len() < open
            || later.first().is_none_or(|next| (2 * held + next.0) * open > 2 * left);
        if is_full && held >= LEAST_ROWS {
            ranges.push(class);
            (left, held, first) = (left - held, 0, None);
        } else if let (Some(before), []) = (ranges.last_mut(), later) {
            before.last = last;
        }
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(levels: impl IntoIterator<Item = u32>, off: Option<u32>) -> Vec<(u32, u32)> {
        let levels = levels.into_iter().collect();
        let variable = Variable { levels, is_ordered: true, off, ..Variable::default() };
        classes(&variable).iter().map(|class| (class.first, class.last)).collect()
    }

    #[test]
    fn ranges_cover_all_numbers_and_keep_off_apart() {
        assert_eq!(ends(0..30, None), [(0, 9), (10, 19), (20, 29)]);
        assert_eq!(ends([0, 0, 1, 1, 2], None), [(0, 0), (1, 2)]);
        assert_eq!(ends([0, 0, 1, 1, 2, 2], Some(1)), [(1, 1), (0, 0), (2, 2)]);
        assert_eq!(ends((0..200).map(|row| row % 10), None).len(), 10);
    }
}

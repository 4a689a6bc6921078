//! The columns of many values in bins of about equally many rows.
//!
//! Summing a node's rows by bin is several times faster than keeping them sorted, and the sums of
//! its sibling follow by subtraction.

use super::cuts::{Cuts, WideColumn};
use super::split::Totals;

pub(super) const BINS: usize = 256;
/// So many columns share one pass over the rows. Their bars stay in the processor's first cache.
const TOGETHER: usize = 4;

/// The totals of a node's rows in each bin of one column.
pub(super) type Bars = [Totals; BINS];

pub(crate) struct Bins {
    /// Per group of columns and row.
    groups: Vec<Vec<[u8; TOGETHER]>>,
    /// Per column, where each bin starts among its ascending rows.
    starts: Vec<[usize; BINS + 1]>,
}

/// Rows of one value share a bin. If there are enough bins, each value has its own.
fn assign(wide: &WideColumn, mut set: impl FnMut(u32, u8)) {
    let values =
        || wide.ascending.chunk_by(|&a, &b| wide.codes[a as usize] == wide.codes[b as usize]);
    let (mut values_left, mut rows_left) = (values().count(), wide.ascending.len());
    let (mut bin, mut held) = (0, 0);
    for rows in values() {
        let later_bins = BINS - 1 - bin;
        let is_full = (2 * held + rows.len()) * (later_bins + 1) > 2 * (held + rows_left);
        if held > 0 && later_bins > 0 && (is_full || values_left <= later_bins) {
            (bin, held) = (bin + 1, 0);
        }
        rows.iter().for_each(|&row| set(row, bin as u8));
        (held, rows_left, values_left) =
            (held + rows.len(), rows_left - rows.len(), values_left - 1);
    }
}

#[inline(always)]
fn add<const COLUMNS: usize>(
    bars: &mut [Bars],
    bins: &[[u8; TOGETHER]],
    rows: &[u32],
    totals: &[Totals],
) {
    let (bars, totals) = (&mut bars[..COLUMNS], &totals[..bins.len()]);
    for &row in rows {
        let (bins, own) = (bins[row as usize], totals[row as usize]);
        for column in 0..COLUMNS {
            let bar = &mut bars[column][usize::from(bins[column])];
            *bar = bar.plus(own);
        }
    }
}

impl Bins {
    /// With fewer rows, a bin would hold too few to save any time.
    const LEAST_ROWS: usize = 1000;

    /// `None` if they would gain nothing.
    pub fn new(cuts: &Cuts) -> Option<Self> {
        if cuts.rows <= Self::LEAST_ROWS || cuts.wide.is_empty() {
            return None;
        }
        let mut groups = vec![vec![[0; TOGETHER]; cuts.rows]; cuts.wide.len().div_ceil(TOGETHER)];
        let mut starts = vec![[0; BINS + 1]; cuts.wide.len()];
        for (index, (wide, starts)) in cuts.wide.iter().zip(&mut starts).enumerate() {
            let bins = &mut groups[index / TOGETHER];
            assign(wide, |row, bin| {
                bins[row as usize][index % TOGETHER] = bin;
                starts[usize::from(bin) + 1] += 1;
            });
            (1..=BINS).for_each(|bin| starts[bin] += starts[bin - 1]);
        }
        Some(Self { groups, starts })
    }

    /// Sets the bars of each column to those of `rows`.
    #[inline(always)]
    pub(super) fn sum(&self, rows: &[u32], totals: &[Totals], bars: &mut [Bars]) {
        for (bins, bars) in self.groups.iter().zip(bars.chunks_mut(TOGETHER)) {
            bars.as_flattened_mut().fill(Totals::default());
            match bars.len() {
                1 => add::<1>(bars, bins, rows, totals),
                2 => add::<2>(bars, bins, rows, totals),
                3 => add::<3>(bars, bins, rows, totals),
                _ => add::<TOGETHER>(bars, bins, rows, totals),
            }
        }
    }

    /// Makes `found` those of the ascending `rows` that lie in two bins of a column, by value.
    pub(super) fn list(
        &self,
        (index, wide): (usize, &WideColumn),
        two: [usize; 2],
        rows: &[u32],
        found: &mut Vec<u32>,
    ) {
        /// So many rows are read in the time that one is sought.
        const SEARCH: usize = 8;
        let starts = &self.starts[index];
        let [first, second] = two.map(|bin| &wide.ascending[starts[bin]..starts[bin + 1]]);
        found.clear();
        if SEARCH * (first.len() + second.len()) < rows.len() {
            let mut count = 0;
            found.resize(first.len() + second.len(), 0);
            for &row in first.iter().chain(second) {
                found[count] = row;
                count +=
                    usize::from(rows.len() == wide.codes.len() || rows.binary_search(&row).is_ok());
            }
            found.truncate(count);
        } else {
            let bins = &self.groups[index / TOGETHER];
            let is_near = |&&row: &&u32| two.contains(&bins[row as usize][index % TOGETHER].into());
            found.extend(rows.iter().filter(is_near));
            found.sort_unstable_by_key(|&row| wide.codes[row as usize]);
        }
    }
}

//! Partitioning lists of rows, sixteen at a time.

use std::ops::Range;

use fearless_simd::{Simd, mask32x16, prelude::*, u32x16};

/// Lists are this much longer than their content, and hold only valid rows, so that whole
/// vectors can be read and written at their ends.
pub(super) const PADDING: usize = 16;

/// Moves the rows of `range` whose key passes `is_above` behind the others, keeping their order,
/// and returns where they start. `spare` is as long as `list`.
#[inline(always)]
pub(super) fn partition<S: Simd>(
    simd: S,
    list: &mut [u32],
    range: Range<usize>,
    spare: &mut [u32],
    keys: &[u32],
    is_above: impl Fn(u32x16<S>) -> mask32x16<S>,
) -> usize {
    let Range { start, end } = range;
    let following = u32x16::from_slice(simd, &list[end..end + PADDING]);
    let (mut below, mut above) = (start, 0);
    for position in (start..end).step_by(PADDING) {
        let chunk = &list[position..position + PADDING];
        let rows = u32x16::from_slice(simd, chunk);
        let inside = (1u64 << (end - position).min(PADDING)) - 1;
        let upper = is_above(u32x16::from_fn(simd, |lane| keys[chunk[lane] as usize])).to_bitmask();
        let (lower, upper) = (inside & !upper, inside & upper);
        rows.compress(mask32x16::from_bitmask(simd, lower))
            .store_slice(&mut list[below..below + PADDING]);
        rows.compress(mask32x16::from_bitmask(simd, upper))
            .store_slice(&mut spare[above..above + PADDING]);
        below += lower.count_ones() as usize;
        above += upper.count_ones() as usize;
    }
    for position in (0..above).step_by(PADDING) {
        u32x16::from_slice(simd, &spare[position..position + PADDING])
            .store_slice(&mut list[below + position..below + position + PADDING]);
    }
    following.store_slice(&mut list[end..end + PADDING]);
    below
}

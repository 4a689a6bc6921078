//! The rows, arranged so that training needs no scattered reads or writes.
//!
//! Each bucket of the grid owns one lane, and its rows lie below each other in that lane through a
//! stripe of blocks. Sums per bucket are then plain vector sums. Rows that agree in their bucket and
//! in every feature still in the rule are one entry, so training speeds up as features drop out.

use std::cmp::Reverse;
use std::ops::Range;

use super::column::Column;
use super::grid::Grid;
use super::vector::{Block, LANES, TABLE};

/// Levels whose rows are summed in one pass.
pub const LEVELS_PER_PASS: usize = 8;

/// Rows that training cannot tell apart, and one of them.
#[derive(Clone, Copy)]
struct Entry {
    row: u32,
    bucket: u32,
    count: u32,
}

/// A feature, and the values at which its test is evaluated.
pub struct Placed {
    pub column: usize,
    /// One value per entry of the group's table or, without a group, per entry of the layout.
    pub values: Vec<Block>,
    pub group: Option<usize>,
    /// For each level, an entry of the group's table that has it.
    pub places: Vec<usize>,
}

pub struct Layout {
    entries: Vec<Entry>,
    /// The blocks of each vector of buckets.
    pub stripes: Vec<Range<usize>>,
    /// The rows behind each entry; zero in the padding.
    pub counts: Vec<Block>,
    pub features: Vec<Placed>,
    /// Features of few levels form groups whose combinations fit one table.
    pub groups: usize,
    /// Each block's combination in each group, block after block.
    pub combinations: Vec<[u8; LANES]>,
    /// Per pass and block, the lanes that have each level, in the order of `features`.
    pub levels: Vec<Vec<[u16; LEVELS_PER_PASS]>>,
}

impl Layout {
    pub fn new(grid: &Grid, columns: &[Column]) -> Self {
        let entry = |(row, &bucket)| Entry { row: row as u32, bucket, count: 1 };
        let entries = grid.bucket_of_row.iter().enumerate().map(entry).collect();
        Self::arrange(entries, grid.points.len(), columns, (0..columns.len()).collect())
    }

    /// The same rows for a rule that uses only the `live` columns.
    pub fn narrowed(&self, columns: &[Column], live: Vec<usize>) -> Self {
        Self::arrange(self.entries.clone(), self.stripes.len(), columns, live)
    }

    fn arrange(
        entries: Vec<Entry>,
        vectors: usize,
        columns: &[Column],
        mut live: Vec<usize>,
    ) -> Self {
        live.sort_by_key(|&column| Reverse(columns[column].values.len()));
        let entries = merge(entries, vectors * LANES, live.iter().map(|&column| &columns[column]));
        let (stripes, slots) = stack(&entries, vectors);
        let blocks = stripes.last().map_or(0, |stripe| stripe.end);
        // The padding repeats row 0, which does no harm with a count of zero.
        let (mut rows, mut counts) = (vec![[0; LANES]; blocks], vec![Block::default(); blocks]);
        for (entry, slot) in entries.iter().zip(slots) {
            rows[slot / LANES][slot % LANES] = entry.row;
            counts[slot / LANES].0[slot % LANES] = entry.count as f32;
        }

        let (seats, sizes) = group(live.iter().map(|&column| columns[column].values.len()));
        let mut combinations = vec![[0; LANES]; blocks * sizes.len()];
        let (mut levels, mut first_level) = (Vec::new(), 0);
        let mut features = Vec::new();
        for (&column, seat) in live.iter().zip(seats) {
            let Column { codes, values, .. } = &columns[column];
            let codes = rows.iter().map(|rows| rows.map(|row| codes[row as usize]));
            let Some(Seat { group, stride }) = seat else {
                let values =
                    codes.map(|codes| Block(codes.map(|code| values[code as usize]))).collect();
                features.push(Placed { column, values, group: None, places: Vec::new() });
                continue;
            };
            let passes = (first_level + values.len()).div_ceil(LEVELS_PER_PASS);
            levels.resize_with(passes, || vec![[0; LEVELS_PER_PASS]; blocks]);
            for (block, codes) in codes.enumerate() {
                let combination = &mut combinations[block * sizes.len() + group];
                let mut lanes = [0; TABLE];
                for (lane, code) in codes.into_iter().enumerate() {
                    combination[lane] += code as u8 * stride as u8;
                    lanes[code as usize % TABLE] |= 1 << lane;
                }
                for (level, &lanes) in (first_level..).zip(&lanes[..values.len()]) {
                    levels[level / LEVELS_PER_PASS][block][level % LEVELS_PER_PASS] = lanes;
                }
            }
            first_level += values.len();
            features.push(Placed {
                column,
                values: Block::pack((0..sizes[group]).map(|at| values[at / stride % values.len()])),
                group: Some(group),
                places: (0..values.len()).map(|code| code * stride).collect(),
            });
        }
        Self { entries, stripes, counts, features, groups: sizes.len(), combinations, levels }
    }
}

/// Joins the entries that agree in their bucket and in all of `columns`.
fn merge<'a>(
    entries: Vec<Entry>,
    buckets: usize,
    columns: impl Iterator<Item = &'a Column>,
) -> Vec<Entry> {
    let mut keyed: Vec<_> = entries.iter().map(|&entry| (u64::from(entry.bucket), entry)).collect();
    let mut keys = buckets as u64;
    for column in columns {
        let levels = column.values.len() as u64;
        // With this many combinations, next to no rows agree.
        let Some(more) = keys.checked_mul(levels) else { return entries };
        keys = more;
        for (key, entry) in &mut keyed {
            *key = *key * levels + u64::from(column.codes[entry.row as usize]);
        }
    }
    keyed.sort_unstable_by_key(|&(key, _)| key);
    let join = |same: &[(u64, Entry)]| Entry {
        count: same.iter().map(|(_, entry)| entry.count).sum(),
        ..same[0].1
    };
    keyed.chunk_by(|a, b| a.0 == b.0).map(join).collect()
}

/// The stripes, and each entry's position counted in lanes.
fn stack(entries: &[Entry], vectors: usize) -> (Vec<Range<usize>>, Vec<usize>) {
    let mut heights = vec![0; vectors * LANES];
    let mut slots = Vec::with_capacity(entries.len());
    for entry in entries {
        let bucket = entry.bucket as usize;
        slots.push(heights[bucket] * LANES + bucket % LANES);
        heights[bucket] += 1;
    }
    let mut stripes: Vec<Range<usize>> = Vec::new();
    for heights in heights.chunks(LANES) {
        let start = stripes.last().map_or(0, |stripe| stripe.end);
        stripes.push(start..start + heights.iter().max().unwrap_or(&0));
    }
    for (slot, entry) in slots.iter_mut().zip(entries) {
        *slot += stripes[entry.bucket as usize / LANES].start * LANES;
    }
    (stripes, slots)
}

/// A feature's digit in its group's combination.
struct Seat {
    group: usize,
    stride: usize,
}

/// Seats each feature in the first group with room. Also returns the groups' sizes.
fn group(level_counts: impl Iterator<Item = usize>) -> (Vec<Option<Seat>>, Vec<usize>) {
    let mut sizes: Vec<usize> = Vec::new();
    let seat = |levels: usize| {
        (levels <= TABLE).then(|| {
            let group = sizes.iter().position(|size| size * levels <= TABLE).unwrap_or_else(|| {
                sizes.push(1);
                sizes.len() - 1
            });
            let stride = sizes[group];
            sizes[group] *= levels;
            Seat { group, stride }
        })
    };
    (level_counts.map(seat).collect(), sizes)
}

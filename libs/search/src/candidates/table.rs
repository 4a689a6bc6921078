//! Candidates that are all listed.

use std::collections::hash_map::Entry;

use fearless_simd::{Level, dispatch};
use foldhash::HashMap;
use knobwise_numeric::Random;

use super::{Candidate, Origin};
use crate::dimension::{INACTIVE, check, place};
use crate::error::expect_count;
use crate::{Dimension, Error, Point};

/// Values of a dimension that count as different when neighbours are looked for.
const BUCKETS: usize = 32;
/// Neighbours are chosen among at least so many of the nearest rows.
const FEWEST_NEARBY: usize = 128;
/// Of the rows at one distance, no more than these are considered.
const MOST_ALIKE: usize = 2048;

/// The valid points, such as the rows of a replayed table. It holds no measured value.
#[derive(Clone)]
pub struct Table {
    dimensions: Vec<Dimension>,
    columns: Vec<Column>,
    rows: usize,
}

#[derive(Clone, Default)]
struct Column {
    /// Each distinct value with its coordinate.
    levels: Vec<(Option<f64>, f64)>,
    codes: Vec<u32>,
    buckets: Vec<u8>,
}

impl Table {
    /// Rows may repeat, and a repeated point is proposed once.
    pub fn new<P: AsRef<[Option<f64>]>>(
        dimensions: Vec<Dimension>,
        points: impl IntoIterator<Item = P>,
    ) -> Result<Self, Error> {
        check(&dimensions)?;
        let mut columns = vec![Column::default(); dimensions.len()];
        let mut known = vec![HashMap::default(); dimensions.len()];
        let mut rows = 0;
        for point in points {
            let point = point.as_ref();
            expect_count("values in a point", dimensions.len(), point.len())?;
            for (index, (column, &value)) in columns.iter_mut().zip(point).enumerate() {
                let (code, own) = match known[index].entry(value.map(f64::to_bits)) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        let coordinate = place(&dimensions, index, value)?;
                        column.levels.push((value, coordinate));
                        let code = column.levels.len() as u32 - 1;
                        *new.insert((code, bucket(&dimensions[index], coordinate)))
                    }
                };
                column.codes.push(code);
                column.buckets.push(own);
            }
            rows += 1;
        }
        Ok(Self { dimensions, columns, rows })
    }

    pub(super) fn dimensions(&self) -> &[Dimension] {
        &self.dimensions
    }

    fn cells(&self, row: usize) -> impl Iterator<Item = (Option<f64>, f64)> {
        self.columns.iter().map(move |column| column.levels[column.codes[row] as usize])
    }

    pub(super) fn point(&self, row: usize) -> Point {
        self.cells(row).map(|(value, _)| value).collect()
    }

    fn candidate(&self, row: usize) -> Candidate {
        Candidate::new(self.cells(row).map(|(_, at)| at).collect(), Origin::Row(row))
    }

    pub(crate) fn all(&self) -> Vec<Candidate> {
        (0..self.rows).map(|row| self.candidate(row)).collect()
    }

    /// Every row in random order, shuffled only as far as it is read.
    pub(super) fn shuffled(&self, random: &mut Random) -> impl Iterator<Item = Candidate> {
        let mut swapped = HashMap::default();
        (0..self.rows).rev().map(move |last| {
            let stand_in = swapped.get(&last).copied().unwrap_or(last);
            let place = random.below(last + 1);
            self.candidate(swapped.insert(place, stand_in).unwrap_or(place))
        })
    }

    /// For each value of each dimension, the nearest row that has it.
    pub(super) fn neighbours(&self, center: &[f64], random: &mut Random) -> Vec<Candidate> {
        let own: Vec<u8> =
            self.dimensions.iter().zip(center).map(|(d, &at)| bucket(d, at)).collect();
        let mut is_covered = vec![[false; 256]; own.len()];
        is_covered.iter_mut().zip(&own).for_each(|(seen, &own)| seen[usize::from(own)] = true);
        let mut neighbours = Vec::new();
        for (rank, row) in self.nearby(&own, random).into_iter().enumerate() {
            // The very nearest are kept too, since a bucket may hold several values.
            let mut is_wanted = rank < BUCKETS;
            for (column, seen) in self.columns.iter().zip(&mut is_covered) {
                is_wanted |= !std::mem::replace(&mut seen[usize::from(column.buckets[row])], true);
            }
            if is_wanted {
                neighbours.push(self.candidate(row));
            }
        }
        neighbours
    }

    /// The rows that differ in the fewest buckets, nearest first, with ties in random order.
    fn nearby(&self, own: &[u8], random: &mut Random) -> Vec<usize> {
        let (distances, reach) = dispatch!(Level::new(), _ => self.distances(own));
        let mut tiers = vec![Vec::new(); usize::from(reach) + 1];
        for (block, distances) in distances.chunks(32).enumerate() {
            if distances.iter().fold(u8::MAX, |least, &distance| least.min(distance)) <= reach {
                for (offset, &distance) in distances.iter().enumerate() {
                    if distance <= reach {
                        tiers[usize::from(distance)].push(block * 32 + offset);
                    }
                }
            }
        }
        let mut rows = Vec::new();
        for mut tier in tiers {
            for _ in 0..tier.len().min(MOST_ALIKE) {
                rows.push(tier.swap_remove(random.below(tier.len())));
            }
        }
        rows
    }

    /// Each row's distance, and the least distance within which enough rows lie.
    #[inline(always)]
    fn distances(&self, own: &[u8]) -> (Vec<u8>, u8) {
        let mut distances = vec![0u8; self.rows];
        for (column, &own) in self.columns.iter().zip(own) {
            for (distance, &bucket) in distances.iter_mut().zip(&column.buckets) {
                *distance = distance.saturating_add(u8::from(bucket != own));
            }
        }
        // Two changes lead from one member of a group of alternatives to another.
        let mut reach = 2;
        while reach < u8::MAX {
            let mut within = 0u32;
            for &distance in &distances {
                within += u32::from(distance <= reach);
            }
            if within as usize >= FEWEST_NEARBY.min(self.rows) {
                break;
            }
            reach += 1;
        }
        (distances, reach)
    }
}

fn bucket(dimension: &Dimension, coordinate: f64) -> u8 {
    match *dimension {
        _ if coordinate == INACTIVE => u8::MAX,
        Dimension::Categorical(_) => (dimension.value_at(coordinate) as usize % 255) as u8,
        _ => (coordinate * (BUCKETS - 1) as f64).round() as u8,
    }
}

//! The table as bitsets: one per cut of a feature, over the rows in the order of their target.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};
use knobwise_numeric::{Feature, Features};

use super::tally::{Layer, Tally};
use crate::rule::Interval;

/// Columns that are counted together, in two vectors.
const BATCH: usize = 16;

/// A set of rows, numbered by their place in the order of the target.
pub type Rows = Vec<u64>;

/// Neighbouring levels of a feature that no cut parts, as an interval and a column of the index.
struct Segment {
    levels: Interval,
    /// The column that holds the rows of this segment and of those below it.
    column: usize,
}

/// The segments `first..=last` of one feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Condition {
    pub feature: usize,
    pub first: usize,
    pub last: usize,
}

pub struct Index {
    segments: Vec<Vec<Segment>>,
    /// The columns' words, by batch, then word, then column. Column 0 holds every row.
    batches: Vec<Vec<[u64; BATCH]>>,
}

impl Index {
    /// `order` lists the rows by target. A feature gets at most `cuts` cuts.
    pub fn new(features: &Features, order: &[u32], cuts: usize) -> Self {
        let words = order.len().div_ceil(64);
        let mut columns: Vec<Rows> = vec![vec![u64::MAX; words]];
        columns[0][words - 1] >>= words * 64 - order.len();
        let mut segments = Vec::new();
        for (feature, column) in features.columns().iter().enumerate() {
            let spans = spans(column, cuts);
            let mut segment_of_code = vec![0; column.levels.len()];
            for (segment, span) in spans.iter().enumerate() {
                segment_of_code[span.clone()].fill(segment);
            }
            let mut sets = vec![vec![0; words]; spans.len()];
            for (place, &row) in order.iter().enumerate() {
                let segment = segment_of_code[column.codes[row as usize] as usize];
                sets[segment][place / 64] |= 1 << (place % 64);
            }
            for segment in 1..sets.len() {
                let [below, set] = &mut sets[segment - 1..=segment] else { unreachable!() };
                set.iter_mut().zip(below).for_each(|(word, below)| *word |= *below);
            }
            let segment = |(place, span): (usize, &Range<usize>)| Segment {
                levels: Interval { feature, low: span.start as u32, high: span.end as u32 - 1 },
                column: if place + 1 < spans.len() { columns.len() + place } else { 0 },
            };
            segments.push(spans.iter().enumerate().map(segment).collect());
            columns.extend(sets.into_iter().take(spans.len() - 1));
        }
        let batch = |columns: &[Rows]| {
            let word =
                |word| std::array::from_fn(|at| columns.get(at).map_or(0, |rows| rows[word]));
            (0..words).map(word).collect()
        };
        Self { segments, batches: columns.chunks(BATCH).map(batch).collect() }
    }

    pub fn features(&self) -> usize {
        self.segments.len()
    }

    /// The number of conditions that exclude some row.
    pub fn conditions(&self) -> usize {
        self.segments.iter().map(|segments| segments.len() * (segments.len() + 1) / 2 - 1).sum()
    }

    pub fn interval(&self, Condition { feature, first, last }: Condition) -> Interval {
        let segments = &self.segments[feature];
        Interval { high: segments[last].levels.high, ..segments[first].levels }
    }

    fn column(&self, column: usize) -> impl Iterator<Item = u64> {
        self.batches[column / BATCH].iter().map(move |words| words[column % BATCH])
    }

    /// The rows that meet all `conditions`.
    pub fn select(&self, conditions: &[Condition]) -> Rows {
        conditions.iter().fold(self.column(0).collect(), |rows, &it| self.narrow(&rows, it))
    }

    /// Those of `rows` that meet the condition.
    pub fn narrow(&self, rows: &Rows, Condition { feature, first, last }: Condition) -> Rows {
        let segments = &self.segments[feature];
        let up_to = rows.iter().zip(self.column(segments[last].column)).map(|(a, b)| a & b);
        match first.checked_sub(1) {
            Some(below) => {
                up_to.zip(self.column(segments[below].column)).map(|(a, b)| a & !b).collect()
            }
            None => up_to.collect(),
        }
    }

    /// Calls `visit` with the tally of each distinct, proper part of `rows` that one condition
    /// on one of `features` selects.
    pub fn refine(
        &self,
        rows: &Rows,
        layers: &[Layer],
        features: impl Iterator<Item = usize>,
        mut visit: impl FnMut(Condition, &Tally),
    ) {
        let tallies = dispatch!(Level::new(), simd => self.tally(simd, rows, layers));
        let mut occupied = Vec::new();
        for feature in features {
            occupied.clear();
            let mut below = &Tally::EMPTY;
            for (place, segment) in self.segments[feature].iter().enumerate() {
                let up_to = &tallies[segment.column];
                if up_to.size > below.size {
                    occupied.push((place, below, up_to));
                }
                below = up_to;
            }
            for (start, &(first, below, _)) in occupied.iter().enumerate() {
                for &(last, _, up_to) in &occupied[start..] {
                    if up_to.size - below.size < tallies[0].size {
                        visit(Condition { feature, first, last }, &up_to.without(below));
                    }
                }
            }
        }
    }

    /// The tally of `rows` within each column.
    #[inline(always)]
    fn tally<S: Simd>(&self, simd: S, rows: &Rows, layers: &[Layer]) -> Vec<Tally> {
        let mut tallies = vec![Tally::EMPTY; self.batches.len() * BATCH];
        for (batch, tallies) in self.batches.iter().zip(tallies.chunks_exact_mut(BATCH)) {
            let mut sums = [0; BATCH];
            for layer in layers {
                // Left to itself, the compiler vectorises across words, with slow gathers.
                let (mut low, mut high) = (u64x8::splat(simd, 0), u64x8::splat(simd, 0));
                let (batch, rows) = (&batch[layer.first_word..], &rows[layer.first_word..]);
                for ((columns, rows), words) in batch.iter().zip(rows).zip(&layer.words) {
                    let wanted = u64x8::splat(simd, rows & words);
                    low += (u64x8::from_slice(simd, &columns[..8]) & wanted).count_ones();
                    high += (u64x8::from_slice(simd, &columns[8..]) & wanted).count_ones();
                }
                let mut counts = [0; BATCH];
                low.store_slice(&mut counts[..8]);
                high.store_slice(&mut counts[8..]);
                for (sum, count) in sums.iter_mut().zip(counts) {
                    *sum += count as i64 * layer.weight;
                }
                if let Some(bin) = layer.bin {
                    for (tally, count) in tallies.iter_mut().zip(counts) {
                        tally.bins[bin] += count as u32;
                    }
                }
            }
            for (tally, sum) in tallies.iter_mut().zip(sums) {
                (tally.size, tally.sum) = (tally.bins.iter().sum(), sum);
            }
        }
        tallies
    }
}

/// The codes of each segment: one level that occurs each or, if that takes more than `cuts`
/// cuts, runs of about equal frequency.
pub fn spans(column: &Feature, cuts: usize) -> Vec<Range<usize>> {
    let counts: Vec<usize> = column.counts().into_iter().map(|count| count as usize).collect();
    let occurring: Vec<usize> = (0..counts.len()).filter(|&code| counts[code] > 0).collect();
    let (mut spans, mut below, mut current) = (Vec::<Range<usize>>::new(), 0, 0);
    for &code in &occurring {
        let quantile = (2 * below + counts[code]) * (cuts + 1) / (2 * column.codes.len());
        match spans.last_mut() {
            Some(span) if occurring.len() > cuts + 1 && quantile == current => span.end = code + 1,
            _ => spans.push(code..code + 1),
        }
        (below, current) = (below + counts[code], quantile);
    }
    spans
}

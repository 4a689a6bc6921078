//! Training features, laid out for finding splits without sorting.
//!
//! A *cut* lies between two neighbouring values of a column. Options have few values, so a row is
//! a few words with one bit per cut, and a masked vector addition adds it to eight cuts at once.
//! Columns of many values are sorted once instead, and stay sorted while rows are partitioned.

use knobwise_numeric::{Feature, Features};

use crate::dense::LANES;

/// Cuts per word of a row.
pub(super) const BLOCK: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub column: u32,
    pub below: f64,
    pub above: f64,
}

/// Where a column's cuts are: `mask` covers the words `block` and `block + 1`.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub block: usize,
    pub mask: u64,
}

/// A column with more cuts than fit in a word.
pub(super) struct WideColumn {
    pub column: u32,
    pub codes: Vec<u32>,
    /// All rows, by value.
    pub ascending: Vec<u32>,
}

/// One row's values in eight wide columns.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct SideBySide(pub [f64; LANES]);

pub(crate) struct Cuts {
    pub(super) rows: usize,
    pub(super) cuts: Vec<Cut>,
    /// Per block and row, the cuts that the row lies above.
    pub(super) words: Vec<Vec<u32>>,
    /// One per column; empty for wide and constant ones.
    pub(super) spans: Vec<Span>,
    pub(super) wide: Vec<WideColumn>,
    /// Per group of wide columns and row. A sample keeps its data's levels, which are too many to
    /// stay in the cache.
    pub(super) wide_values: Vec<Vec<SideBySide>>,
}

/// All rows by their code, and equal ones in their order.
fn ascending(feature: &Feature) -> Vec<u32> {
    let (mut places, mut rows) = (feature.counts(), vec![0; feature.codes.len()]);
    places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
    for (row, &code) in (0..).zip(&feature.codes) {
        rows[places[code as usize] as usize] = row;
        places[code as usize] += 1;
    }
    rows
}

impl Cuts {
    pub fn new(features: &Features) -> Self {
        let rows = features.rows();
        let (cuts, words, spans, wide, wide_values) = Default::default();
        let mut layout = Self { rows, cuts, words, spans, wide, wide_values };
        for (column, feature) in (0..).zip(features.columns()) {
            let present = crate::columns::present_codes(feature);
            if present.len() > BLOCK + 1 {
                let (group, lane) = (layout.wide.len() / LANES, layout.wide.len() % LANES);
                layout.wide_values.resize_with(group + 1, || vec![SideBySide::default(); rows]);
                for (row, value) in layout.wide_values[group].iter_mut().zip(feature.values()) {
                    row.0[lane] = value;
                }
                let (codes, ascending) = (feature.codes.clone(), ascending(feature));
                layout.wide.push(WideColumn { column, codes, ascending });
                layout.spans.push(Span::default());
                continue;
            }
            let (block, shift) = (layout.cuts.len() / BLOCK, layout.cuts.len() % BLOCK);
            let mut above = vec![0u64; feature.levels.len()];
            for (rank, &code) in present.iter().enumerate() {
                above[code] = ((1 << rank) - 1) << shift;
            }
            layout.cuts.extend(present.windows(2).map(|pair| Cut {
                column,
                below: feature.levels[pair[0]],
                above: feature.levels[pair[1]],
            }));
            layout.words.resize_with(layout.cuts.len().div_ceil(BLOCK), || vec![0; rows]);
            for (half, words) in layout.words.iter_mut().skip(block).enumerate() {
                for (word, &code) in words.iter_mut().zip(&feature.codes) {
                    *word |= (above[code as usize] >> (half * BLOCK)) as u32;
                }
            }
            layout.spans.push(Span { block, mask: present.last().map_or(0, |&code| above[code]) });
        }
        layout
    }

    #[inline(always)]
    pub(super) fn wide_value(&self, index: usize, row: u32) -> f64 {
        self.wide_values[index / LANES][row as usize].0[index % LANES]
    }
}

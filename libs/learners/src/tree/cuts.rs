//! Training features, laid out for finding splits without sorting.
//!
//! A *cut* lies between two neighbouring values of a column. Options have few values, so a row is
//! a few words with one bit per cut, and a masked vector addition adds it to eight cuts at once.
//! Columns of many values are sorted once instead, and stay sorted while rows are partitioned.

use knobwise_numeric::Features;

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
    /// Per row. A sample keeps its data's levels, which are too many to stay in the cache.
    pub values: Vec<f64>,
    pub codes: Vec<u32>,
    /// All rows, by value.
    pub ascending: Vec<u32>,
}

pub(crate) struct Cuts {
    pub(super) rows: usize,
    pub(super) cuts: Vec<Cut>,
    /// Per block and row, the cuts that the row lies above.
    pub(super) words: Vec<Vec<u32>>,
    /// One per column; empty for wide and constant ones.
    pub(super) spans: Vec<Span>,
    pub(super) wide: Vec<WideColumn>,
}

impl Cuts {
    pub fn new(features: &Features) -> Self {
        let rows = features.rows();
        let mut layout = Self { rows, cuts: vec![], words: vec![], spans: vec![], wide: vec![] };
        for (column, feature) in (0..).zip(features.columns()) {
            let present = crate::columns::present_codes(feature);
            if present.len() > BLOCK + 1 {
                let mut ascending: Vec<u32> = (0..rows as u32).collect();
                ascending.sort_by_key(|&row| feature.codes[row as usize]);
                let (values, codes) = (feature.values().collect(), feature.codes.clone());
                layout.wide.push(WideColumn { column, values, codes, ascending });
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
}

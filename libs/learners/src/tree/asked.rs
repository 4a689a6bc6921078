//! The few rows that a tree is grown to predict, as in cross-validation.

use knobwise_numeric::Features;

use super::Node;

pub(crate) struct Asked {
    /// By column and row.
    values: Vec<Vec<f64>>,
    /// Each node owns a range of them.
    rows: Vec<u32>,
    /// For each node of the latest tree, its depth and its range.
    pub(super) reached: Vec<(u32, (u32, u32))>,
}

impl Asked {
    pub fn new(features: &Features) -> Self {
        let values = features.columns().iter().map(|column| column.values().collect()).collect();
        Self { values, rows: (0..features.rows() as u32).collect(), reached: vec![] }
    }

    pub(super) fn len(&self) -> u32 {
        self.rows.len() as u32
    }

    /// As [`super::Router::add`], for the latest tree. Growing it has routed the rows already.
    pub fn add(&self, tree: &[Node], depths: &[u32], sums: &mut [Vec<f64>]) {
        for (node, &(depth, (start, end))) in tree.iter().zip(&self.reached) {
            let is_leaf = node.children == 0;
            if start == end || !(is_leaf || depths.contains(&depth)) {
                continue;
            }
            for &row in &self.rows[start as usize..end as usize] {
                for (&limit, sums) in depths.iter().zip(&mut *sums) {
                    let ends_here = (limit == depth) | (is_leaf & (limit > depth));
                    sums[row as usize] +=
                        std::hint::select_unpredictable(ends_here, node.value, -0.0);
                }
            }
        }
    }

    /// Parts a range into those of the rows up to `threshold` and of the rows above it.
    #[inline(always)]
    pub(super) fn part(
        &mut self,
        (start, end): (u32, u32),
        column: u32,
        threshold: f64,
    ) -> [(u32, u32); 2] {
        let (values, rows) =
            (&self.values[column as usize], &mut self.rows[start as usize..end as usize]);
        let mut below = 0;
        for at in 0..rows.len() {
            rows.swap(at, below);
            below += usize::from(values[rows[below] as usize] <= threshold);
        }
        let middle = start + below as u32;
        [(start, middle), (middle, end)]
    }
}

//! The few rows that a tree is grown to predict, as in cross-validation.

use knobwise_numeric::Features;

pub(crate) struct Asked {
    /// By column and row.
    values: Vec<Vec<f64>>,
    /// Each node owns a range of them.
    rows: Vec<u32>,
}

impl Asked {
    pub fn new(features: &Features) -> Self {
        let values = features.columns().iter().map(|column| column.values().collect()).collect();
        Self { values, rows: (0..features.rows() as u32).collect() }
    }

    pub(super) fn len(&self) -> u32 {
        self.rows.len() as u32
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

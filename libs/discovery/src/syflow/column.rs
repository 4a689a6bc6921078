//! A feature as Syflow sees it: standardized, and with only the levels that occur.

use knobwise_numeric::Features;

use crate::target::Scale;

pub struct Column {
    /// Its place among the features.
    pub feature: usize,
    pub codes: Vec<u32>,
    /// Ascending; at least two.
    pub values: Vec<f32>,
}

impl Column {
    /// The features that are not constant.
    pub fn all(features: &Features) -> Vec<Self> {
        let varying = features.columns().iter().enumerate().filter(|(_, it)| !it.is_constant());
        let mut columns = Vec::new();
        for (feature, column) in varying {
            let counts = column.counts();
            let levels = column.levels.iter().copied().zip(counts.iter().copied());
            let scale = Scale::of(levels.clone().filter(|&(_, count)| count > 0));
            let (mut values, mut recoded) = (Vec::new(), Vec::new());
            for (level, count) in levels {
                recoded.push(values.len() as u32);
                if count > 0 {
                    values.push(scale.standardize(level) as f32);
                }
            }
            let codes = column.codes.iter().map(|&code| recoded[code as usize]).collect();
            columns.push(Self { feature, codes, values });
        }
        columns
    }

    pub fn range(&self) -> (f32, f32) {
        (self.values[0], self.values[self.values.len() - 1])
    }
}

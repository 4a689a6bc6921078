//! Finding a threshold among a column's levels.

/// For a long list, where each of as many equal stretches of its range begins. A search then
/// reads a few neighbouring levels, where halving the whole list would miss the cache at each step.
pub(super) struct LevelIndex<'a> {
    levels: &'a [f64],
    stretches_per_unit: f64,
    starts: Vec<u32>,
}

impl<'a> LevelIndex<'a> {
    const LEAST_INDEXED: usize = 256;

    pub fn new(levels: &'a [f64]) -> Self {
        let mut index = Self { levels, stretches_per_unit: 0.0, starts: vec![] };
        if levels.len() >= Self::LEAST_INDEXED {
            index.stretches_per_unit = levels.len() as f64 / (levels[levels.len() - 1] - levels[0]);
            let mut starts = vec![0; levels.len() + 1];
            levels.iter().for_each(|&level| starts[index.stretch(level) + 1] += 1);
            (1..starts.len()).for_each(|stretch| starts[stretch] += starts[stretch - 1]);
            index.starts = starts;
        }
        index
    }

    /// Never falls as `value` rises, whatever the rounding.
    #[inline(always)]
    fn stretch(&self, value: f64) -> usize {
        (((value - self.levels[0]) * self.stretches_per_unit) as usize).min(self.levels.len() - 1)
    }

    /// The least code whose level is above `threshold`.
    #[inline(always)]
    pub fn first_above(&self, threshold: f64) -> u32 {
        let (mut start, mut end) = (0, self.levels.len());
        if !self.starts.is_empty() {
            let stretch = self.stretch(threshold);
            (start, end) = (self.starts[stretch] as usize, self.starts[stretch + 1] as usize);
        }
        (start + self.levels[start..end].partition_point(|&level| level <= threshold)) as u32
    }
}

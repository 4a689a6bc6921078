//! The contexts that a configuration is judged in, and one value from those of all.

use itertools::Itertools;
use knobwise_data::{Data, Duplicates};
use knobwise_space::{Configurations, Space};

pub(crate) struct Contexts {
    /// The indexes of the options that are context.
    pub options: Vec<u32>,
    /// Their levels in each context. There is one even without such options.
    pub levels: Vec<Vec<u32>>,
}

impl Contexts {
    /// Those that were measured.
    pub fn of(data: &Data) -> Self {
        Self { options: data.context().to_vec(), levels: data.contexts() }
    }

    /// Those of a campaign, whose `space` is that of `data` with further context.
    pub fn of_campaign(data: &Data, space: &Space) -> Self {
        let added = data.space().options().len() as u32..space.options().len() as u32;
        let options = data.context().iter().copied().chain(added).collect_vec();
        let levels = options.iter().map(|&option| 0..space.options()[option as usize].levels());
        Self { levels: levels.multi_cartesian_product().collect(), options }
    }

    pub fn count(&self) -> usize {
        self.levels.len()
    }

    /// `row` with the levels of the context at this position.
    pub fn place(&self, row: &[u32], context: usize) -> Vec<u32> {
        let mut row = row.to_vec();
        for (&option, &level) in self.options.iter().zip(&self.levels[context]) {
            row[option as usize] = level;
        }
        row
    }

    /// `row` once in each.
    pub fn each(&self, row: &[u32]) -> Vec<Vec<u32>> {
        (0..self.count()).map(|context| self.place(row, context)).collect()
    }

    /// Each row once in each, side by side.
    pub fn spread(&self, rows: &Configurations) -> Configurations {
        let mut all = Configurations::new(rows.options().to_vec());
        rows.iter().flat_map(|row| self.each(row)).for_each(|row| all.push(&row));
        all
    }
}

/// The geometric mean or, for values that have none, the mean.
pub(crate) fn over_contexts(values: &[f64]) -> f64 {
    if values.iter().all(|value| (0.0..f64::INFINITY).contains(value)) {
        libm::exp(values.iter().map(|&value| libm::log(value)).sum::<f64>() / values.len() as f64)
    } else {
        Duplicates::Mean.of(values)
    }
}

//! Dividing the configuration space into regions of similar targets and bounded size.

use std::sync::Arc;

use knobwise_numeric::Features;

use super::{Cuts, Ensemble, Grower, Stream};
use crate::{Model, RowCount, Shape, Training};

pub(crate) struct Regions {
    /// Predicts the index of a row's region.
    tree: Ensemble,
    count: usize,
}

impl Regions {
    /// Splits every region of more than `most_rows` training rows, where that is possible.
    pub fn new(Training { features, target, seed }: Training, most_rows: usize) -> Self {
        let shape = Shape {
            min_samples_split: RowCount::Count(most_rows + 1),
            min_samples_leaf: RowCount::Count(most_rows / 6),
            ..Shape::default()
        };
        let cuts = Cuts::new(features);
        let mut grower = Grower::new(&cuts, target, shape.limits(features));
        let mut nodes = grower.grow(&vec![1; target.len()], Stream::new(seed, "regions")).to_vec();
        let mut count = 0;
        for leaf in nodes.iter_mut().filter(|node| node.children == 0) {
            leaf.value = count as f64;
            count += 1;
        }
        Self { tree: Ensemble::mean_of(vec![Arc::from(nodes)], u32::MAX), count }
    }

    /// The rows in each region.
    pub fn divide(&self, features: &Features) -> Vec<Vec<u32>> {
        let mut regions = vec![vec![]; self.count];
        for (row, region) in (0..).zip(self.tree.predict(features)) {
            regions[region as usize].push(row);
        }
        regions
    }
}

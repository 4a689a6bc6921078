//! Gradient boosting with squared error: scikit-learn's `GradientBoostingRegressor`.

use std::sync::Arc;

use crate::columns::mean;
use crate::tree::{Cuts, Ensemble, Grower, Router, Stream};
use crate::{Learner, Model, Shape, Training};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GradientBoosting {
    pub trees: usize,
    pub learning_rate: f64,
    /// The share of the rows that each tree sees, drawn without replacement.
    pub subsample: f64,
    pub shape: Shape,
}

impl Default for GradientBoosting {
    fn default() -> Self {
        let shape = Shape { max_depth: Some(3), ..Shape::default() };
        Self { trees: 100, learning_rate: 0.1, subsample: 1.0, shape }
    }
}

impl Learner for GradientBoosting {
    fn fit(&self, Training { features, target, seed }: Training) -> Box<dyn Model> {
        let (offset, rows) = (mean(target), target.len());
        let cuts = Cuts::new(features);
        let mut grower = Grower::new(&cuts, target, self.shape.limits(features));
        let mut router = Router::new(features);
        let mut sums = [router.zeros()];
        let (mut residuals, mut draws) = (vec![0.0; rows], vec![1; rows]);
        let in_bag = ((self.subsample * rows as f64) as usize).max(1);
        let stream = Stream::new(seed, "gradient-boosting");
        let mut trees = vec![];
        for index in 0..self.trees as u64 {
            for ((residual, value), sum) in residuals.iter_mut().zip(target).zip(&sums[0]) {
                *residual = value - (offset + self.learning_rate * sum);
            }
            grower.set_target(&residuals);
            if in_bag < rows {
                let (mut bag, mut wanted) = (stream.branch(2 * index), in_bag);
                for (row, draws) in draws.iter_mut().enumerate() {
                    *draws = u32::from(bag.below(rows - row) < wanted);
                    wanted -= *draws as usize;
                }
            }
            let tree = grower.grow(&draws, stream.branch(2 * index + 1));
            router.add(tree, &[u32::MAX], &mut sums);
            trees.push(Arc::from(tree));
        }
        Box::new(Ensemble { trees, depth: u32::MAX, offset, scale: self.learning_rate })
    }
}

//! Gradient boosting with squared error: scikit-learn's `GradientBoostingRegressor`.

use std::sync::Arc;

use crate::columns::mean;
use crate::tree::{Bins, Cuts, Ensemble, Grower, Router, Stream, Tree};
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

/// The same, but on many rows it compares the columns of many values only at the borders of 256
/// bins. That is several times faster, and seldom gives another split.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BinnedBoosting(pub GradientBoosting);

impl Learner for GradientBoosting {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        self.boost(training, &Cuts::new(training.features), None)
    }
}

impl Learner for BinnedBoosting {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        let cuts = Cuts::new(training.features);
        self.0.boost(training, &cuts, Bins::new(&cuts).as_ref())
    }
}

impl GradientBoosting {
    fn boost(&self, training: Training, cuts: &Cuts, bins: Option<&Bins>) -> Box<dyn Model> {
        let Training { features, target, seed } = training;
        let (offset, rows) = (mean(target), target.len());
        let mut grower = Grower::new(cuts, target, self.shape.limits(features)).with_bins(bins);
        let (mut router, mut sums) = (None, [Router::zeros_for(rows)]);
        let (mut residuals, mut draws) = (vec![0.0; rows], vec![1; rows]);
        let in_bag = ((self.subsample * rows as f64) as usize).max(1);
        let stream = Stream::new(seed, "gradient-boosting");
        let mut trees = vec![];
        for index in knobwise_cores::steps("boosting trees", self.trees as u64) {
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
            let tree: Tree = Arc::from(grower.grow(&draws, stream.branch(2 * index + 1)));
            if bins.is_some() && in_bag >= rows {
                grower.add_to_drawn(&mut sums[0]);
            } else {
                let router = router.get_or_insert_with(|| Router::new(features));
                router.add(&tree, &[u32::MAX], &mut sums);
            }
            trees.push(tree);
        }
        Box::new(Ensemble { trees, depth: u32::MAX, offset, scale: self.learning_rate })
    }
}

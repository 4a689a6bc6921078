//! Extremely randomised trees, which smartcore grows.

use knobwise_numeric::{Feature, Features, Random};
use knobwise_wording::counted;
use smartcore::ensemble::extra_trees_regressor::{
    ExtraTreesRegressor, ExtraTreesRegressorParameters,
};
use smartcore::linalg::basic::matrix::DenseMatrix;

use crate::{Learner, Model, RowCount, Shape, Training};

/// Each split is the best of one random cut in every column. There is no `max_features`: where the
/// drawn columns are constant smartcore ends a branch, while scikit-learn draws others.
#[derive(Clone, Copy, Debug)]
pub struct ExtraTrees {
    pub trees: usize,
    pub max_depth: Option<u32>,
    pub min_samples_leaf: RowCount,
    pub min_samples_split: RowCount,
}

impl Default for ExtraTrees {
    fn default() -> Self {
        let Shape { max_depth, min_samples_leaf, min_samples_split, .. } = Shape::default();
        Self { trees: 100, max_depth, min_samples_leaf, min_samples_split }
    }
}

struct Grown {
    forest: ExtraTreesRegressor<f64, f64, DenseMatrix<f64>, Vec<f64>>,
    trees: usize,
}

/// smartcore needs a column, so a table without any gets one of zeros.
fn matrix(features: &Features) -> DenseMatrix<f64> {
    let (rows, columns) = (features.rows(), features.columns().len().max(1));
    let mut values: Vec<f64> = features.columns().iter().flat_map(Feature::values).collect();
    values.resize(rows * columns, 0.0);
    DenseMatrix::new(rows, columns, values, true).expect("the values fill the shape")
}

impl Learner for ExtraTrees {
    fn fit(&self, Training { features, target, seed }: Training) -> Box<dyn Model> {
        let Self { trees, max_depth, min_samples_leaf, min_samples_split } = *self;
        let limits =
            Shape { min_samples_leaf, min_samples_split, ..Shape::default() }.limits(features);
        let parameters = ExtraTreesRegressorParameters {
            n_trees: trees.max(1),
            // smartcore counts the nodes on a path, not its splits.
            max_depth: max_depth.and_then(|splits| u16::try_from(splits).ok()?.checked_add(1)),
            min_samples_leaf: limits.min_leaf,
            min_samples_split: limits.min_split,
            m: Some(limits.max_features),
            keep_samples: false,
            // It seeds a tree with the sum of this and the tree's index, so 0 and 1 would share all but one.
            seed: Random::new(seed, "extra-trees").bits(),
        };
        let forest = ExtraTreesRegressor::fit(&matrix(features), &target.to_vec(), parameters);
        Box::new(Grown { forest: forest.expect("there is a row and a column"), trees })
    }
}

impl Model for Grown {
    fn predict(&self, features: &Features) -> Vec<f64> {
        self.forest.predict(&matrix(features)).expect("the forest is fitted")
    }

    fn describe(&self) -> String {
        counted(self.trees, "tree")
    }
}

#[cfg(test)]
mod tests {
    use knobwise_numeric::distinct_levels;

    use super::*;
    use crate::fixtures::{Table, rugged};

    #[test]
    fn limits_mean_what_they_do_in_scikit_learn() {
        let rows: Vec<Vec<f64>> =
            (0..16).map(|row| (0..4).map(|bit| f64::from(row >> bit & 1)).collect()).collect();
        let table = Table::of(&rows, |row| row[0] + 2.0 * row[1] + 4.0 * row[2] + 8.0 * row[3]);
        let leaves = |learner: ExtraTrees| {
            distinct_levels(learner.fit(table.training()).predict(&table.features)).len()
        };
        let one = ExtraTrees { trees: 1, ..ExtraTrees::default() };
        assert_eq!(leaves(one), 16);
        assert_eq!(leaves(ExtraTrees { max_depth: Some(1), ..one }), 2);
        assert_eq!(leaves(ExtraTrees { max_depth: Some(u32::MAX), ..one }), 16);
        assert_eq!(leaves(ExtraTrees { min_samples_leaf: RowCount::Count(4), ..one }), 4);
        assert_eq!(leaves(ExtraTrees { min_samples_split: RowCount::Count(4), ..one }), 8);
    }

    #[test]
    fn the_seed_alone_selects_the_trees() {
        let [table, test] = [0, 1].map(|seed| Table::random(seed, 40, &[30, 30], rugged));
        let predicted = |seed| {
            ExtraTrees::default().fit(Training { seed, ..table.training() }).predict(&test.features)
        };
        assert_eq!(predicted(0), predicted(0));
        assert_ne!(predicted(0), predicted(1));
    }
}

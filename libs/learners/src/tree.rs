//! Regression trees: what forests, boosting and CART are made of.

mod asked;
mod bins;
mod cuts;
mod grow;
mod levels;
mod partition;
mod regions;
mod route;
mod split;
mod stream;
#[cfg(test)]
mod tests;
mod wide;

pub(crate) use asked::Asked;
pub(crate) use bins::Bins;
pub(crate) use cuts::Cuts;
pub(crate) use grow::{Grower, Limits};
pub(crate) use regions::Regions;
pub(crate) use route::Router;
pub(crate) use stream::Stream;

use std::ops::Range;
use std::sync::Arc;

use knobwise_numeric::Features;

use crate::Model;

/// So many rows times trees take far longer than a copy of the rows.
const WORTH_A_CORE: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Node {
    /// Rows whose value in `column` is above this go to the second child.
    pub threshold: f64,
    /// The mean target of the node's training rows. Inner nodes have one too, for depth limits.
    pub value: f64,
    pub column: u32,
    /// The index of the first child, which the second follows; 0 in a leaf.
    pub children: u32,
    /// The training rows that reach the node, counted as often as they were drawn.
    pub weight: u32,
}

/// Nodes, the root first.
pub(crate) type Tree = Arc<[Node]>;

/// Predicts `offset + scale * sum of the trees`, each tree cut off at `depth`.
#[derive(Clone)]
pub struct Ensemble {
    pub(crate) trees: Vec<Tree>,
    pub(crate) depth: u32,
    pub(crate) offset: f64,
    pub(crate) scale: f64,
}

impl Ensemble {
    pub(crate) fn mean_of(trees: Vec<Tree>, depth: u32) -> Self {
        Self { scale: 1.0 / trees.len() as f64, trees, depth, offset: 0.0 }
    }
}

impl Ensemble {
    fn predict_here(&self, features: &Features) -> Vec<f64> {
        let mut router = Router::new(features);
        let mut sums = [router.zeros()];
        for tree in &self.trees {
            router.add(tree, &[self.depth], &mut sums);
        }
        sums[0][..features.rows()].iter().map(|sum| self.offset + self.scale * sum).collect()
    }
}

impl Model for Ensemble {
    fn predict(&self, features: &Features) -> Vec<f64> {
        let least_rows = (WORTH_A_CORE / self.trees.len().max(1)).max(1024);
        let shares = knobwise_cores::shares(features.rows(), least_rows);
        if shares.len() < 2 {
            return self.predict_here(features);
        }
        let of_share = |rows: Range<usize>| {
            self.predict_here(&features.take(&Vec::from_iter(rows.start as u32..rows.end as u32)))
        };
        knobwise_cores::map("predicting", shares, of_share).concat()
    }

    fn describe(&self) -> String {
        match self.trees.len() {
            1 => "1 tree".into(),
            trees => format!("{trees} trees"),
        }
    }

    fn trees(&self) -> Option<&Ensemble> {
        Some(self)
    }
}

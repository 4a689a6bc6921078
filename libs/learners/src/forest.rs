//! Random forests, with scikit-learn's meaning for every setting.
//!
//! A tree depends on the seed and its index, and a node on its path. So a smaller forest is the
//! start of a larger one, and a depth limit is a cut through deeper trees.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use knobwise_numeric::Features;

use crate::tree::{Asked, Cuts, Ensemble, Grower, Limits, Node, Router, Stream, Tree};
use crate::{Learner, Model, Shape, Training};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RandomForest {
    pub trees: usize,
    pub bootstrap: bool,
    pub shape: Shape,
}

impl Default for RandomForest {
    fn default() -> Self {
        Self { trees: 100, bootstrap: true, shape: Shape::default() }
    }
}

/// Forests of one family differ only in their number of trees and their depth.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Family {
    limits: Limits,
    bootstrap: bool,
    seed: u64,
}

impl Family {
    fn grow(
        self,
        cuts: &Cuts,
        target: &[f64],
        depth: u32,
        indices: Range<usize>,
        asked: Option<&mut Asked>,
        mut take: impl FnMut(usize, (&[Node], Option<&Asked>)),
    ) {
        let mut grower = Grower::new(cuts, target, Limits { depth, ..self.limits }).only_for(asked);
        let forest = Stream::new(self.seed, "random-forest");
        let mut draws = vec![1; target.len()];
        for index in indices {
            let tree = forest.branch(index as u64);
            self.draw(tree.branch(0), &mut draws);
            grower.grow(&draws, tree.branch(1));
            take(index, grower.latest());
        }
    }

    /// The same trees whole, on the cores that are idle.
    fn grow_whole(
        self,
        cuts: &Cuts,
        target: &[f64],
        depth: u32,
        indices: Range<usize>,
    ) -> Vec<Tree> {
        let forest = Stream::new(self.seed, "random-forest");
        let limits = Limits { depth, ..self.limits };
        let scratch = || (Grower::new(cuts, target, limits), vec![1; target.len()]);
        knobwise_cores::map_with("growing trees", indices, scratch, |(grower, draws), index| {
            let tree = forest.branch(index as u64);
            self.draw(tree.branch(0), draws);
            Arc::from(grower.grow(draws, tree.branch(1)))
        })
    }

    /// Sets how often a tree gets each row.
    fn draw(self, mut rows: Stream, draws: &mut [u32]) {
        if self.bootstrap {
            draws.fill(0);
            for _ in 0..draws.len() {
                draws[rows.below(draws.len())] += 1;
            }
        }
    }
}

impl RandomForest {
    /// A single tree on all rows: scikit-learn's `DecisionTreeRegressor`.
    pub fn cart(shape: Shape) -> Self {
        Self { trees: 1, bootstrap: false, shape }
    }

    fn family(&self, training: Training) -> Family {
        let limits = Limits { depth: u32::MAX, ..self.shape.limits(training.features) };
        Family { limits, bootstrap: self.bootstrap, seed: training.seed }
    }

    /// `judge` of what each forest would predict for `test`, to the bit, from one fit per family.
    pub(crate) fn predict_each<T: Clone + Default>(
        forests: &[Self],
        training: Training,
        test: &Features,
        judge: impl Fn(&[f64]) -> T,
    ) -> Vec<T> {
        let mut families = BTreeMap::<Family, Vec<usize>>::new();
        for (index, forest) in forests.iter().enumerate() {
            families.entry(forest.family(training)).or_default().push(index);
        }
        let cuts = Cuts::new(training.features);
        let mut router = Router::new(test);
        let mut asked = (test.rows() < training.target.len()).then(|| Asked::new(test));
        let (mut verdicts, mut predicted) = (vec![T::default(); forests.len()], Vec::new());
        for (family, members) in families {
            let mut depths: Vec<u32> = members.iter().map(|&i| forests[i].shape.depth()).collect();
            depths.sort_unstable();
            depths.dedup();
            let most_trees = members.iter().map(|&i| forests[i].trees).max().unwrap_or(0);
            let mut sums = vec![router.zeros(); depths.len()];
            let deepest = depths[depths.len() - 1];
            family.grow(
                &cuts,
                training.target,
                deepest,
                0..most_trees,
                asked.as_mut(),
                |index, (tree, asked)| {
                    match asked {
                        Some(asked) => asked.add(tree, &depths, &mut sums),
                        None => router.add(tree, &depths, &mut sums),
                    }
                    for &member in members.iter().filter(|&&i| forests[i].trees == index + 1) {
                        let cut =
                            depths.partition_point(|&depth| depth < forests[member].shape.depth());
                        let scale = 1.0 / (index + 1) as f64;
                        predicted.clear();
                        predicted.extend(sums[cut][..test.rows()].iter().map(|sum| scale * sum));
                        verdicts[member] = judge(&predicted);
                    }
                },
            );
        }
        verdicts
    }
}

impl Learner for RandomForest {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        self.fit_sharing(training, &SharedWork::default())
    }

    fn fit_sharing(&self, training: Training, shared: &SharedWork) -> Box<dyn Model> {
        let (family, depth) = (self.family(training), self.shape.depth());
        let mut grown = shared.recall(family, depth);
        if grown.trees.len() < self.trees {
            let cuts = shared.cuts.get_or_init(|| Cuts::new(training.features));
            let missing = grown.trees.len()..self.trees;
            grown.trees.extend(family.grow_whole(cuts, training.target, grown.depth, missing));
            shared.remember(grown.clone());
        }
        grown.trees.truncate(self.trees);
        Box::new(Ensemble::mean_of(grown.trees, depth))
    }

    fn as_forest(&self) -> Option<RandomForest> {
        Some(*self)
    }
}

#[derive(Clone)]
struct Grown {
    family: Family,
    depth: u32,
    trees: Vec<Tree>,
}

/// Work that fits on the same features and target can share. It never changes a result.
#[derive(Default)]
pub struct SharedWork {
    cuts: OnceLock<Cuts>,
    /// The most recently grown last.
    forests: Mutex<Vec<Grown>>,
}

impl SharedWork {
    /// About 128 MB.
    const MOST_NODES: usize = 1 << 22;

    fn recall(&self, family: Family, depth: u32) -> Grown {
        let forests = self.forests.lock().unwrap_or_else(PoisonError::into_inner);
        let known = forests.iter().find(|grown| grown.family == family);
        match known {
            Some(grown) if grown.depth >= depth => grown.clone(),
            // A second depth shows a sweep over depths: grow trees that serve all the others.
            Some(_) => Grown { family, depth: u32::MAX, trees: vec![] },
            None => Grown { family, depth, trees: vec![] },
        }
    }

    fn remember(&self, grown: Grown) {
        let mut forests = self.forests.lock().unwrap_or_else(PoisonError::into_inner);
        forests.retain(|other| other.family != grown.family);
        forests.push(grown);
        let nodes = |grown: &Grown| grown.trees.iter().map(|tree| tree.len()).sum::<usize>();
        while forests.len() > 1 && forests.iter().map(nodes).sum::<usize>() > Self::MOST_NODES {
            forests.remove(0);
        }
    }
}

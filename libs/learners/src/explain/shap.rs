//! Shapley values and pairwise interactions of tree ensembles (path-dependent TreeSHAP).
//!
//! Let a row satisfy a leaf's conditions on option `j` (`o = 1`) or not (`o = 0`), and let `z` be
//! the share of the training rows that do. With `f(t) = z (1 - t) + o t`, the leaf adds
//! `value (oᵢ - zᵢ) ∫₀¹ Π_{j≠i} fⱼ(t) dt` to option `i`. The integrand is a polynomial, so a
//! Gauss-Legendre rule is exact, and at each of its points one pass over the tree serves all leaves.

use fearless_simd::{Level, dispatch};
use knobwise_cores::{blocks, map};
use knobwise_numeric::Features;

use crate::tree::Node;
use crate::{Ensemble, Model};

const BATCH: usize = 32;
type Rows = [f64; BATCH];

/// Each row's prediction is `base` plus the sum of its `values`.
#[derive(Default)]
pub struct Shap {
    pub predicted: Vec<f64>,
    pub base: f64,
    /// Per group and row.
    pub values: Vec<Vec<f64>>,
    /// Per pair of groups `(i, j)` with `j < i`, at `i (i - 1) / 2 + j`, and per row: the whole
    /// interaction, of which SHAP gives each of the two one half. Empty unless asked for.
    pub interactions: Vec<Vec<f64>>,
}

/// The points and weights of the Gauss-Legendre rule on `0..1`.
fn quadrature(count: usize) -> Vec<(f64, f64)> {
    let point = |index: usize| {
        let mut root =
            libm::cos(std::f64::consts::PI * (index as f64 + 0.75) / (count as f64 + 0.5));
        let mut slope = 0.0;
        for _ in 0..8 {
            let (mut previous, mut value) = (0.0, 1.0);
            for degree in (1..=count).map(|degree| degree as f64) {
                (previous, value) = (
                    value,
                    ((2.0 * degree - 1.0) * root * value - (degree - 1.0) * previous) / degree,
                );
            }
            slope = count as f64 * (root * value - previous) / (root * root - 1.0);
            root -= value / slope;
        }
        ((1.0 + root) / 2.0, 1.0 / ((1.0 - root * root) * slope * slope))
    };
    (0..count).map(point).collect()
}

/// The conditions on one group along the current path.
#[derive(Clone, Copy)]
struct Conditions {
    share: f64,
    satisfied: [bool; BATCH],
    /// `1 / f(t)` and `(o - z) / f(t)`.
    inverse: Rows,
    effect: Rows,
}

const UNCONDITIONAL: Conditions = Conditions {
    share: 1.0,
    satisfied: [true; BATCH],
    inverse: [1.0; BATCH],
    effect: [0.0; BATCH],
};

/// A node on the current path.
struct Visit {
    node: usize,
    visited_children: usize,
    /// The group that the parent tests, and its conditions before that.
    group: usize,
    before: Conditions,
    /// `Π fⱼ(t)` down to here, and the sum over the leaves below of that product times the value.
    product: Rows,
    total: Rows,
}

struct Explainer<'a> {
    groups: &'a [usize],
    depth: usize,
    /// Per column.
    rows: Vec<Rows>,
    conditions: Vec<Conditions>,
    /// The groups on the path, each once.
    tested: Vec<usize>,
    path: Vec<Visit>,
    values: Vec<Rows>,
    interactions: Vec<Rows>,
}

impl Explainer<'_> {
    #[inline(always)]
    fn pass(&mut self, tree: &[Node], at: f64, weight: f64) {
        let total = [0.0; BATCH];
        self.path.push(Visit {
            node: 0,
            visited_children: 0,
            group: 0,
            before: UNCONDITIONAL,
            product: [weight; BATCH],
            total,
        });
        loop {
            let depth = self.path.len() - 1;
            let level = &mut self.path[depth];
            let node = &tree[level.node];
            if node.children == 0 || depth == self.depth {
                level.total = level.product.map(|product| product * node.value);
            } else if level.visited_children < 2 {
                self.descend(tree, at);
                continue;
            }
            if depth == 0 {
                return self.path.clear();
            }
            self.ascend();
        }
    }

    #[inline(always)]
    fn descend(&mut self, tree: &[Node], at: f64) {
        let last = self.path.len() - 1;
        let level = &mut self.path[last];
        let (node, side) = (&tree[level.node], level.visited_children);
        level.visited_children += 1;
        let (child, group) = (node.children as usize + side, self.groups[node.column as usize]);
        let (now, values) = (&mut self.conditions[group], &self.rows[node.column as usize]);
        let (before, mut product) = (*now, level.product);
        now.share *= f64::from(tree[child].weight) / f64::from(node.weight);
        let (failed, passed) = (now.share * (1.0 - at), now.share * (1.0 - at) + at);
        let (inverse_failed, inverse_passed) = (1.0 / failed, 1.0 / passed);
        for row in 0..BATCH {
            now.satisfied[row] &= (values[row] > node.threshold) == (side == 1);
            let pick = |if_passed: f64, if_failed: f64| {
                if now.satisfied[row] { if_passed } else { if_failed }
            };
            product[row] *= before.inverse[row] * pick(passed, failed);
            now.inverse[row] = pick(inverse_passed, inverse_failed);
            now.effect[row] = pick(1.0 - now.share, -now.share) * now.inverse[row];
        }
        if before.share == 1.0 {
            self.tested.push(group);
        }
        self.path.push(Visit {
            node: child,
            visited_children: 0,
            group,
            before,
            product,
            total: [0.0; BATCH],
        });
    }

    /// An effect at a leaf is the sum of its changes along the path, and so is a product of two.
    #[inline(always)]
    fn ascend(&mut self) {
        let [.., parent, Visit { group, before, total, .. }] = &mut self.path[..] else { return };
        let mut change = [0.0; BATCH];
        for row in 0..BATCH {
            change[row] = total[row] * (self.conditions[*group].effect[row] - before.effect[row]);
            self.values[*group][row] += change[row];
            parent.total[row] += total[row];
        }
        if !self.interactions.is_empty() {
            for &other in self.tested.iter().filter(|&other| other != group) {
                let (high, low) = (other.max(*group), other.min(*group));
                let pair = &mut self.interactions[high * (high - 1) / 2 + low];
                for row in 0..BATCH {
                    pair[row] += change[row] * self.conditions[other].effect[row];
                }
            }
        }
        if before.share == 1.0 {
            self.tested.pop();
        }
        self.conditions[*group] = *before;
        self.path.pop();
    }
}

/// The most groups that one path tests.
fn degree(tree: &[Node], groups: &[usize], depth: usize) -> usize {
    let (mut stack, mut most) = (vec![(0, 0, vec![])], 0);
    while let Some((node, own_depth, mut tested)) = stack.pop() {
        let node: &Node = &tree[node];
        if node.children != 0 && own_depth < depth {
            let group = groups[node.column as usize];
            tested.extend((!tested.contains(&group)).then_some(group));
            most = most.max(tested.len());
            stack.extend(
                [0, 1].map(|side| (node.children as usize + side, own_depth + 1, tested.clone())),
            );
        }
    }
    most
}

impl Shap {
    /// `groups` has each column's group, numbered from 0. The groups are the players.
    pub fn new(
        ensemble: &Ensemble,
        features: &Features,
        groups: &[usize],
        with_interactions: bool,
    ) -> Self {
        let count = groups.iter().max().map_or(0, |last| last + 1);
        let pairs = if with_interactions { count * count.saturating_sub(1) / 2 } else { 0 };
        let depth = ensemble.depth as usize;
        let rules: Vec<_> = ensemble
            .trees
            .iter()
            .map(|tree| quadrature(degree(tree, groups, depth).div_ceil(2)))
            .collect();
        let roots: f64 = ensemble.trees.iter().map(|tree| tree[0].value).sum();
        let mut shap = Self {
            predicted: ensemble.predict(features),
            base: ensemble.offset + ensemble.scale * roots,
            values: vec![vec![]; count],
            interactions: vec![vec![]; pairs],
        };
        let explain = |rows: std::ops::Range<usize>| {
            let (start, size) = (rows.start, rows.len());
            let batch = |column: &knobwise_numeric::Feature| {
                std::array::from_fn(|row| column.value(start + row.min(size - 1)))
            };
            let mut explainer = Explainer {
                groups,
                depth,
                rows: features.columns().iter().map(batch).collect(),
                conditions: vec![UNCONDITIONAL; count],
                tested: vec![],
                path: vec![],
                values: vec![[0.0; BATCH]; count],
                interactions: vec![[0.0; BATCH]; pairs],
            };
            for (tree, rule) in ensemble.trees.iter().zip(&rules) {
                for &(at, weight) in rule {
                    dispatch!(Level::new(), _ => explainer.pass(tree, at, weight * ensemble.scale));
                }
            }
            (size, [explainer.values, explainer.interactions].concat())
        };
        for (size, found) in map("explaining rows", blocks(features.rows(), BATCH), explain) {
            for (all, batch) in shap.values.iter_mut().chain(&mut shap.interactions).zip(found) {
                all.extend(&batch[..size]);
            }
        }
        shap
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Table, rugged, shapley_index};
    use crate::{GradientBoosting, Learner, RandomForest, Shape};

    const GROUPS: [usize; 6] = [0, 1, 2, 1, 3, 4];
    const PLAYERS: u32 = 5;

    /// The prediction when only the groups in `known` are known.
    fn worth(ensemble: &Ensemble, row: &[f64], known: u32) -> f64 {
        fn below(tree: &[Node], node: usize, depth: u32, row: &[f64], known: u32) -> f64 {
            let Node { threshold, value, column, children, weight } = tree[node];
            let child = |side: usize| below(tree, children as usize + side, depth - 1, row, known);
            if children == 0 || depth == 0 {
                value
            } else if known >> GROUPS[column as usize] & 1 == 1 {
                child(usize::from(row[column as usize] > threshold))
            } else {
                let weighted =
                    |side: usize| f64::from(tree[children as usize + side].weight) * child(side);
                (weighted(0) + weighted(1)) / f64::from(weight)
            }
        }
        let sum: f64 =
            ensemble.trees.iter().map(|tree| below(tree, 0, ensemble.depth, row, known)).sum();
        ensemble.offset + ensemble.scale * sum
    }

    fn index(ensemble: &Ensemble, row: &[f64], of: u32) -> f64 {
        shapley_index(PLAYERS, of, |known| worth(ensemble, row, known))
    }

    #[test]
    fn values_and_interactions_equal_brute_force_and_sum_to_the_prediction() {
        let levels = [2, 5, 3, 2, 50, 2];
        let (table, test) =
            (Table::random(0, 80, &levels, rugged), Table::random(1, 35, &levels, rugged).features);
        let shallow = Shape { max_depth: Some(3), ..Shape::default() };
        let learners: [&dyn Learner; 3] = [
            &RandomForest { trees: 3, ..RandomForest::default() },
            &RandomForest::cart(shallow),
            &GradientBoosting { trees: 4, subsample: 0.8, ..GradientBoosting::default() },
        ];
        for learner in learners {
            let model = learner.fit(table.training());
            let ensemble = model.trees().unwrap();
            let shap = Shap::new(ensemble, &test, &GROUPS, true);
            for (row, predicted) in model.predict(&test).into_iter().enumerate() {
                let sum: f64 = shap.values.iter().map(|values| values[row]).sum();
                assert!((shap.base + sum - predicted).abs() < 1e-9);
                let values: Vec<f64> =
                    test.columns().iter().map(|column| column.value(row)).collect();
                let mut pairs = shap.interactions.iter();
                for high in 0..PLAYERS {
                    assert!(
                        (shap.values[high as usize][row] - index(ensemble, &values, 1 << high))
                            .abs()
                            < 1e-9
                    );
                    for low in 0..high {
                        assert!(
                            (pairs.next().unwrap()[row]
                                - index(ensemble, &values, 1 << high | 1 << low))
                            .abs()
                                < 1e-9
                        );
                    }
                }
            }
        }
    }
}

//! Finds rows of a diagram in which some literals hold: any such row, or the cheapest.

mod ties;

pub use ties::Tied;

use super::{Diagram, Edge, Layer};
use crate::option::Literal;

/// For each position and level, its cost and then its place among equally cheap choices.
pub struct Costs {
    pub of_level: Vec<Vec<i64>>,
    /// Whether a tie at a position goes to its highest level rather than its lowest.
    pub prefer_highest: Vec<bool>,
}

/// Literals, sorted so that those of one position can be found.
struct Filter(Vec<Literal>);

impl Filter {
    fn new(fixed: &[Literal]) -> Self {
        let mut literals = fixed.to_vec();
        literals.sort_unstable_by_key(|literal| literal.position);
        Self(literals)
    }

    fn at(&self, position: usize) -> &[Literal] {
        let from = self.0.partition_point(|literal| literal.position < position);
        let length =
            self.0[from..].iter().take_while(|literal| literal.position == position).count();
        &self.0[from..from + length]
    }
}

fn admits(literals: &[Literal], edge: &Edge) -> bool {
    literals.iter().all(|literal| literal.admits(edge.level))
}

/// A depth-first search that keeps its memory between calls.
pub struct Search<'a> {
    diagram: &'a Diagram,
    /// For each node, the last search that found it a dead end.
    dead_end: Vec<Vec<u64>>,
    searches: u64,
    /// The literals of the current search, by position.
    fixed: Vec<Vec<Literal>>,
}

impl<'a> Search<'a> {
    pub fn new(diagram: &'a Diagram) -> Self {
        let dead_end = diagram.layers.iter().map(|layer| vec![0; layer.nodes() as usize]).collect();
        Self { diagram, dead_end, searches: 0, fixed: vec![Vec::new(); diagram.layers.len()] }
    }

    pub fn any(&mut self, fixed: &[Literal]) -> Option<Vec<u32>> {
        self.searches += 1;
        self.fixed.iter_mut().for_each(Vec::clear);
        fixed.iter().for_each(|&literal| self.fixed[literal.position].push(literal));
        let layers = &self.diagram.layers;
        let mut row = vec![0; layers.len()];
        let mut path = Vec::with_capacity(layers.len());
        let mut node = 0;
        while let Some(layer) = layers.get(path.len()) {
            path.push((node, layer.edges(node).iter()));
            node = loop {
                let depth = path.len().checked_sub(1)?;
                let (node, edges) = &mut path[depth];
                let is_open = |edge: &&Edge| {
                    admits(&self.fixed[layers[depth].position], edge)
                        && self
                            .dead_end
                            .get(depth + 1)
                            .is_none_or(|next| next[edge.child as usize] != self.searches)
                };
                if let Some(edge) = edges.find(is_open) {
                    row[layers[depth].position] = edge.level;
                    break edge.child;
                }
                self.dead_end[depth][*node as usize] = self.searches;
                path.pop();
            };
        }
        Some(row)
    }
}

/// The best way to or from a node.
#[derive(Clone, Copy)]
struct Step {
    cost: i64,
    level: u32,
    /// The node at the other end of the edge.
    node: u32,
}

const NO_WAY: Step = Step { cost: i64::MAX, level: 0, node: 0 };

/// The cheapest rows in which some literals hold. Earlier layers get their preference in a tie.
pub struct Cheapest<'a> {
    diagram: &'a Diagram,
    costs: &'a Costs,
    filter: Filter,
    /// For each depth and node, the way to the bottom.
    down: Vec<Vec<Step>>,
}

impl<'a> Cheapest<'a> {
    /// None if no row satisfies `fixed`.
    pub fn new(diagram: &'a Diagram, costs: &'a Costs, fixed: &[Literal]) -> Option<Self> {
        let down = vec![vec![Step { cost: 0, ..NO_WAY }]; diagram.layers.len() + 1];
        let mut cheapest = Self { diagram, costs, filter: Filter::new(fixed), down };
        for (depth, layer) in diagram.layers.iter().enumerate().rev() {
            let mut steps = vec![NO_WAY; layer.nodes() as usize];
            cheapest.for_each_edge(depth, 0..layer.nodes(), |node, edge, cost| {
                let cost = cost + cheapest.down[depth + 1][edge.child as usize].cost;
                if cost < steps[node as usize].cost {
                    steps[node as usize] = Step { cost, level: edge.level, node: edge.child };
                }
            });
            cheapest.down[depth] = steps;
        }
        (cheapest.down[0][0].cost != NO_WAY.cost).then_some(cheapest)
    }

    /// Visits the edges of `nodes` that lead to the bottom, the preferred first, with their costs.
    fn for_each_edge(
        &self,
        depth: usize,
        nodes: impl Iterator<Item = u32>,
        mut visit: impl FnMut(u32, Edge, i64),
    ) {
        let layer: &Layer = &self.diagram.layers[depth];
        let (literals, costs) =
            (self.filter.at(layer.position), &self.costs.of_level[layer.position]);
        for node in nodes {
            let usable = |edge: &&Edge| {
                admits(literals, edge)
                    && self.down[depth + 1][edge.child as usize].cost != NO_WAY.cost
            };
            let edges = layer.edges(node).iter().filter(usable);
            let visit = |edge: &Edge| visit(node, *edge, costs[edge.level as usize]);
            if self.costs.prefer_highest[layer.position] {
                edges.rev().for_each(visit)
            } else {
                edges.for_each(visit)
            }
        }
    }

    fn finish(&self, from: usize, mut node: u32, row: &mut [u32]) {
        for (layer, steps) in self.diagram.layers.iter().zip(&self.down).skip(from) {
            (row[layer.position], node) = (steps[node as usize].level, steps[node as usize].node);
        }
    }

    pub fn row(&self) -> Vec<u32> {
        let mut row = vec![0; self.diagram.layers.len()];
        self.finish(0, 0, &mut row);
        row
    }

    /// Shows `visit` every row of the least cost, while it returns true.
    pub fn for_each_row(&self, visit: impl FnMut(&[u32]) -> bool) {
        let is_cheapest = |depth: usize, node: u32, edge: Edge| {
            let position = self.diagram.layers[depth].position;
            let rest = self.down[depth][node as usize].cost
                - self.costs.of_level[position][edge.level as usize];
            admits(self.filter.at(position), &edge)
                && self.down[depth + 1][edge.child as usize].cost == rest
        };
        self.diagram.for_each_path(is_cheapest, visit);
    }

    /// For each of `extra`, the cheapest row in which it holds as well. One pass serves them all.
    pub fn rows_with_each(&self, extra: &[Literal]) -> impl Iterator<Item = Option<Vec<u32>>> {
        let layers = &self.diagram.layers;
        // The way to the top from each node, and the nodes by the preference of those ways.
        let (mut up, mut ranked) = (vec![vec![Step { cost: 0, ..NO_WAY }]], vec![vec![0]]);
        for depth in 0..layers.len() {
            let mut steps = vec![NO_WAY; self.down[depth + 1].len()];
            let mut improved = Vec::new();
            self.for_each_edge(depth, ranked[depth].iter().copied(), |node, edge, cost| {
                let cost = cost + up[depth][node as usize].cost;
                if cost < steps[edge.child as usize].cost {
                    steps[edge.child as usize] = Step { cost, level: edge.level, node };
                    improved.push((edge.child, cost));
                }
            });
            let kept =
                improved.into_iter().filter(|&(child, cost)| steps[child as usize].cost == cost);
            ranked.push(kept.map(|(child, _)| child).collect());
            up.push(steps);
        }
        let through = move |literal: &Literal| {
            let depth = self.diagram.depth_of(literal.position);
            let (mut best, mut child) = (NO_WAY, 0);
            self.for_each_edge(depth, ranked[depth].iter().copied(), |node, edge, cost| {
                let cost = cost
                    + up[depth][node as usize].cost
                    + self.down[depth + 1][edge.child as usize].cost;
                if literal.admits(edge.level) && cost < best.cost {
                    (best, child) = (Step { cost, level: edge.level, node }, edge.child);
                }
            });
            let mut row = (best.cost != NO_WAY.cost).then(|| vec![0; layers.len()])?;
            self.finish(depth + 1, child, &mut row);
            for depth in (0..=depth).rev() {
                row[layers[depth].position] = best.level;
                best = up[depth][best.node as usize];
            }
            Some(row)
        };
        extra.iter().map(through)
    }
}

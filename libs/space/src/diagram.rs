//! A set of configurations as a layered graph: a layer for each option, a path for each row.
//!
//! Every edge lies on a path from the top to the bottom, so walks never have to back up unless
//! they are constrained.

mod bdd;
mod chances;
mod compile;
mod narrowing;
mod order;
mod paths;
mod search;

use foldhash::HashMap;
use num_bigint::BigUint;

pub(crate) use chances::Chances;
pub(crate) use compile::BitDiagram;
pub(crate) use narrowing::Narrowing;
pub(crate) use paths::{Paths, Through, Upwards, Weights};
pub(crate) use search::{Cheapest, Costs, Search, Tied};

use crate::Configurations;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Edge {
    pub level: u32,
    /// A node of the next layer. Below the last layer there is one node.
    pub child: u32,
}

pub(crate) struct Layer {
    /// The place in a row of the option that this layer decides.
    pub position: usize,
    /// Node `i` has the edges from `starts[i]` to `starts[i + 1]`, ascending by level.
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl Layer {
    fn new(position: usize) -> Self {
        Self { position, starts: vec![0], edges: Vec::new() }
    }

    fn end_node(&mut self) {
        self.starts.push(self.edges.len() as u32);
    }

    pub fn nodes(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    /// Every edge, with the node that it leaves.
    pub fn all_edges(&self) -> impl Iterator<Item = (u32, &Edge)> {
        (0..self.nodes()).flat_map(|node| self.edges(node).iter().map(move |edge| (node, edge)))
    }

    pub fn edges(&self, node: u32) -> &[Edge] {
        &self.edges[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}

/// Never empty. The first layer has one node.
pub(crate) struct Diagram {
    pub layers: Vec<Layer>,
    /// By position.
    depths: Vec<usize>,
}

impl Diagram {
    fn new(layers: Vec<Layer>) -> Self {
        let mut depths: Vec<usize> = (0..layers.len()).collect();
        depths.sort_unstable_by_key(|&depth| layers[depth].position);
        Self { layers, depths }
    }

    fn depth_of(&self, position: usize) -> usize {
        self.depths[position]
    }

    /// `rows` are sorted and distinct. Merges their equal endings from the last option upwards.
    pub fn from_rows(rows: &Configurations) -> Self {
        // Each distinct beginning, as its first row and the node that it leads to.
        let mut beginnings: Vec<(usize, u32)> = (0..rows.len()).map(|row| (row, 0)).collect();
        let shared_with_previous = |row: usize| match row {
            0 => 0,
            _ => rows.row(row).iter().zip(rows.row(row - 1)).take_while(|(a, b)| a == b).count(),
        };
        let shared: Vec<usize> = (0..rows.len()).map(shared_with_previous).collect();
        let mut layers = Vec::new();
        for position in (0..rows.options().len()).rev() {
            let edge =
                |&(row, child): &(usize, u32)| Edge { level: rows.row(row)[position], child };
            let edges: Vec<Edge> = beginnings.iter().map(edge).collect();
            let mut layer = Layer::new(position);
            let mut known: HashMap<&[Edge], u32> = HashMap::default();
            let mut rest = &edges[..];
            let siblings = beginnings.chunk_by(|_, next| shared[next.0] >= position);
            let shorter = siblings.map(|siblings| {
                let own = rest.split_off(..siblings.len()).expect("an edge for each beginning");
                let node = known.entry(own).or_insert_with(|| {
                    layer.edges.extend(own);
                    layer.end_node();
                    layer.nodes() - 1
                });
                (siblings[0].0, *node)
            });
            beginnings = shorter.collect();
            layers.push(layer);
        }
        layers.reverse();
        Self::new(layers)
    }

    pub fn edges(&self) -> usize {
        self.layers.iter().map(|layer| layer.edges.len()).sum()
    }

    /// The count, where an edge stands for `ways(position, level)` of them.
    pub fn weighted_count(&self, ways: impl Fn(usize, u32) -> u128) -> BigUint {
        let mut below = vec![BigUint::from(1u32)];
        for layer in self.layers.iter().rev() {
            let add = |sum: BigUint, edge: &Edge| match ways(layer.position, edge.level) {
                1 => sum + &below[edge.child as usize],
                ways => sum + &below[edge.child as usize] * ways,
            };
            let paths = |node| layer.edges(node).iter().fold(BigUint::ZERO, add);
            below = (0..layer.nodes()).map(paths).collect();
        }
        below.swap_remove(0)
    }

    /// For each position and level up to its last, the rows that have it.
    pub fn level_counts(&self) -> Vec<Vec<BigUint>> {
        let mut below = vec![vec![BigUint::from(1u32)]];
        for layer in self.layers.iter().rev() {
            let next = &below[below.len() - 1];
            let paths =
                |node| layer.edges(node).iter().map(|edge| &next[edge.child as usize]).sum();
            below.push((0..layer.nodes()).map(paths).collect());
        }
        below.pop();
        let (mut above, mut counts) = (vec![BigUint::from(1u32)], vec![Vec::new(); below.len()]);
        for (layer, below) in self.layers.iter().zip(below.iter().rev()) {
            let (mut next, own) = (vec![BigUint::ZERO; below.len()], &mut counts[layer.position]);
            for (node, &Edge { level, child }) in layer.all_edges() {
                own.resize(own.len().max(level as usize + 1), BigUint::ZERO);
                own[level as usize] += &above[node as usize] * &below[child as usize];
                next[child as usize] += &above[node as usize];
            }
            above = next;
        }
        counts
    }

    pub fn contains(&self, row: &[u32]) -> bool {
        let descend = |node, layer: &Layer| {
            let edges = layer.edges(node);
            let found = edges.binary_search_by_key(&row[layer.position], |edge| edge.level);
            Some(edges[found.ok()?].child)
        };
        self.layers.iter().try_fold(0, descend).is_some()
    }

    /// Shows `visit` each row, in lexicographic order of the layers, while it returns true.
    pub fn for_each_row(&self, visit: impl FnMut(&[u32]) -> bool) {
        self.for_each_path(|_, _, _| true, visit);
    }

    /// The same, along the edges that `usable` admits for a depth and a node. Every node that they
    /// reach must have such an edge.
    pub fn for_each_path(
        &self,
        usable: impl Fn(usize, u32, Edge) -> bool,
        mut visit: impl FnMut(&[u32]) -> bool,
    ) {
        let mut row = vec![0; self.layers.len()];
        let Some(top) = self.layers.first() else {
            visit(&row);
            return;
        };
        let mut path = vec![(0, top.edges(0).iter())];
        while let Some(depth) = path.len().checked_sub(1) {
            let (node, edges) = &mut path[depth];
            let Some(edge) = edges.find(|&&edge| usable(depth, *node, edge)) else {
                path.pop();
                continue;
            };
            row[self.layers[depth].position] = edge.level;
            match self.layers.get(depth + 1) {
                Some(next) => path.push((edge.child, next.edges(edge.child).iter())),
                None if visit(&row) => {}
                None => return,
            }
        }
    }
}

//! Numbers the rows of a diagram that have a given distance, so that a random number is a random row.

use itertools::Itertools;
use num_bigint::BigUint;
use num_traits::Zero;

use super::{Diagram, Edge, Layer};
use crate::option::Literal;

/// What each level of each position adds to a row's distance.
pub type Weights = Vec<Vec<u64>>;

/// The most counts that are kept beyond one for each node.
const MAX_COUNTS: usize = 6_000_000;

/// For each node, the number of paths from it to the bottom, ascending by their distance.
pub struct Paths(Vec<Vec<Vec<(u64, BigUint)>>>);

impl Paths {
    pub fn new(layers: &[Layer], weights: &Weights) -> Option<Self> {
        let mut tables = vec![vec![vec![(0, BigUint::from(1u32))]]];
        let mut kept = 0;
        for layer in layers.iter().rev() {
            let below = &tables[tables.len() - 1];
            let mut table = Vec::with_capacity(layer.nodes() as usize);
            for node in 0..layer.nodes() {
                let mut ways = Vec::new();
                for edge in layer.edges(node) {
                    let weight = weights[layer.position][edge.level as usize];
                    ways.extend(
                        below[edge.child as usize]
                            .iter()
                            .map(|(rest, count)| (rest + weight, count)),
                    );
                    if ways.len() > 4 * MAX_COUNTS {
                        return None;
                    }
                }
                ways.sort_by_key(|&(distance, _)| distance);
                let total =
                    |equal: &[(u64, &BigUint)]| (equal[0].0, equal.iter().map(|way| way.1).sum());
                let counts: Vec<_> = ways.chunk_by(|a, b| a.0 == b.0).map(total).collect();
                kept += counts.len() - 1;
                if kept > MAX_COUNTS {
                    return None;
                }
                table.push(counts);
            }
            tables.push(table);
        }
        tables.reverse();
        Some(Self(tables))
    }

    /// The distances of whole rows, with the number of rows at each.
    pub fn totals(&self) -> &[(u64, BigUint)] {
        &self.0[0][0]
    }

    fn count(&self, depth: usize, node: u32, distance: u64) -> Option<&BigUint> {
        let counts = &self.0[depth][node as usize];
        Some(&counts[counts.binary_search_by_key(&distance, |count| count.0).ok()?].1)
    }

    /// Writes into `row` the path numbered `rank` among those from `start` to the bottom.
    fn descend(
        &self,
        layers: &[Layer],
        weights: &Weights,
        mut start: Start,
        mut rank: BigUint,
        row: &mut [u32],
    ) {
        for layer in &layers[start.depth..] {
            row[layer.position] = self.step(layer, weights, &mut start, &mut rank);
        }
    }

    /// Writes into `row` a path from `at` to the bottom that has the `wanted` levels while it can.
    fn descend_like(
        &self,
        layers: &[Layer],
        weights: &Weights,
        mut at: Start,
        wanted: &[u32],
        row: &mut [u32],
    ) {
        for layer in &layers[at.depth..] {
            let onward = |edge: &Edge| {
                let distance =
                    at.distance.checked_sub(weights[layer.position][edge.level as usize])?;
                self.count(at.depth + 1, edge.child, distance)?;
                Some((edge.level, Start { depth: at.depth + 1, node: edge.child, distance }))
            };
            let ways = layer.edges(at.node).iter().filter_map(onward);
            let best = ways.min_by_key(|way| way.0.abs_diff(wanted[layer.position]));
            (row[layer.position], at) = best.expect("a count stands for a path");
        }
    }

    /// For each pair of a distance and a rank, shows `visit` the whole row of that number.
    pub fn for_each_row(
        &self,
        layers: &[Layer],
        weights: &Weights,
        numbers: impl Iterator<Item = (u64, BigUint)>,
        mut visit: impl FnMut(&[u32]),
    ) {
        // The counts of a large model outgrow the processor's cache, so many rows share each layer.
        const BATCH: usize = 256;
        let top = |(distance, rank)| (Start { depth: 0, node: 0, distance }, rank);
        let (mut levels, mut row) = (Vec::new(), vec![0; layers.len()]);
        for batch in &numbers.map(top).chunks(BATCH) {
            let mut walks = batch.collect_vec();
            levels.clear();
            for layer in layers {
                levels
                    .extend(walks.iter_mut().map(|(at, rank)| self.step(layer, weights, at, rank)));
            }
            for walk in 0..walks.len() {
                for (layer, levels) in layers.iter().zip(levels.chunks_exact(walks.len())) {
                    row[layer.position] = levels[walk];
                }
                visit(&row);
            }
        }
    }

    /// Follows the path numbered `rank` through one layer, and gives its level there.
    fn step(&self, layer: &Layer, weights: &Weights, at: &mut Start, rank: &mut BigUint) -> u32 {
        let depth = at.depth + 1;
        for edge in layer.edges(at.node) {
            let rest = at.distance.checked_sub(weights[layer.position][edge.level as usize]);
            match rest.and_then(|rest| Some((rest, self.count(depth, edge.child, rest)?))) {
                Some((distance, count)) if *rank < *count => {
                    *at = Start { depth, node: edge.child, distance };
                    return edge.level;
                }
                Some((_, count)) => *rank -= count,
                None => {}
            }
        }
        unreachable!("a rank is below the number of paths")
    }
}

/// A node, and the distance that is still to be covered from it.
#[derive(Clone, Copy)]
struct Start {
    depth: usize,
    node: u32,
    distance: u64,
}

/// The diagram upside down. With it, a row can be grown both ways from any edge.
pub struct Upwards {
    layers: Vec<Layer>,
    paths: Paths,
}

/// The rows through one edge that have one split of their distance above and below it.
struct Crossing<'a> {
    level: u32,
    above: (Start, &'a BigUint),
    below: (Start, &'a BigUint),
}

impl Upwards {
    pub fn new(diagram: &Diagram, weights: &Weights) -> Option<Self> {
        let flipped = |layer: &Layer| {
            let flip =
                |(node, edge): (u32, &Edge)| (edge.child, Edge { level: edge.level, child: node });
            let mut edges: Vec<_> = layer.all_edges().map(flip).collect();
            edges.sort_by_key(|&(node, _)| node);
            let mut flipped = Layer::new(layer.position);
            for own in edges.chunk_by(|a, b| a.0 == b.0) {
                flipped.edges.extend(own.iter().map(|&(_, edge)| edge));
                flipped.end_node();
            }
            flipped
        };
        let layers: Vec<Layer> = diagram.layers.iter().rev().map(flipped).collect();
        Some(Self { paths: Paths::new(&layers, weights)?, layers })
    }
}

/// The rows of one distance in which a literal holds.
pub struct Through<'a> {
    pub diagram: &'a Diagram,
    pub weights: &'a Weights,
    pub down: &'a Paths,
    pub up: &'a Upwards,
    pub distance: u64,
    pub literal: Literal,
}

impl Through<'_> {
    fn crossings(&self) -> impl Iterator<Item = Crossing<'_>> {
        let depth = self.diagram.depth_of(self.literal.position);
        let height = self.diagram.layers.len() - depth;
        let edges = self.diagram.layers[depth]
            .all_edges()
            .filter(|(_, edge)| self.literal.admits(edge.level));
        edges.flat_map(move |(node, edge)| {
            let weight = self.weights[self.literal.position][edge.level as usize];
            self.up.paths.0[height][node as usize].iter().filter_map(move |(covered, above)| {
                let rest = self.distance.checked_sub(covered + weight)?;
                let below = self.down.count(depth + 1, edge.child, rest)?;
                Some(Crossing {
                    level: edge.level,
                    above: (Start { depth: height, node, distance: *covered }, above),
                    below: (Start { depth: depth + 1, node: edge.child, distance: rest }, below),
                })
            })
        })
    }

    pub fn count(&self) -> BigUint {
        self.crossings()
            .fold(BigUint::zero(), |sum, crossing| sum + crossing.above.1 * crossing.below.1)
    }

    /// Writes one of them that is much like `wanted` into `row`, if there is any.
    pub fn row_like(&self, wanted: &[u32], row: &mut [u32]) -> bool {
        let position = self.literal.position;
        let (mut node, mut covered) = (Some(0), 0);
        for layer in &self.diagram.layers[..self.diagram.depth_of(position)] {
            let level = wanted[layer.position];
            let edge = |node| layer.edges(node).iter().find(|edge| edge.level == level);
            node = node.and_then(edge).map(|edge| edge.child);
            covered += self.weights[layer.position][level as usize];
        }
        let unlikeness = |Crossing { level, above: (above, _), .. }: &Crossing<'_>| {
            (Some(above.node) != node, above.distance.abs_diff(covered), *level != wanted[position])
        };
        let Some(Crossing { level, above, below }) = self.crossings().min_by_key(unlikeness) else {
            return false;
        };
        row[position] = level;
        self.up.paths.descend_like(&self.up.layers, self.weights, above.0, wanted, row);
        self.down.descend_like(&self.diagram.layers, self.weights, below.0, wanted, row);
        true
    }

    pub fn row(&self, mut rank: BigUint, row: &mut [u32]) {
        for Crossing { level, above, below } in self.crossings() {
            let count = above.1 * below.1;
            if rank < count {
                row[self.literal.position] = level;
                self.up.paths.descend(&self.up.layers, self.weights, above.0, &rank / below.1, row);
                return self.down.descend(
                    &self.diagram.layers,
                    self.weights,
                    below.0,
                    rank % below.1,
                    row,
                );
            }
            rank -= count;
        }
    }
}

#[cfg(test)]
mod tests {
    use knobwise_numeric::Random;

    use super::*;
    use crate::Configurations;

    #[test]
    fn ranks_number_each_row_of_a_distance_once() {
        let mut random = Random::new(0, "paths");
        let mut column = || (0..120).map(|_| random.below(3) as u32).collect_vec();
        let rows = Configurations::from_columns(120, &[(); 5].map(|()| column())).sorted();
        let weights: Weights = vec![vec![0, 1, 3]; 5];
        let diagram = Diagram::from_rows(&rows);
        let (down, up) = (
            Paths::new(&diagram.layers, &weights).unwrap(),
            Upwards::new(&diagram, &weights).unwrap(),
        );
        let numbered = |count: &BigUint, write: &dyn Fn(BigUint, &mut [u32])| {
            let row = |rank: u32| {
                let mut row = vec![9; 5];
                write(rank.into(), &mut row);
                row
            };
            (0..count.try_into().unwrap()).map(row).sorted().collect_vec()
        };
        for &(distance, ref count) in down.totals() {
            let at_distance = rows.iter().filter(|row| {
                row.iter().map(|&level| weights[0][level as usize]).sum::<u64>() == distance
            });
            let ranks = (0..count.try_into().unwrap()).map(|rank: u32| (distance, rank.into()));
            let mut found = Vec::new();
            down.for_each_row(&diagram.layers, &weights, ranks, |row| found.push(row.to_vec()));
            assert_eq!(found, at_distance.clone().collect_vec());
            for literal in
                (0..5).flat_map(|position| [Literal::is(position, 1), !Literal::is(position, 0)])
            {
                let through = Through {
                    diagram: &diagram,
                    weights: &weights,
                    down: &down,
                    up: &up,
                    distance,
                    literal,
                };
                let found = numbered(&through.count(), &|rank, row| through.row(rank, row));
                assert_eq!(
                    found,
                    at_distance.clone().filter(|row| literal.holds(row)).collect_vec()
                );
            }
        }
    }
}

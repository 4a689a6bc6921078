//! A diagram that shrinks as literals are pinned, so that most questions concern only a few layers.

use itertools::Itertools;

use super::{Diagram, Edge};
use crate::option::Literal;

/// An edge, and the node that it leaves.
type Link = (u32, Edge);

pub struct Narrowing<'a> {
    diagram: &'a Diagram,
    /// For each depth, the edges of the rows in which all pinned literals hold, in their order.
    links: Vec<Vec<Link>>,
    marks: Marks,
}

/// A set of nodes of one layer.
struct Marks {
    /// For each node, the last set that it was in.
    stamps: Vec<u64>,
    current: u64,
}

impl Marks {
    fn set(&mut self, nodes: impl Iterator<Item = u32>) {
        self.current += 1;
        nodes.for_each(|node| self.stamps[node as usize] = self.current);
    }

    fn has(&self, node: u32) -> bool {
        self.stamps[node as usize] == self.current
    }
}

impl<'a> Narrowing<'a> {
    pub fn new(diagram: &'a Diagram) -> Self {
        let widest = diagram.layers.iter().map(|layer| layer.nodes()).max().unwrap_or(1);
        let marks = Marks { stamps: vec![0; widest as usize], current: 0 };
        let mut narrowing = Self { diagram, links: vec![Vec::new(); diagram.layers.len()], marks };
        narrowing.unpin_all();
        narrowing
    }

    pub fn unpin_all(&mut self) {
        for (links, layer) in self.links.iter_mut().zip(&self.diagram.layers) {
            links.clear();
            layer.all_edges().for_each(|(node, &edge)| links.push((node, edge)));
        }
    }

    /// Pins all of `literals`, unless no row would be left.
    pub fn try_pin(&mut self, literals: &[Literal]) -> bool {
        let placed = |&literal: &Literal| (self.diagram.depth_of(literal.position), literal);
        let placed = literals.iter().map(placed).sorted_unstable().collect_vec();
        let fits = self.allows_all(&placed);
        if fits {
            placed.into_iter().for_each(|(depth, literal)| self.pin(depth, literal));
        }
        fits
    }

    /// Follows the edges from the first of the literals, which ascend by depth, to the last.
    fn allows_all(&mut self, mut literals: &[(usize, Literal)]) -> bool {
        let mut children = Vec::new();
        // None while every node that is left is reached, which stays so down to the next literal.
        let mut narrowed_at = None;
        while let Some(&(next, _)) = literals.first() {
            let depth = narrowed_at.unwrap_or(next);
            let (here, below) = literals.split_at(literals.partition_point(|own| own.0 == depth));
            let passes = |(node, edge): &&Link| {
                (narrowed_at.is_none() || self.marks.has(*node))
                    && here.iter().all(|(_, literal)| literal.admits(edge.level))
            };
            children.clear();
            children.extend(self.links[depth].iter().filter(passes).map(|(_, edge)| edge.child));
            if children.is_empty() {
                return false;
            }
            self.marks.set(children.iter().copied());
            narrowed_at = (children.len() < self.links[depth].len()).then_some(depth + 1);
            literals = below;
        }
        true
    }

    fn pin(&mut self, depth: usize, literal: Literal) {
        let Self { links, marks, .. } = self;
        if !cut(&mut links[depth], |(_, edge)| literal.admits(edge.level)) {
            return;
        }
        for above in (0..depth).rev() {
            marks.set(links[above + 1].iter().map(|&(node, _)| node));
            if !cut(&mut links[above], |(_, edge)| marks.has(edge.child)) {
                break;
            }
        }
        for below in depth + 1..links.len() {
            marks.set(links[below - 1].iter().map(|(_, edge)| edge.child));
            if !cut(&mut links[below], |&(node, _)| marks.has(node)) {
                break;
            }
        }
    }

    /// The first row that is left, in lexicographic order of the layers.
    pub fn first_row(&self) -> Vec<u32> {
        let (mut row, mut node) = (vec![0; self.links.len()], 0);
        for (links, layer) in self.links.iter().zip(&self.diagram.layers) {
            let (_, edge) = links[links.partition_point(|link| link.0 < node)];
            (row[layer.position], node) = (edge.level, edge.child);
        }
        row
    }
}

/// Keeps the links that pass, and says whether any did not.
fn cut(links: &mut Vec<Link>, passes: impl FnMut(&Link) -> bool) -> bool {
    let before = links.len();
    links.retain(passes);
    links.len() < before
}

#[cfg(test)]
mod tests {
    use knobwise_numeric::Random;

    use super::*;
    use crate::Configurations;

    #[test]
    fn pinning_equals_filtering_the_rows() {
        let mut random = Random::new(0, "narrowing");
        for count in [1, 10, 100, 1000] {
            let mut column = || (0..count).map(|_| random.below(3) as u32).collect_vec();
            let rows = Configurations::from_columns(count, &[(); 6].map(|()| column())).sorted();
            let diagram = Diagram::from_rows(&rows);
            let mut narrowing = Narrowing::new(&diagram);
            for _ in 0..100 {
                narrowing.unpin_all();
                let mut left = rows.iter().collect_vec();
                for size in [2, 3, 1, 2, 1] {
                    let literal = |_| Literal {
                        position: random.below(6),
                        level: random.below(3) as u32,
                        negated: random.below(2) == 1,
                    };
                    let literals = (0..size).map(literal).collect_vec();
                    let fits = |row: &&[u32]| literals.iter().all(|literal| literal.holds(row));
                    assert_eq!(narrowing.try_pin(&literals), left.iter().any(fits));
                    if left.iter().any(fits) {
                        left.retain(fits);
                    }
                    assert_eq!(narrowing.first_row(), left[0]);
                }
            }
        }
    }
}

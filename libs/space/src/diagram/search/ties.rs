//! Draws uniformly among equally cheap rows.

use knobwise_numeric::Random;

use super::{Cheapest, Edge, NO_WAY};
use crate::option::Literal;

/// An edge, and the node that it leaves.
type Link = (u32, Edge);

/// All the cheapest ways from each node to the top and to the bottom.
pub struct Tied<'a> {
    cheapest: &'a Cheapest<'a>,
    /// For each depth and node, the cost of the way to the top.
    above: Vec<Vec<i64>>,
    /// For each depth, the edges that begin a cheapest way down, by the node that they leave.
    downwards: Vec<Vec<Link>>,
    /// For each depth, the edges that end a cheapest way from the top, by their child.
    upwards: Vec<Vec<Link>>,
    /// For each depth and node, how many such ways it has, as a share of the most in its layer.
    ways_down: Vec<Vec<f64>>,
    ways_up: Vec<Vec<f64>>,
}

impl<'a> Tied<'a> {
    pub fn new(cheapest: &'a Cheapest<'a>) -> Self {
        let down = &cheapest.down;
        let (mut above, mut ways_up) = (vec![vec![0]], vec![vec![1.0]]);
        let (mut downwards, mut upwards) = (Vec::new(), Vec::new());
        for depth in 0..down.len() - 1 {
            let here: &Vec<i64> = &above[depth];
            let reached = (0..here.len() as u32).filter(|&node| here[node as usize] != NO_WAY.cost);
            let mut next = vec![NO_WAY.cost; down[depth + 1].len()];
            let (mut leaving, mut arriving) = (Vec::new(), Vec::new());
            cheapest.for_each_edge(depth, reached, |node, edge, cost| {
                let child = edge.child as usize;
                if cost + down[depth + 1][child].cost == down[depth][node as usize].cost {
                    leaving.push((node, edge));
                }
                let cost = cost + here[node as usize];
                next[child] = next[child].min(cost);
                arriving.push((cost, (node, edge)));
            });
            arriving.retain(|&(cost, (_, edge))| cost == next[edge.child as usize]);
            let mut arriving: Vec<Link> = arriving.into_iter().map(|(_, link)| link).collect();
            arriving.sort_by_key(|(_, edge)| edge.child);
            let ways = |&(node, edge): &Link| (edge.child, ways_up[depth][node as usize]);
            ways_up.push(shares(next.len(), arriving.iter().map(ways)));
            above.push(next);
            downwards.push(leaving);
            upwards.push(arriving);
        }
        let mut ways_down = vec![vec![1.0]; down.len()];
        for (depth, links) in downwards.iter().enumerate().rev() {
            let ways = |&(node, edge): &Link| (node, ways_down[depth + 1][edge.child as usize]);
            ways_down[depth] = shares(down[depth].len(), links.iter().map(ways));
        }
        Self { cheapest, above, downwards, upwards, ways_down, ways_up }
    }

    /// One of the cheapest rows in which `literal` holds as well.
    pub fn row_with(&self, literal: Literal, random: &mut Random) -> Option<Vec<u32>> {
        let Cheapest { diagram, down, .. } = self.cheapest;
        let depth = diagram.depth_of(literal.position);
        let above = &self.above[depth];
        let reached = (0..above.len() as u32).filter(|&node| above[node as usize] != NO_WAY.cost);
        let (mut least, mut links) = (NO_WAY.cost, Vec::new());
        self.cheapest.for_each_edge(depth, reached, |node, edge, cost| {
            let cost = above[node as usize] + cost + down[depth + 1][edge.child as usize].cost;
            if literal.admits(edge.level) && cost <= least {
                if cost < std::mem::replace(&mut least, cost) {
                    links.clear();
                }
                links.push((node, edge));
            }
        });
        if links.is_empty() {
            return None;
        }
        let (mut node, edge) = draw(&links, random, |&(node, edge)| {
            self.ways_up[depth][node as usize] * self.ways_down[depth + 1][edge.child as usize]
        });
        let mut row = vec![0; diagram.layers.len()];
        row[literal.position] = edge.level;
        self.descend(depth + 1, edge.child, &mut row, random);
        for depth in (0..depth).rev() {
            let links = run_of(&self.upwards[depth], node, |(_, edge)| edge.child);
            let (parent, edge) = draw(links, random, |link| self.ways_up[depth][link.0 as usize]);
            (row[diagram.layers[depth].position], node) = (edge.level, parent);
        }
        Some(row)
    }

    fn descend(&self, from: usize, mut node: u32, row: &mut [u32], random: &mut Random) {
        for (depth, layer) in self.cheapest.diagram.layers.iter().enumerate().skip(from) {
            let links = run_of(&self.downwards[depth], node, |link| link.0);
            let below = &self.ways_down[depth + 1];
            let (_, edge) = draw(links, random, |(_, edge)| below[edge.child as usize]);
            (row[layer.position], node) = (edge.level, edge.child);
        }
    }
}

/// The sum for each node, as a share of the greatest: the counts themselves can overflow.
fn shares(nodes: usize, parts: impl Iterator<Item = (u32, f64)>) -> Vec<f64> {
    let mut sums = vec![0.0; nodes];
    parts.for_each(|(node, ways)| sums[node as usize] += ways);
    let most = sums.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    sums.iter_mut().for_each(|sum| *sum /= most);
    sums
}

/// Those of `links`, which ascend by `end`, whose end is `node`.
fn run_of(links: &[Link], node: u32, end: impl Fn(&Link) -> u32) -> &[Link] {
    let rest = &links[links.partition_point(|link| end(link) < node)..];
    &rest[..rest.iter().take_while(|link| end(link) == node).count()]
}

fn draw(links: &[Link], random: &mut Random, weight: impl Fn(&Link) -> f64) -> Link {
    if let [only] = links {
        return *only;
    }
    let mut point = random.unit() * links.iter().map(&weight).sum::<f64>();
    let is_hit = |link: &&Link| {
        point -= weight(link);
        point < 0.0
    };
    *links.iter().find(is_hit).unwrap_or(&links[0])
}

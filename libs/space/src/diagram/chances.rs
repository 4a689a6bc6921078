//! Draws rows as if each option were drawn on its own until the row is valid, without ever
//! drawing an invalid one.

use knobwise_numeric::Random;

use super::Diagram;

pub(crate) struct Chances<'a> {
    diagram: &'a Diagram,
    /// For each layer and node, the running sums of its edges' chances.
    sums: Vec<Vec<Vec<f64>>>,
}

impl<'a> Chances<'a> {
    /// A row is as likely as the product of `chance(position, level)` over its levels.
    pub fn new(diagram: &'a Diagram, chance: impl Fn(usize, u32) -> f64) -> Self {
        // In logarithms, since the product over a thousand options is too small for a float.
        let (mut below, mut sums) = (vec![0.0], Vec::new());
        for layer in diagram.layers.iter().rev() {
            let of_node = |node| {
                let edges = layer.edges(node).iter();
                let mut weights: Vec<f64> = edges
                    .map(|edge| {
                        libm::log(chance(layer.position, edge.level)) + below[edge.child as usize]
                    })
                    .collect();
                let (most, mut sum) = (weights.iter().copied().fold(f64::MIN, f64::max), 0.0);
                for weight in &mut weights {
                    sum += libm::exp(*weight - most);
                    *weight = sum;
                }
                (most + libm::log(sum), weights)
            };
            let (totals, running): (Vec<f64>, _) = (0..layer.nodes()).map(of_node).unzip();
            below = totals;
            sums.push(running);
        }
        sums.reverse();
        Self { diagram, sums }
    }

    pub fn draw(&self, row: &mut [u32], random: &mut Random) {
        let mut node = 0;
        for (layer, sums) in self.diagram.layers.iter().zip(&self.sums) {
            let (total, earlier) = sums[node as usize].split_last().expect("a node has an edge");
            let drawn = random.unit() * total;
            let edge = layer.edges(node)[earlier.partition_point(|&sum| sum <= drawn)];
            (row[layer.position], node) = (edge.level, edge.child);
        }
    }
}

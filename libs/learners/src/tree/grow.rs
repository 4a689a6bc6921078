//! Growing one tree after another on the same features.

use fearless_simd::{Level, Simd, dispatch, prelude::*};

use super::asked::Asked;
use super::cuts::{BLOCK, Cuts};
use super::partition::{PADDING, partition};
use super::split::{DRAW, Histogram, NodeRows, Place, Split, Splitter, Totals};
use super::{Node, Stream};

/// Settings resolved to integers. Leaf and split sizes count distinct rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Limits {
    pub max_features: usize,
    pub min_leaf: usize,
    pub min_split: usize,
    pub depth: u32,
}

/// A node that is yet to be split. Its histograms are at its position on the stack.
#[derive(Clone, Copy)]
struct Pending {
    node: usize,
    start: usize,
    end: usize,
    depth: u32,
    totals: Totals,
    stream: Stream,
    /// Its part of the rows that the tree will be asked about.
    asked: (u32, u32),
}

pub(crate) struct Grower<'a> {
    cuts: &'a Cuts,
    limits: Limits,
    splitter: Splitter<'a>,
    target: Vec<f64>,
    /// The target as integers: `target = centre + step * rounded`, to within half a step.
    rounded: Vec<f64>,
    centre: f64,
    step: f64,
    row_totals: Vec<Totals>,
    /// The drawn rows; each node owns a range of them, and the same range of every `sorted`.
    rows: Vec<u32>,
    sorted: Vec<Vec<u32>>,
    spare: Vec<u32>,
    histograms: Vec<Histogram>,
    nodes: Vec<Node>,
    asked: Option<&'a mut Asked>,
}

impl<'a> Grower<'a> {
    pub fn new(cuts: &'a Cuts, target: &[f64], limits: Limits) -> Self {
        let rows = cuts.rows;
        // The smaller child is split first, so the stack is never higher than this.
        let height = rows.max(1).ilog2() as usize + 2;
        let mut grower = Self {
            cuts,
            limits,
            splitter: Splitter::new(cuts, limits.max_features, limits.min_leaf),
            target: vec![0.0; rows],
            rounded: vec![0.0; rows],
            centre: 0.0,
            step: 1.0,
            row_totals: vec![Totals::default(); rows],
            rows: vec![0; rows + PADDING],
            sorted: vec![vec![0; rows + PADDING]; cuts.wide.len()],
            spare: vec![0; rows + PADDING],
            histograms: vec![Histogram::default(); height * cuts.words.len()],
            nodes: vec![],
            asked: None,
        };
        grower.set_target(target);
        grower
    }

    /// Leaves out the branches that none of these rows takes. A node's choices depend on its path
    /// alone, so the rest of the tree stays as it is.
    pub fn only_for(self, asked: Option<&'a mut Asked>) -> Self {
        Self { asked, ..self }
    }

    /// The latest tree, and the rows that it was grown for.
    pub fn latest(&self) -> (&[Node], Option<&Asked>) {
        (&self.nodes, self.asked.as_deref())
    }

    pub fn set_target(&mut self, target: &[f64]) {
        // Adding and subtracting this rounds to an integer without a library call.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        let (low, high) = crate::columns::range(target);
        self.centre = low / 2.0 + high / 2.0;
        let largest_sum = (high - low) * target.len() as f64;
        self.step = libm::scalbn(1.0, (libm::frexp(largest_sum).1 - 51).max(-1000));
        let per_step = 1.0 / self.step;
        self.target.copy_from_slice(target);
        for (rounded, value) in self.rounded.iter_mut().zip(target) {
            *rounded = ((value - self.centre) * per_step + ROUNDER) - ROUNDER;
        }
    }

    /// Grows a tree on rows drawn `draws[row]` times: at least one row, and no more than all.
    pub fn grow(&mut self, draws: &[u32], stream: Stream) -> &[Node] {
        dispatch!(Level::new(), simd => self.grow_with(simd, draws, stream));
        &self.nodes
    }

    #[inline(always)]
    fn grow_with<S: Simd>(&mut self, simd: S, draws: &[u32], stream: Stream) {
        let (end, totals) = self.take_drawn(draws);
        self.nodes.clear();
        self.asked.iter_mut().for_each(|asked| asked.reached.clear());
        let asked = (0, self.asked.as_ref().map_or(1, |asked| asked.len()));
        let root =
            self.add_node(Pending { node: 0, start: 0, end, depth: 0, totals, stream, asked });
        let mut stack = Vec::with_capacity(32);
        stack.extend(root);
        let blocks = self.cuts.words.len();
        for (histogram, words) in self.histograms.iter_mut().zip(&self.cuts.words) {
            *histogram = Histogram::of(simd, &self.rows[..end], words, &self.row_totals);
        }

        while let Some(parent) = stack.pop() {
            let slot = stack.len() * blocks;
            let rows = NodeRows {
                totals: parent.totals,
                histograms: &self.histograms[slot..slot + blocks],
                sorted: &self.sorted,
                range: parent.start..parent.end,
                row_totals: &self.row_totals,
            };
            let Some(split) = self.splitter.best(simd, &rows, parent.stream) else { continue };
            let middle = parent.end - split.above.tally as usize;
            self.partition(simd, &split, parent.start, middle, parent.end);

            let children = self.nodes.len();
            let node = &mut self.nodes[parent.node];
            (node.column, node.threshold) = (split.column, split.threshold);
            node.children = children as u32;
            let asked = match &mut self.asked {
                Some(asked) => asked.part(parent.asked, split.column, split.threshold),
                None => [parent.asked; 2],
            };
            let child = |side: usize, start, end, totals| Pending {
                node: children + side,
                start,
                end,
                depth: parent.depth + 1,
                totals,
                // Columns use the low indices of a stream, for their priorities.
                stream: parent.stream.branch((1 << 32) + side as u64),
                asked: asked[side],
            };
            let below = child(0, parent.start, middle, parent.totals.minus(split.above));
            let above = child(1, middle, parent.end, split.above);
            let (open_below, open_above) = (self.add_node(below), self.add_node(above));
            let (small, open_small, open_large) = if below.totals.tally < above.totals.tally {
                (below, open_below, open_above)
            } else {
                (above, open_above, open_below)
            };
            if open_small.is_none() && open_large.is_none() {
                continue;
            }
            let small_rows = &self.rows[small.start..small.end];
            for (block, words) in self.cuts.words.iter().enumerate() {
                let histogram = Histogram::of(simd, small_rows, words, &self.row_totals);
                self.histograms[slot + block].remove(&histogram);
                self.histograms[slot + block + blocks * usize::from(open_large.is_some())] =
                    histogram;
            }
            stack.extend(open_large);
            stack.extend(open_small);
        }
    }

    #[inline(always)]
    fn take_drawn(&mut self, draws: &[u32]) -> (usize, Totals) {
        let (mut count, mut totals) = (0, Totals::default());
        for (row, (&draws, rounded)) in draws.iter().zip(&self.rounded).enumerate() {
            let tally = f64::from(draws.min(1)) + f64::from(draws) * DRAW;
            self.row_totals[row] = Totals { target: rounded * f64::from(draws), tally };
            totals = totals.plus(self.row_totals[row]);
            self.rows[count] = row as u32;
            count += usize::from(draws > 0);
        }
        for (sorted, wide) in self.sorted.iter_mut().zip(&self.cuts.wide) {
            let mut count = 0;
            for &row in &wide.ascending {
                sorted[count] = row;
                count += usize::from(draws[row as usize] > 0);
            }
        }
        (count, totals)
    }

    /// Appends a leaf, and hands it back if it may be split.
    #[inline(always)]
    fn add_node(&mut self, pending: Pending) -> Option<Pending> {
        let rows = &self.rows[pending.start..pending.end];
        let first = self.target[rows[0] as usize];
        let is_pure = rows[1..].iter().all(|&row| self.target[row as usize] == first);
        let draws = pending.totals.draws();
        let mean = self.centre + self.step * pending.totals.target / draws;
        let value = if is_pure { first } else { mean };
        self.nodes.push(Node {
            threshold: 0.0,
            value,
            column: 0,
            children: 0,
            weight: draws as u32,
        });
        if let Some(asked) = &mut self.asked {
            asked.reached.push((pending.depth, pending.asked));
        }
        let is_open = rows.len() >= self.limits.min_split && pending.depth < self.limits.depth;
        (is_open && !is_pure && pending.asked.0 < pending.asked.1).then_some(pending)
    }

    /// Moves the rows below the split to `start..middle`.
    #[inline(always)]
    fn partition<S: Simd>(
        &mut self,
        simd: S,
        split: &Split,
        start: usize,
        middle: usize,
        end: usize,
    ) {
        // Both kinds of test are `key & bits >= least`.
        let (keys, bits, least) = match split.place {
            Place::Cut(cut) => (&self.cuts.words[cut / BLOCK], 1 << (cut % BLOCK), 1),
            Place::Wide(index) => {
                let codes = &self.cuts.wide[index].codes;
                (codes, u32::MAX, codes[self.sorted[index][middle] as usize])
            }
        };
        // Single rows are never split, so their place in the sorted lists does not matter.
        let sorted = if end - start > 2 { &mut self.sorted[..] } else { &mut [] };
        for list in std::iter::once(&mut self.rows).chain(sorted) {
            partition(
                simd,
                list,
                start..end,
                &mut self.spare,
                keys,
                #[inline(always)]
                |keys| (keys & bits).simd_ge(least),
            );
        }
    }
}

//! Growing one tree after another on the same features.

use fearless_simd::{Level, Simd, dispatch, prelude::*};

use super::asked::Asked;
use super::bins::{BINS, Bars, Bins};
use super::cuts::{BLOCK, Cuts};
use super::partition::{PADDING, partition};
use super::split::{DRAW, Histogram, NodeRows, Place, Split, Splitter, Totals};
use super::wide::FEW;
use super::{Node, Stream};

/// Settings resolved to integers. Leaf and split sizes count distinct rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Limits {
    pub max_features: usize,
    pub min_leaf: usize,
    pub min_split: usize,
    pub depth: u32,
}

/// A node that is yet to be split. Its histograms and bars are at its position on the stack.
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
    bins: Option<&'a Bins>,
    bars: Vec<Bars>,
    nodes: Vec<Node>,
    /// With bins, each node's range of `rows`.
    ranges: Vec<(usize, usize)>,
    asked: Option<&'a mut Asked>,
}

/// The smaller child is split first, so the stack is never higher than this.
fn height(rows: usize) -> usize {
    rows.max(1).ilog2() as usize + 2
}

impl<'a> Grower<'a> {
    pub fn new(cuts: &'a Cuts, target: &[f64], limits: Limits) -> Self {
        let rows = cuts.rows;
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
            histograms: vec![Histogram::default(); height(rows) * cuts.words.len()],
            bins: None,
            bars: vec![],
            nodes: vec![],
            ranges: vec![],
            asked: None,
        };
        grower.set_target(target);
        grower
    }

    /// In a node that is not small, the wide columns are then compared at the borders of their bins.
    /// Only the winner's threshold is sought row by row, next to its best border.
    pub fn with_bins(self, bins: Option<&'a Bins>) -> Self {
        let Some(_) = bins else { return self };
        let slots =
            height(self.cuts.rows / FEW).min((self.limits.depth as usize).saturating_add(1));
        let bars = vec![[Totals::default(); BINS]; slots * self.cuts.wide.len()];
        Self { bins, bars, sorted: vec![], ..self }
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

    /// Adds what the latest tree predicts to the sum of each drawn row. It needs bins.
    pub fn add_to_drawn(&self, sums: &mut [f64]) {
        for (node, &(start, end)) in self.nodes.iter().zip(&self.ranges) {
            let (rows, value) = (&self.rows[start..end], node.value);
            if node.children == 0 {
                rows.iter().for_each(|&row| sums[row as usize] += value);
            }
        }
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
        self.ranges.clear();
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
        if let Some(bins) = self.bins {
            bins.sum(&self.rows[..end], &self.row_totals, &mut self.bars[..self.cuts.wide.len()]);
        }

        while let Some(parent) = stack.pop() {
            let slot = stack.len() * blocks;
            let rows = NodeRows {
                totals: parent.totals,
                rows: &self.rows[parent.start..parent.end],
                histograms: &self.histograms[slot..slot + blocks],
                bins: self.bins,
                bars: self.bars.get(stack.len() * self.cuts.wide.len()..).unwrap_or_default(),
                sorted: &self.sorted,
                range: parent.start..parent.end,
                row_totals: &self.row_totals,
            };
            let Some(split) = self.splitter.best(simd, &rows, parent.stream) else { continue };
            let middle = parent.end - split.above.tally as usize;
            self.partition(simd, &split, &parent, middle);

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
            if let Some(bins) = self.bins
                && parent.end - parent.start - small_rows.len() > FEW
            {
                let bars = &mut self.bars[stack.len() * self.cuts.wide.len()..];
                let (own, next) = bars.split_at_mut(self.cuts.wide.len());
                if open_large.is_some() {
                    let next = &mut next[..own.len()];
                    bins.sum(small_rows, &self.row_totals, next);
                    let pairs = own.as_flattened_mut().iter_mut().zip(next.as_flattened());
                    pairs.for_each(|(bar, &small)| *bar = bar.minus(small));
                } else {
                    bins.sum(small_rows, &self.row_totals, own);
                }
            }
            stack.extend(open_large);
            stack.extend(open_small);
        }
    }

    #[inline(always)]
    fn take_drawn(&mut self, draws: &[u32]) -> (usize, Totals) {
        let mut count = 0;
        let (rows, own) = (&mut self.rows[..], self.row_totals.iter_mut().zip(&self.rounded));
        for (row, (&draws, (own, rounded))) in draws.iter().zip(own).enumerate() {
            let target = rounded * f64::from(draws);
            let tally = f64::from(draws.min(1)) + f64::from(draws) * DRAW;
            *own = Totals { target, tally };
            rows[count] = row as u32;
            count += usize::from(draws > 0);
        }
        // The sums are exact, so they can be made side by side.
        let (mut parts, (fours, rest)) = ([Totals::default(); 4], self.row_totals.as_chunks::<4>());
        for four in fours {
            parts = std::array::from_fn(|lane| parts[lane].plus(four[lane]));
        }
        let totals = parts.iter().chain(rest).fold(Totals::default(), |sum, &own| sum.plus(own));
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
        self.ranges.extend(self.bins.map(|_| (pending.start, pending.end)));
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

    /// Moves the rows below the split before `middle`.
    #[inline(always)]
    fn partition<S: Simd>(&mut self, simd: S, split: &Split, parent: &Pending, middle: usize) {
        let Pending { start, end, depth, .. } = *parent;
        // Both kinds of test are `key & bits >= least`.
        let (keys, bits, least) = match split.place {
            Place::Cut(cut) => (&self.cuts.words[cut / BLOCK], 1 << (cut % BLOCK), 1),
            Place::Wide { index, least_code } => {
                (&self.cuts.wide[index].codes, u32::MAX, least_code)
            }
        };
        let needs_order = (middle - start).max(end - middle) > FEW && depth + 1 < self.limits.depth;
        let sorted = if needs_order { &mut self.sorted[..] } else { &mut [] };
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

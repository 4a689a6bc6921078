//! Predicting by sending sets of rows down a tree: 64 rows to a word while they lie close
//! together, and as a list once they do not.

use fearless_simd::{Level, Simd, dispatch, f64x8, mask64x8, prelude::*, u32x16};
use knobwise_numeric::Features;

use super::Node;
use super::levels::LevelIndex;
use super::partition::{PADDING, partition};

const WORD: usize = 64;
/// Columns with more levels are compared afresh in every node, to bound the memory.
const MOST_REMEMBERED_LEVELS: usize = 256;
/// With fewer rows to a word than this, a list is faster.
const LEAST_DENSITY: usize = 2;

/// Some of the rows `64 * word..64 * (word + 1)`.
#[derive(Clone, Copy, Default)]
struct RowSet {
    word: usize,
    members: u64,
}

/// A node that the rows in `start..end` of the sets, or of the list, have reached.
#[derive(Clone, Copy)]
struct Visit {
    node: u32,
    depth: u32,
    start: usize,
    end: usize,
}

impl Visit {
    #[inline(always)]
    fn push_child(self, stack: &mut Vec<Self>, node: u32, start: usize, end: usize) {
        if start < end {
            stack.push(Self { node, depth: self.depth + 1, start, end });
        }
    }

    /// Calls `add` on the sums for which this node is a leaf, and says whether that is all of them.
    #[inline(always)]
    fn ends(
        self,
        node: &Node,
        depths: &[u32],
        sums: &mut [Vec<f64>],
        add: impl Fn(&mut [f64]),
    ) -> bool {
        let is_leaf = node.children == 0;
        for (&limit, sums) in depths.iter().zip(sums) {
            if limit == self.depth || (is_leaf && limit > self.depth) {
                add(sums);
            }
        }
        is_leaf || self.depth == depths[depths.len() - 1]
    }
}

pub(crate) struct Router<'a> {
    features: &'a Features,
    levels: Vec<LevelIndex<'a>>,
    /// Per column and code, the rows with at least that code; filled on first use.
    at_least: Vec<Vec<Vec<u64>>>,
    /// The nonempty sets of every visit on `set_stack`, in the same order.
    sets: Vec<RowSet>,
    set_stack: Vec<Visit>,
    list: Vec<u32>,
    spare: Vec<u32>,
    list_stack: Vec<Visit>,
}

#[inline(always)]
fn word_at_least<S: Simd>(simd: S, codes: &[u32], word: usize, code: u32) -> u64 {
    let codes = &codes[word * WORD..];
    let mut members = 0;
    if codes.len() >= WORD {
        for part in (0..WORD).step_by(16) {
            let codes = u32x16::from_slice(simd, &codes[part..part + 16]);
            members |= codes.simd_ge(code).to_bitmask() << part;
        }
    } else {
        for (bit, &own) in codes.iter().enumerate() {
            members |= u64::from(own >= code) << bit;
        }
    }
    members
}

#[inline(always)]
fn add_to_sets<S: Simd>(simd: S, sets: &[RowSet], value: f64, sums: &mut [f64]) {
    let words = sums.as_chunks_mut::<WORD>().0;
    for set in sets {
        for (part, sums) in words[set.word].as_chunks_mut::<8>().0.iter_mut().enumerate() {
            let old = f64x8::load_array_ref(simd, sums);
            let members = mask64x8::from_bitmask(simd, set.members >> (part * 8));
            members.select(old + value, old).store_array(sums);
        }
    }
}

impl<'a> Router<'a> {
    pub fn new(features: &'a Features) -> Self {
        let slots = |levels: usize| if levels > MOST_REMEMBERED_LEVELS { 0 } else { levels + 1 };
        let columns = features.columns().iter();
        let at_least = columns.map(|column| vec![vec![]; slots(column.levels.len())]).collect();
        Self {
            features,
            levels: features
                .columns()
                .iter()
                .map(|column| LevelIndex::new(&column.levels))
                .collect(),
            at_least,
            sets: vec![],
            set_stack: vec![],
            list: vec![0; features.rows() + PADDING],
            spare: vec![0; features.rows() + PADDING],
            list_stack: vec![],
        }
    }

    /// The codes of a node's column, and the least code above its threshold.
    #[inline(always)]
    fn coded_test(&self, node: &Node) -> (&'a [u32], u32) {
        let column = node.column as usize;
        (&self.features.columns()[column].codes, self.levels[column].first_above(node.threshold))
    }

    /// A sum for each row, padded to whole words.
    pub fn zeros(&self) -> Vec<f64> {
        Self::zeros_for(self.features.rows())
    }

    pub fn zeros_for(rows: usize) -> Vec<f64> {
        vec![0.0; rows.next_multiple_of(WORD)]
    }

    /// Adds to `sums[i]` what the tree predicts when cut off at `depths[i]`, which ascend.
    pub fn add(&mut self, tree: &[Node], depths: &[u32], sums: &mut [Vec<f64>]) {
        if self.features.rows() > tree.len() / 4 {
            // Most nodes will be visited, and reading them in order is far faster than missing
            // the cache on each.
            std::hint::black_box(tree.iter().fold(0, |all, node| all | node.children));
        }
        dispatch!(Level::new(), simd => self.route_sets(simd, tree, depths, sums));
    }

    #[inline(always)]
    fn route_sets<S: Simd>(
        &mut self,
        simd: S,
        tree: &[Node],
        depths: &[u32],
        sums: &mut [Vec<f64>],
    ) {
        let rows = self.features.rows();
        let words = rows.div_ceil(WORD);
        self.sets.resize(self.sets.len().max(words), RowSet::default());
        for (word, set) in self.sets[..words].iter_mut().enumerate() {
            *set = RowSet { word, members: u64::MAX >> ((word + 1) * WORD).saturating_sub(rows) };
        }
        self.set_stack.push(Visit { node: 0, depth: 0, start: 0, end: words });

        while let Some(visit @ Visit { start, end, .. }) = self.set_stack.pop() {
            let (node, sets) = (&tree[visit.node as usize], &self.sets[start..end]);
            let reached =
                || sets.iter().map(|set| set.members.count_ones() as usize).sum::<usize>();
            if node.children != 0 && reached() < LEAST_DENSITY * sets.len() {
                self.route_list(simd, visit, tree, depths, sums);
                continue;
            }
            if visit.ends(
                node,
                depths,
                sums,
                #[inline(always)]
                |sums| add_to_sets(simd, sets, node.value, sums),
            ) {
                continue;
            }
            if self.sets.len() < 2 * end - start {
                self.sets.resize(2 * end, RowSet::default());
            }
            let (codes, code) = self.coded_test(node);
            let remembered = match self.at_least[node.column as usize].get_mut(code as usize) {
                Some(at_least) => {
                    for word in at_least.len()..words {
                        at_least.push(word_at_least(simd, codes, word, code));
                    }
                    &at_least[..]
                }
                None => &[],
            };
            // Rows below stay in place; those above go on top, and are dealt with first.
            let (mut below, mut above) = (start, end);
            let sets = &mut self.sets[..];
            for position in start..end {
                let RowSet { word, members } = sets[position];
                let upper = match remembered.get(word) {
                    Some(&upper) => upper,
                    None => word_at_least(simd, codes, word, code),
                };
                sets[below] = RowSet { word, members: members & !upper };
                below += usize::from(members & !upper != 0);
                sets[above] = RowSet { word, members: members & upper };
                above += usize::from(members & upper != 0);
            }
            visit.push_child(&mut self.set_stack, node.children, start, below);
            visit.push_child(&mut self.set_stack, node.children + 1, end, above);
        }
    }

    /// Takes the rows of one visit through the whole subtree.
    #[inline(always)]
    fn route_list<S: Simd>(
        &mut self,
        simd: S,
        from: Visit,
        tree: &[Node],
        depths: &[u32],
        sums: &mut [Vec<f64>],
    ) {
        let mut count = 0;
        for &RowSet { word, mut members } in &self.sets[from.start..from.end] {
            while members != 0 {
                self.list[count] = (word * WORD) as u32 + members.trailing_zeros();
                count += 1;
                members &= members - 1;
            }
        }
        self.list_stack.push(Visit { start: 0, end: count, ..from });
        while let Some(visit @ Visit { start, end, .. }) = self.list_stack.pop() {
            let (node, rows) = (&tree[visit.node as usize], &self.list[start..end]);
            let add =
                |sums: &mut [f64]| rows.iter().for_each(|&row| sums[row as usize] += node.value);
            if visit.ends(node, depths, sums, add) {
                continue;
            }
            let (codes, code) = self.coded_test(node);
            let middle = partition(
                simd,
                &mut self.list,
                start..end,
                &mut self.spare,
                codes,
                #[inline(always)]
                |codes| codes.simd_ge(code),
            );
            visit.push_child(&mut self.list_stack, node.children, start, middle);
            visit.push_child(&mut self.list_stack, node.children + 1, middle, end);
        }
    }
}

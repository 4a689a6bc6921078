//! A decision-DNNF as sums of products of two factors, which is what tables by size need.

use foldhash::HashMap;
use num_traits::One;

use crate::Dnnf;
use crate::dnnf::{Kind, Node};
use crate::lists::Lists;

/// The index of a sum. Each stands after its factors.
pub type Sum = u32;

/// Sets nothing, in one way.
pub const UNIT: Sum = 0;

/// Small factors are gathered up to this many bits before they meet large ones. Every partial
/// product keeps a table, so one after another they would take much memory.
const BUNDLE_BITS: u64 = 128;

#[derive(Clone, Copy)]
pub struct Product {
    /// Of [`Plan::fixed`].
    pub fixed: u32,
    /// The smaller first.
    pub factors: [Sum; 2],
}

pub struct Plan {
    pub sums: Lists<Product>,
    /// Lists of nodes that have just one solution. The first is empty.
    pub fixed: Lists<Node>,
    /// By sum, bits enough for its count.
    pub bits: Vec<u64>,
}

struct Planner<'a> {
    dnnf: &'a Dnnf,
    plan: Plan,
    /// By node. [`UNIT`] for one that has just one solution.
    sums: Vec<Sum>,
    pairs: HashMap<[Sum; 2], Sum>,
}

impl Plan {
    /// Its last sum is the whole.
    pub fn new(dnnf: &Dnnf) -> Self {
        let mut plan = Self { sums: Lists::default(), fixed: Lists::default(), bits: vec![1] };
        plan.sums.push(&[]);
        plan.fixed.push(&[]);
        let mut is_factor = vec![false; dnnf.len()];
        for node in 0..dnnf.len() as Node {
            if let Kind::All(children) = dnnf.kind(node) {
                children.iter().for_each(|&child| is_factor[child as usize] = true);
            }
        }
        let mut planner = Planner { dnnf, plan, sums: Vec::new(), pairs: HashMap::default() };
        for (node, count) in (0..).zip(dnnf.counts(|_| 1)) {
            let products = match dnnf.kind(node) {
                Kind::Decision(_, children) => {
                    children.map(|child| planner.product(child)).to_vec()
                }
                _ if node == dnnf.root() || is_factor[node as usize] && !count.is_one() => {
                    vec![planner.product(node)]
                }
                _ => Vec::new(),
            };
            let sum =
                if products.is_empty() { UNIT } else { planner.push(&products, count.bits()) };
            planner.sums.push(sum);
        }
        planner.plan
    }

    pub fn whole(&self) -> Sum {
        self.sums.len() as Sum - 1
    }
}

impl Planner<'_> {
    fn push(&mut self, products: &[Product], bits: u64) -> Sum {
        self.plan.sums.push(products);
        self.plan.bits.push(bits);
        self.plan.whole()
    }

    fn bits(&self, sum: Sum) -> u64 {
        self.plan.bits[sum as usize]
    }

    fn product(&mut self, node: Node) -> Product {
        let children = match self.dnnf.kind(node) {
            Kind::All(children) => children,
            _ => &[node],
        };
        let sums = children.iter().map(|&child| self.sums[child as usize]);
        let mut factors: Vec<Sum> = sums.filter(|&sum| sum != UNIT).collect();
        self.plan
            .fixed
            .push_all(children.iter().copied().filter(|&child| self.sums[child as usize] == UNIT));
        factors.sort_unstable_by_key(|&sum| (self.bits(sum), sum));
        let largest = factors.pop().unwrap_or(UNIT);
        let (mut others, mut bundle) = (UNIT, UNIT);
        for factor in factors {
            if self.bits(bundle) + self.bits(factor) > BUNDLE_BITS {
                others = self.pair(others, std::mem::replace(&mut bundle, UNIT));
            }
            bundle = self.pair(bundle, factor);
        }
        let others = self.pair(others, bundle);
        Product {
            fixed: self.plan.fixed.len() as u32 - 1,
            factors: self.by_bits([others, largest]),
        }
    }

    fn by_bits(&self, mut factors: [Sum; 2]) -> [Sum; 2] {
        factors.sort_by_key(|&sum| self.bits(sum));
        factors
    }

    fn pair(&mut self, one: Sum, other: Sum) -> Sum {
        match self.by_bits([one, other]) {
            [UNIT, only] => only,
            factors if let Some(&known) = self.pairs.get(&factors) => known,
            factors => {
                let sum =
                    self.push(&[Product { fixed: 0, factors }], self.bits(one) + self.bits(other));
                self.pairs.insert(factors, sum);
                sum
            }
        }
    }
}

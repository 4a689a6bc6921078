//! Counts of solutions, and draws in proportion to weights.

use knobwise_numeric::Random;
use num_bigint::BigUint;
use num_traits::{One, Zero};

use crate::dnnf::{Kind, Node};
use crate::{Dnnf, Lit};

impl Dnnf {
    pub fn count(&self) -> BigUint {
        self.weighted_count(|_| 1)
    }

    /// The sum over all solutions of the product of their literals' weights. A weight of 0 thus
    /// sets a condition.
    pub fn weighted_count(&self, weight: impl Fn(Lit) -> u128) -> BigUint {
        self.counts(weight).pop().expect("the root's")
    }

    /// By node.
    pub(crate) fn counts(&self, weight: impl Fn(Lit) -> u128) -> Vec<BigUint> {
        self.fold(|kind, counts: &[BigUint]| match kind {
            Kind::Literal(literal) => weight(literal).into(),
            Kind::All(children) => {
                let factors = children.iter().map(|&child| &counts[child as usize]);
                factors.filter(|count| !count.is_one()).product()
            }
            Kind::Decision(_, [off, on]) => &counts[off as usize] + &counts[on as usize],
        })
    }

    /// By the index of each literal, the number of solutions in which it holds.
    pub fn literal_counts(&self) -> Vec<BigUint> {
        let counts = self.counts(|_| 1);
        // A solution passes through a node at most once.
        let mut passing = vec![BigUint::zero(); self.len()];
        passing[self.root() as usize] = counts[self.root() as usize].clone();
        for node in (2 * self.variables()..self.len()).rev() {
            let own = passing.pop().expect("one for each node");
            match self.kind(node as Node) {
                Kind::Literal(_) => unreachable!("the literals come first"),
                Kind::All(children) => {
                    children.iter().for_each(|&child| passing[child as usize] += &own)
                }
                Kind::Decision(_, children) => {
                    let around = own / &counts[node];
                    children
                        .map(|child| child as usize)
                        .into_iter()
                        .for_each(|child| passing[child] += &around * &counts[child]);
                }
            }
        }
        passing
    }

    /// The literals that some solution has, some of them repeatedly.
    pub fn possible_literals(&self) -> impl Iterator<Item = Lit> {
        let is_literal = |&&node: &&Node| (node as usize) < 2 * self.variables();
        self.all_children().iter().filter(is_literal).map(|&node| Lit(node))
    }

    /// Shows `visit` the literals of every solution, while it returns true. False is tried first.
    pub fn for_each_solution(&self, visit: impl FnMut(&[Lit]) -> bool) {
        self.for_each_solution_along(|_, _| true, visit);
    }

    /// The same, for those that take from each decision a child that `is_usable`. It must have one.
    pub(crate) fn for_each_solution_along(
        &self,
        is_usable: impl Fn(Node, Node) -> bool,
        mut visit: impl FnMut(&[Lit]) -> bool,
    ) {
        // The values of the decisions that had a choice, which count up like an odometer.
        let (mut choices, mut literals) = (Vec::new(), Vec::new());
        loop {
            let mut made = 0;
            let decide = |node, children: [Node; 2]| match children.map(|it| is_usable(node, it)) {
                [true, true] => {
                    made += 1;
                    choices.resize(choices.len().max(made), false);
                    choices[made - 1]
                }
                [_, on] => on,
            };
            literals.clear();
            self.follow(self.root(), decide, |literal| literals.push(literal));
            let (true, Some(last)) = (visit(&literals), choices.iter().rposition(|on| !on)) else {
                return;
            };
            choices.truncate(last);
            choices.push(true);
        }
    }

    /// Whether there is a solution in which just those counted variables are true.
    pub fn contains(&self, is_true: impl Fn(usize) -> bool) -> bool {
        self.walk(
            self.root(),
            |_, variable, _| is_true(variable),
            |literal| is_true(literal.variable()) == literal.value(),
        )
    }
}

/// Draws solutions, each as likely as the product of its literals' weights.
pub struct Chances<'a> {
    dnnf: &'a Dnnf,
    /// By node, the logarithm of its total weight, which may be too small for a float.
    totals: Vec<f64>,
}

impl<'a> Chances<'a> {
    pub fn new(dnnf: &'a Dnnf, weight: impl Fn(Lit) -> f64) -> Self {
        let totals = dnnf.fold(|kind, totals: &[f64]| match kind {
            Kind::Literal(literal) => libm::log(weight(literal)),
            Kind::All(children) => children.iter().map(|&child| totals[child as usize]).sum(),
            Kind::Decision(_, children) => {
                log_sum(totals[children[0] as usize], totals[children[1] as usize])
            }
        });
        Self { dnnf, totals }
    }

    /// Shows `visit` the literals of a random solution.
    pub fn draw(&self, random: &mut Random, visit: impl FnMut(Lit)) {
        let decide = |_, children: [Node; 2]| {
            is_second(children.map(|child| self.totals[child as usize]), random)
        };
        self.dnnf.follow(self.dnnf.root(), decide, visit);
    }
}

/// The logarithm of the sum of two numbers, from theirs.
pub(crate) fn log_sum(one: f64, other: f64) -> f64 {
    let most = one.max(other).max(f64::MIN);
    most + libm::log(libm::exp(one - most) + libm::exp(other - most))
}

/// Draws one of two things, from the logarithms of their weights.
pub(crate) fn is_second([first, second]: [f64; 2], random: &mut Random) -> bool {
    random.unit() * (1.0 + libm::exp(first - second)) < 1.0
}

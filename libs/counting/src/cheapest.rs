//! The solutions of the least cost.

use knobwise_numeric::Random;

use crate::count::{is_second, log_sum};
use crate::dnnf::{Kind, Node};
use crate::{Dnnf, Lit};

const NO_WAY: i64 = i64::MAX;

/// In a tie, a variable is false.
pub struct Cheapest<'a> {
    dnnf: &'a Dnnf,
    /// By node, the least cost below it.
    below: Vec<i64>,
}

/// The cheapest way from the root to a node.
#[derive(Clone, Copy)]
struct Way {
    /// Of the whole solution.
    cost: i64,
    parent: Node,
    /// The logarithm of the number of such solutions, but for a constant.
    ties: f64,
}

impl<'a> Cheapest<'a> {
    /// A literal without a cost must not hold. None if that leaves no solution.
    pub fn new(dnnf: &'a Dnnf, cost: impl Fn(Lit) -> Option<i64>) -> Option<Self> {
        let below = dnnf.fold(|kind, below: &[i64]| match kind {
            Kind::Literal(literal) => cost(literal).unwrap_or(NO_WAY),
            Kind::All(children) => {
                let add = |sum, &child: &Node| {
                    Some(below[child as usize])
                        .filter(|&cost| cost != NO_WAY)
                        .map(|cost| sum + cost)
                };
                children.iter().try_fold(0, add).unwrap_or(NO_WAY)
            }
            Kind::Decision(_, [off, on]) => below[off as usize].min(below[on as usize]),
        });
        (below[dnnf.root() as usize] != NO_WAY).then_some(Self { dnnf, below })
    }

    /// Shows `visit` the literals of a cheapest solution.
    pub fn solution(&self, visit: impl FnMut(Lit)) {
        self.dnnf.follow(self.dnnf.root(), |_, children| self.prefers_on(children), visit);
    }

    fn prefers_on(&self, [off, on]: [Node; 2]) -> bool {
        self.below[on as usize] < self.below[off as usize]
    }

    /// Shows `visit` the literals of every cheapest solution, while it returns true.
    pub fn for_each_solution(&self, visit: impl FnMut(&[Lit]) -> bool) {
        let is_cheapest =
            |node: Node, child: Node| self.below[child as usize] == self.below[node as usize];
        self.dnnf.for_each_solution_along(is_cheapest, visit);
    }

    /// By node, the logarithm of the number of its cheapest solutions.
    fn ties(&self) -> Vec<f64> {
        self.dnnf.fold(|kind, ties: &[f64]| match kind {
            Kind::Literal(_) => 0.0,
            Kind::All(children) => children.iter().map(|&child| ties[child as usize]).sum(),
            Kind::Decision(_, children @ [off, on]) => {
                match self.below[off as usize] == self.below[on as usize] {
                    true => log_sum(ties[off as usize], ties[on as usize]),
                    false => ties[children[usize::from(self.prefers_on(children))] as usize],
                }
            }
        })
    }

    /// One pass finds, for every literal, a cheapest solution in which it holds. With `random`,
    /// all such solutions have the same chance.
    pub fn with_each_literal<'b>(&'b self, mut random: Option<&'b mut Random>) -> WithEach<'b> {
        let root = self.dnnf.root();
        let ties = if random.is_some() { self.ties() } else { vec![0.0; self.below.len()] };
        let mut ways = vec![Way { cost: NO_WAY, parent: root, ties: 0.0 }; self.below.len()];
        ways[root as usize].cost = self.below[root as usize];
        for parent in (0..=root).rev() {
            let (own, least) = (ways[parent as usize], self.below[parent as usize]);
            let mut offer = |child: Node, cost, ties| {
                let way = &mut ways[child as usize];
                if cost < way.cost {
                    *way = Way { cost, parent, ties };
                } else if let Some(random) = random.as_mut().filter(|_| cost == way.cost) {
                    let parent =
                        if is_second([way.ties, ties], random) { parent } else { way.parent };
                    *way = Way { cost, parent, ties: log_sum(way.ties, ties) };
                }
            };
            match self.dnnf.kind(parent) {
                _ if own.cost == NO_WAY => {}
                Kind::Literal(_) => {}
                Kind::All(children) => {
                    children.iter().for_each(|&child| offer(child, own.cost, own.ties))
                }
                Kind::Decision(_, children) => {
                    for child in children {
                        let (below, around) =
                            (self.below[child as usize], own.ties - ties[parent as usize]);
                        if below != NO_WAY {
                            offer(child, own.cost - least + below, around + ties[child as usize]);
                        }
                    }
                }
            }
        }
        WithEach { cheapest: self, ways, ties, random }
    }
}

pub struct WithEach<'a> {
    cheapest: &'a Cheapest<'a>,
    ways: Vec<Way>,
    ties: Vec<f64>,
    random: Option<&'a mut Random>,
}

impl WithEach<'_> {
    /// The least cost of a solution in which `literal` holds.
    pub fn cost(&self, literal: Lit) -> Option<i64> {
        Some(self.ways[literal.index()].cost).filter(|&cost| cost != NO_WAY)
    }

    /// Shows `visit` the literals of such a solution. `literal`, if any, must have a cost.
    pub fn solution(&mut self, literal: Option<Lit>, visit: impl FnMut(Lit)) {
        let Self { cheapest, ways, ties, random } = self;
        let Cheapest { dnnf, below } = cheapest;
        let above = |&node: &Node| (node != dnnf.root()).then(|| ways[node as usize].parent);
        let path: Vec<Node> = std::iter::successors(literal.map(|it| it.0), above).collect();
        let decide = |node: Node, children @ [off, on]: [Node; 2]| match (
            path.binary_search(&node),
            &mut *random,
        ) {
            (Ok(at), _) => path[at - 1] == on,
            (_, Some(random)) if below[off as usize] == below[on as usize] => {
                is_second(children.map(|child| ties[child as usize]), random)
            }
            _ => cheapest.prefers_on(children),
        };
        dnnf.follow(dnnf.root(), decide, visit);
    }
}

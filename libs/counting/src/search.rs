//! Tries both values of a variable, splits what is left into components, and goes on in each that
//! it has not met before. The trace of that search is the decision-DNNF.

use foldhash::HashMap;
use knobwise_progress::Progress;

use crate::components::{Component, Splitter};
use crate::dnnf::{Dnnf, Node};
use crate::propagate::Propagator;
use crate::simplify::{Fate, Formula};
use crate::{Limits, Lit, TooHard, order};

/// What the cache and its log take for a component.
const BYTES_PER_ENTRY: usize = 80;

/// So many unsatisfied clauses make a variable as urgent as one whose turn is one earlier.
const USES_PER_TURN: i64 = 40;

/// A component whose variable `decision` is being tried.
struct Frame {
    component: Component,
    decision: Lit,
    /// The outcome of the opposite value, once that is known. None within means a contradiction.
    other: Option<Option<Node>>,
    before: Heights,
}

/// The lengths of the search's stacks at the start of a branch.
#[derive(Clone, Copy, Default)]
struct Heights {
    variables: usize,
    waiting: usize,
    factors: usize,
    nodes: usize,
    cached: usize,
}

pub struct Search<'a> {
    is_counted: &'a [bool],
    propagator: Propagator,
    splitter: Splitter,
    turns: Vec<u32>,
    dnnf: Dnnf,
    /// By literal, the node for it and all that equal it. None if its variable is not counted.
    literal_nodes: Vec<Option<Node>>,
    /// By variable, the node for both of its values.
    free_nodes: Vec<Option<Node>>,
    cache: HashMap<u128, Node>,
    /// The keys of the cache, in the order in which they came.
    cached: Vec<u128>,
    frames: Vec<Frame>,
    /// The components of the open branches that are still to be compiled.
    waiting: Vec<Component>,
    /// The nodes that the open branches have so far.
    factors: Vec<Node>,
}

impl<'a> Search<'a> {
    pub fn new(formula: &Formula, is_counted: &'a [bool]) -> Self {
        let (variables, clauses) = (is_counted.len(), &formula.clauses);
        let mut dnnf = Dnnf::new(variables);
        let (mut equals, mut factors) = (vec![Vec::new(); 2 * variables], Vec::new());
        for literal in (0..variables).filter(|&variable| is_counted[variable]).flat_map(Lit::both) {
            let representative = formula.representative(literal);
            match formula.fates[representative.variable()] {
                Fate::Forced(value) if value == representative.value() => factors.push(literal.0),
                Fate::Forced(_) => {}
                _ => equals[representative.index()].push(literal.0),
            }
        }
        let literal_nodes: Vec<_> =
            equals.iter().map(|equal| (!equal.is_empty()).then(|| dnnf.all_of(equal))).collect();
        let either = |(variable, pair): (usize, &[Option<Node>])| {
            Some(dnnf.decision(variable, [pair[0]?, pair[1]?]))
        };
        let free_nodes = literal_nodes.chunks(2).enumerate().map(either).collect();
        let mut splitter = Splitter::new(variables, clauses);
        splitter.variables.extend(
            (0..variables as u32)
                .filter(|&variable| formula.fates[variable as usize] == Fate::Open),
        );
        Self {
            is_counted,
            propagator: Propagator::new(variables, clauses),
            splitter,
            turns: order::turns(clauses, is_counted),
            dnnf,
            literal_nodes,
            free_nodes,
            cache: HashMap::default(),
            cached: Vec::new(),
            frames: Vec::new(),
            waiting: Vec::new(),
            factors,
        }
    }

    /// None if the formula is contradictory.
    pub fn run(mut self, limits: Limits) -> Result<Option<Dnnf>, TooHard> {
        let progress = Progress::start("compiling the model, of the effort allowed", limits.steps);
        self.split(0..self.splitter.variables.len());
        // Whether the innermost open branch may still have a solution.
        let mut is_alive = true;
        loop {
            let before = self.frames.last().map_or(Heights::default(), |frame| frame.before);
            if is_alive && self.waiting.len() > before.waiting {
                let component = self.waiting.pop().expect("a component waits");
                if let Some(&node) = self.cache.get(&component.key) {
                    self.factors.push(node);
                    continue;
                }
                knobwise_cores::stop_if_cancelled();
                progress.set(self.check(limits)?);
                let decision = self.choose(&component);
                is_alive = match self.is_counted[decision.variable()] {
                    true => self.open_branch(component, decision, None),
                    false => self.has_solution(&component, limits)?,
                };
                continue;
            }
            let outcome = self.close_branch(before, is_alive);
            let Some(Frame { component, decision, other, .. }) = self.frames.pop() else {
                return Ok(outcome.map(|root| self.dnnf.rooted_at(root)));
            };
            self.propagator.undo();
            let node = match (other, outcome) {
                (None, _) => {
                    is_alive = self.open_branch(component, !decision, Some(outcome));
                    continue;
                }
                (Some(Some(off)), Some(on)) => {
                    Some(self.dnnf.decision(decision.variable(), [off, on]))
                }
                (Some(off), on) => off.or(on),
            };
            is_alive = node.is_some();
            if let Some(node) = node {
                self.remember(&component, node);
                self.factors.push(node);
            }
        }
    }

    fn remember(&mut self, component: &Component, node: Node) {
        self.cache.insert(component.key, node);
        self.cached.push(component.key);
    }

    /// Of a component without a counted variable, nothing else matters.
    fn has_solution(&mut self, component: &Component, limits: Limits) -> Result<bool, TooHard> {
        let variables = &self.splitter.variables[component.span.clone()];
        let limit = limits.steps - self.splitter.steps;
        let has_solution = self.propagator.can_extend(variables, limit).ok_or(TooHard::Steps)?;
        if has_solution {
            let nothing = self.dnnf.all_of(&[]);
            self.remember(component, nothing);
        }
        Ok(has_solution)
    }

    /// Gives the steps so far.
    fn check(&self, limits: Limits) -> Result<u64, TooHard> {
        let steps = self.propagator.steps + self.splitter.steps;
        let bytes = self.dnnf.bytes()
            + self.propagator.bytes()
            + BYTES_PER_ENTRY * self.cached.len()
            + 4 * (self.splitter.variables.len() + self.factors.len());
        limits.check(steps, bytes).map(|()| steps)
    }

    fn choose(&self, component: &Component) -> Lit {
        let urgency = |&variable: &u32| {
            let at = variable as usize;
            let score =
                i64::from(self.splitter.uses[at]) - USES_PER_TURN * i64::from(self.turns[at]);
            (self.is_counted[at], score, at)
        };
        let best = self.splitter.variables[component.span.clone()].iter().map(urgency).max();
        Lit::new(best.expect("a component has variables").2, false)
    }

    /// Says whether propagation went without a conflict.
    fn open_branch(
        &mut self,
        component: Component,
        decision: Lit,
        other: Option<Option<Node>>,
    ) -> bool {
        let before = Heights {
            variables: self.splitter.variables.len(),
            waiting: self.waiting.len(),
            factors: self.factors.len(),
            nodes: self.dnnf.len(),
            cached: self.cached.len(),
        };
        let span = component.span.clone();
        self.frames.push(Frame { component, decision, other, before });
        let outcome = self.propagator.decide(decision);
        match outcome {
            Ok(()) => self.split(span),
            Err(conflict) => _ = self.propagator.learn(conflict),
        }
        outcome.is_ok()
    }

    fn split(&mut self, span: std::ops::Range<usize>) {
        let Self { propagator, factors, .. } = self;
        self.splitter.split(span, propagator, &mut self.waiting, |variable| {
            factors.extend(match propagator.is_open(variable) {
                true => self.free_nodes[variable],
                false => {
                    self.literal_nodes
                        [Lit::new(variable, propagator.holds(Lit::new(variable, true))).index()]
                }
            });
        });
    }

    fn close_branch(&mut self, before: Heights, is_alive: bool) -> Option<Node> {
        let node = is_alive.then(|| self.dnnf.all_of(&self.factors[before.factors..]));
        // Beside a component without a solution, learned clauses may have cut solutions from the
        // others. So nothing is kept of a branch that fails.
        if !is_alive && !self.frames.is_empty() {
            self.cached.drain(before.cached..).for_each(|key| _ = self.cache.remove(&key));
            self.dnnf.truncate(before.nodes);
        }
        self.splitter.variables.truncate(before.variables);
        self.waiting.truncate(before.waiting);
        self.factors.truncate(before.factors);
        node
    }
}

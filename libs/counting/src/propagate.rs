//! A partial assignment, with unit propagation.

mod learn;

use crate::Lit;
use crate::lists::Lists;

/// A clause: why a literal holds, or why the assignment fails.
#[derive(Clone, Copy)]
pub enum Cause {
    Decision,
    Pair(Lit, Lit),
    Clause(u32),
}

#[derive(Clone, Copy)]
struct Watch {
    clause: u32,
    /// Another literal of the clause. While it holds, the clause need not be read.
    blocker: Lit,
}

#[derive(Clone, Copy)]
struct Span {
    start: u32,
    len: u32,
    is_used: bool,
}

impl Span {
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

pub struct Propagator {
    /// By literal: 1 if it holds, -1 if its opposite does, else 0.
    values: Vec<i8>,
    pub trail: Vec<Lit>,
    /// Where each decision stands on the trail.
    decisions: Vec<usize>,
    propagated: usize,
    /// By variable.
    causes: Vec<(u32, Cause)>,
    /// By literal, those that follow from it by a clause of two.
    pub implied: Lists<Lit>,
    /// The longer clauses in their given order, and then the learned ones.
    spans: Vec<Span>,
    literals: Vec<Lit>,
    /// By literal, the clauses that have it as one of their first two.
    watches: Vec<Vec<Watch>>,
    forgettable: Vec<u32>,
    is_seen: Vec<bool>,
    /// By variable, its value in the latest extension, which is likely to serve again.
    phases: Vec<bool>,
    /// The literals and watches that were read.
    pub steps: u64,
}

impl Propagator {
    /// Every clause has at least two literals, of distinct variables.
    pub fn new(variables: usize, clauses: &Lists<Lit>) -> Self {
        let pairs = clauses.iter().filter(|clause| clause.len() == 2);
        let edges =
            pairs.flat_map(|pair| [((!pair[0]).index(), pair[1]), ((!pair[1]).index(), pair[0])]);
        let mut propagator = Self {
            values: vec![0; 2 * variables],
            trail: Vec::new(),
            decisions: Vec::new(),
            propagated: 0,
            causes: vec![(0, Cause::Decision); variables],
            implied: Lists::grouped(2 * variables, edges),
            spans: Vec::new(),
            literals: Vec::new(),
            watches: vec![Vec::new(); 2 * variables],
            forgettable: Vec::new(),
            is_seen: vec![false; variables],
            phases: vec![false; variables],
            steps: 0,
        };
        clauses
            .iter()
            .filter(|clause| clause.len() > 2)
            .for_each(|clause| _ = propagator.add(clause));
        propagator
    }

    fn add(&mut self, literals: &[Lit]) -> u32 {
        let (clause, start) = (self.spans.len() as u32, self.literals.len() as u32);
        self.spans.push(Span { start, len: literals.len() as u32, is_used: true });
        self.literals.extend(literals);
        for (watched, blocker) in [(literals[0], literals[1]), (literals[1], literals[0])] {
            self.watches[watched.index()].push(Watch { clause, blocker });
        }
        clause
    }

    /// Leaves out, or takes back, the clause with this number among those of over two literals.
    /// Nothing may be decided.
    pub fn set_used(&mut self, clause: usize, is_used: bool) {
        self.spans[clause].is_used = is_used;
    }

    pub fn bytes(&self) -> usize {
        4 * self.literals.len() + 28 * self.spans.len()
    }

    pub fn holds(&self, literal: Lit) -> bool {
        self.values[literal.index()] > 0
    }

    pub fn is_open(&self, variable: usize) -> bool {
        self.values[2 * variable] == 0
    }

    fn assign(&mut self, literal: Lit, cause: Cause) {
        (self.values[literal.index()], self.values[(!literal).index()]) = (1, -1);
        self.causes[literal.variable()] = (self.decisions.len() as u32, cause);
        self.trail.push(literal);
    }

    /// Makes `literal` hold for good, unless that is a contradiction. Nothing may be decided.
    pub fn fix(&mut self, literal: Lit) -> bool {
        if self.is_open(literal.variable()) {
            self.assign(literal, Cause::Decision);
        }
        self.holds(literal) && self.propagate().is_ok()
    }

    /// Sets an open variable and all that follows. A conflict too must be undone.
    pub fn decide(&mut self, literal: Lit) -> Result<(), Cause> {
        self.decisions.push(self.trail.len());
        self.assign(literal, Cause::Decision);
        self.propagate()
    }

    /// Takes back the latest decision.
    pub fn undo(&mut self) {
        self.propagated = self.decisions.pop().expect("a decision to undo");
        for literal in self.trail.drain(self.propagated..) {
            (self.values[literal.index()], self.values[(!literal).index()]) = (0, 0);
        }
    }

    pub fn undo_to(&mut self, decisions: usize) {
        while self.decisions.len() > decisions {
            self.undo();
        }
    }

    fn propagate(&mut self) -> Result<(), Cause> {
        while let Some(&literal) = self.trail.get(self.propagated) {
            self.propagated += 1;
            let level = self.decisions.len() as u32;
            let implied = &self.implied[literal.index()];
            self.steps += 1 + implied.len() as u64;
            for &next in implied {
                match self.values[next.index()] {
                    0 => {
                        (self.values[next.index()], self.values[(!next).index()]) = (1, -1);
                        self.causes[next.variable()] = (level, Cause::Pair(next, !literal));
                        self.trail.push(next);
                    }
                    1 => {}
                    _ => return Err(Cause::Pair(next, !literal)),
                }
            }
            if !self.watches[(!literal).index()].is_empty() {
                self.visit_watches(!literal)?;
            }
        }
        Ok(())
    }

    fn visit_watches(&mut self, falsified: Lit) -> Result<(), Cause> {
        let mut watches = std::mem::take(&mut self.watches[falsified.index()]);
        let mut outcome = Ok(());
        self.steps += watches.len() as u64;
        watches.retain_mut(|watch| {
            if outcome.is_err() || self.holds(watch.blocker) {
                return true;
            }
            let span = self.spans[watch.clause as usize];
            if !span.is_used {
                return true;
            }
            let clause = &mut self.literals[span.range()];
            if clause[0] == falsified {
                clause.swap(0, 1);
            }
            watch.blocker = clause[0];
            if self.values[clause[0].index()] > 0 {
                return true;
            }
            let free = (2..clause.len()).find(|&at| self.values[clause[at].index()] >= 0);
            self.steps += 2 + free.unwrap_or(clause.len()) as u64;
            match free {
                Some(at) => {
                    clause.swap(1, at);
                    self.watches[clause[1].index()].push(*watch);
                }
                None if self.values[clause[0].index()] < 0 => {
                    outcome = Err(Cause::Clause(watch.clause))
                }
                None => self.assign(watch.blocker, Cause::Clause(watch.clause)),
            }
            free.is_none()
        });
        self.watches[falsified.index()] = watches;
        outcome
    }
}

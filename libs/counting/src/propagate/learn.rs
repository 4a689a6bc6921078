//! Learns clauses from conflicts, and searches for one solution with their help.

use super::{Cause, Propagator};
use crate::Lit;

/// So many learned clauses are kept. The older half then goes, but for the short ones.
const MOST_LEARNED: usize = 10_000;
const SHORT: usize = 4;

impl Propagator {
    /// Learns the clause at the first unique implication point of a conflict, which is not yet
    /// undone. Gives the clause, whose first literal is that of the latest decision's level.
    pub fn learn(&mut self, mut cause: Cause) -> u32 {
        let level = self.decisions.len() as u32;
        let (mut learned, mut seen) = (vec![Lit::default()], Vec::new());
        let (mut open, mut trail) = (0, self.trail.iter().rev());
        loop {
            let clause = match cause {
                Cause::Pair(first, second) => &[first, second][..],
                Cause::Clause(clause) => &self.literals[self.spans[clause as usize].range()],
                Cause::Decision => unreachable!("a decision is an implication point"),
            };
            self.steps += clause.len() as u64;
            for &literal in clause {
                let (variable, own_level) = (literal.variable(), self.causes[literal.variable()].0);
                if own_level > 0 && !std::mem::replace(&mut self.is_seen[variable], true) {
                    seen.push(variable);
                    if own_level == level { open += 1 } else { learned.push(literal) }
                }
            }
            let latest =
                *trail.find(|literal| self.is_seen[literal.variable()]).expect("one is open");
            (learned[0], cause, open) = (!latest, self.causes[latest.variable()].1, open - 1);
            if open == 0 {
                break;
            }
        }
        seen.into_iter().for_each(|variable| self.is_seen[variable] = false);
        // A clause needs two watches, and the second must be the next to come open.
        match (1..learned.len()).max_by_key(|&at| self.causes[learned[at].variable()].0) {
            Some(latest) => learned.swap(1, latest),
            None => learned.push(learned[0]),
        }
        let clause = self.add(&learned);
        self.forgettable.extend((learned.len() > SHORT).then_some(clause));
        if self.forgettable.len() > MOST_LEARNED {
            self.forget();
        }
        clause
    }

    /// Whether `variables` can all be given values, by a plain search that jumps back from
    /// conflicts. None once the steps have reached `limit`. The assignment is left as it was.
    pub fn can_extend(&mut self, variables: &[u32], limit: u64) -> Option<bool> {
        // What is learned to hold without any further decision goes on a level of its own.
        self.decisions.push(self.trail.len());
        let (base, mut next, mut outcome) = (self.decisions.len(), 0, Ok(()));
        let answer = loop {
            self.steps += 1;
            match (outcome, variables.get(next)) {
                _ if self.steps > limit => break None,
                (Ok(()), None) => break Some(true),
                (Ok(()), Some(&variable)) if self.is_open(variable as usize) => {
                    outcome =
                        self.decide(Lit::new(variable as usize, self.phases[variable as usize]));
                }
                (Ok(()), Some(_)) => next += 1,
                (Err(_), _) if self.decisions.len() == base => break Some(false),
                (Err(conflict), _) => {
                    let clause = self.learn(conflict);
                    let start = self.spans[clause as usize].start as usize;
                    let [first, second] = [0, 1].map(|at| self.literals[start + at]);
                    let level = if first == second { 0 } else { self.causes[second.variable()].0 };
                    self.undo_to(base.max(level as usize));
                    self.assign(first, Cause::Clause(clause));
                    (next, outcome) = (0, self.propagate());
                }
            }
        };
        for literal in &self.trail[self.decisions[base - 1]..] {
            self.phases[literal.variable()] = literal.value();
        }
        self.undo_to(base - 1);
        answer
    }

    /// The literals stay, since a clause may still be a cause.
    fn forget(&mut self) {
        for clause in self.forgettable.drain(..MOST_LEARNED / 2) {
            self.spans[clause as usize].is_used = false;
        }
        for watches in &mut self.watches {
            watches.retain(|watch| self.spans[watch.clause as usize].is_used);
        }
    }
}

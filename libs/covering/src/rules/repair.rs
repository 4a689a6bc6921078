//! Forces levels into a valid row, and mends the clauses that this breaks.
//!
//! A broken clause is mended by changing one of its variables, each of which changes at most once.
//! Only the clauses around the changes are read, so a repair costs nothing for the rest of the row.
//! A search that runs out of choices has proved that there is no repair.

use knobwise_numeric::Random;

use super::Leeway;
use super::clauses::{Clauses, Occurrence};
use crate::Literal;

/// The most levels of one variable that are tried to get it away from its own.
const TRIED_LEVELS: u32 = 64;
/// Bounds the stack.
const MOST_NESTED_CHOICES: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Found,
    Impossible,
    Unknown,
}

/// Buffers that repairs share, and the result of the last.
#[derive(Default)]
pub struct Repair {
    pub changes: Vec<Literal>,
    is_decided: Vec<bool>,
    /// The decided variables with their former levels.
    trail: Vec<Literal>,
    /// Clauses that were broken, with more than one way to mend them.
    broken: Vec<u32>,
    choices: Vec<(u64, Literal)>,
}

impl Repair {
    /// Takes back at most `retreats` choices.
    pub fn run(
        &mut self,
        clauses: &mut Clauses,
        row: &mut [u32],
        wanted: &[Literal],
        leeway: Leeway<'_>,
        retreats: u32,
        random: &mut Random,
    ) -> Outcome {
        self.is_decided.resize(row.len(), false);
        self.broken.clear();
        clauses.steps += 16;
        let outcome = Outcome::Impossible;
        let mut search =
            Search { repair: self, clauses, row, leeway, random, spent: 0, retreats, outcome };
        if wanted.iter().all(|&level| search.demand(level)) && search.follow(0) {
            search.mend(0, 0);
        }
        search.take_back(0);
        search.outcome
    }
}

struct Search<'a> {
    repair: &'a mut Repair,
    clauses: &'a mut Clauses,
    row: &'a mut [u32],
    leeway: Leeway<'a>,
    random: &'a mut Random,
    spent: u64,
    retreats: u32,
    outcome: Outcome,
}

impl Search<'_> {
    fn is_free(&self, variable: usize) -> bool {
        !self.repair.is_decided[variable] && !self.leeway.is_pinned(variable)
    }

    fn demand(&mut self, level: Literal) -> bool {
        if self.is_free(level.variable()) {
            self.decide(level);
        }
        level.holds(self.row)
    }

    fn decide(&mut self, level: Literal) {
        let variable = level.variable();
        let former = std::mem::replace(&mut self.row[variable], level.level());
        self.repair.trail.push(Literal::is(variable, former));
        self.repair.is_decided[variable] = true;
        if former != level.level() {
            self.spent += self.leeway.cost(variable);
        }
    }

    fn take_back(&mut self, kept: usize) {
        for former in self.repair.trail.drain(kept..) {
            self.row[former.variable()] = former.level();
            self.repair.is_decided[former.variable()] = false;
        }
    }

    fn leave_out_choices(&mut self) {
        if self.outcome == Outcome::Impossible {
            self.outcome = Outcome::Unknown;
        }
    }

    /// Makes the changes that those from `next` on leave no choice about. False at a dead end.
    fn follow(&mut self, mut next: usize) -> bool {
        while let Some(&former) = self.repair.trail.get(next) {
            next += 1;
            let (variable, level) = (former.variable(), self.row[former.variable()]);
            if level == former.level() {
                continue;
            }
            if self.spent >= self.leeway.ceiling {
                self.leave_out_choices();
                return false;
            }
            for places in self.clauses.occurrences.lost(variable, former.level(), level) {
                self.clauses.steps += 8 + 2 * places.len() as u64;
                for place in places {
                    let Occurrence { clause, shortcut } = self.clauses.occurrences.entries[place];
                    if !shortcut.holds(self.row) && !self.check(clause, place) {
                        return false;
                    }
                }
            }
        }
        true
    }

    fn check(&mut self, clause: u32, place: usize) -> bool {
        let literals = self.clauses.get(clause);
        if let Some(at) = literals.iter().position(|literal| literal.holds(self.row)) {
            self.clauses.occurrences.entries[place].shortcut = literals[at];
            self.clauses.steps += 8 + at as u64;
            return true;
        }
        let steps = 8 + literals.len() as u64;
        let mut free = literals.iter().filter(|literal| self.is_free(literal.variable()));
        match (free.next(), free.next()) {
            (None, _) => return false,
            (Some(&only), None) if !only.is_negated() => self.decide(only),
            _ => self.repair.broken.push(clause),
        }
        self.clauses.steps += steps;
        true
    }

    /// Tries the ways to mend the broken clauses from `next` on. Each repair found lowers the ceiling.
    fn mend(&mut self, next: usize, depth: usize) {
        let is_broken =
            |&clause: &u32| !self.clauses.get(clause).iter().any(|own| own.holds(self.row));
        let Some(skipped) = self.repair.broken[next..].iter().position(is_broken) else {
            return self.keep();
        };
        if depth == MOST_NESTED_CHOICES {
            return self.leave_out_choices();
        }
        let first = self.repair.choices.len();
        self.list_choices(self.repair.broken[next + skipped]);
        let (spent, broken) = (self.spent, self.repair.broken.len());
        while let Some(choice) = self.cheapest_choice(first) {
            let (variable, kept) = (choice.variable(), self.repair.trail.len());
            self.decide(choice);
            if self.follow(kept) {
                self.mend(next + skipped + 1, depth + 1);
            }
            self.take_back(kept);
            self.repair.broken.truncate(broken);
            self.spent = spent;
            if self.retreats == 0 || spent >= self.leeway.ceiling {
                self.leave_out_choices();
                break;
            }
            self.retreats -= 1;
            // Every repair that changes it has now been tried.
            if self.clauses.levels[variable] == 2 {
                self.decide(Literal::is(variable, self.row[variable]));
            }
        }
        self.repair.choices.truncate(first);
    }

    fn list_choices(&mut self, clause: u32) {
        for at in 0..self.clauses.get(clause).len() {
            let literal = self.clauses.get(clause)[at];
            let variable = literal.variable();
            if !self.is_free(variable) {
                continue;
            }
            let cost = self.leeway.cost(variable);
            if !literal.is_negated() {
                self.repair.choices.push((cost, literal));
                continue;
            }
            let levels = self.clauses.levels[variable];
            let tried = levels.min(TRIED_LEVELS);
            let offset = self.random.below(levels as usize) as u32;
            let spread = (0..tried).map(|nth| (offset + nth * (levels / tried)) % levels);
            let others = spread.filter(|&level| literal.admits(level));
            self.repair.choices.extend(others.map(|level| (cost, Literal::is(variable, level))));
            if tried < levels {
                self.leave_out_choices();
            }
        }
    }

    /// Takes it out of those from `first` on. Ties are broken at random.
    fn cheapest_choice(&mut self, first: usize) -> Option<Literal> {
        let choices = &mut self.repair.choices;
        let count = choices.len() - first;
        self.clauses.steps += 16 + 2 * count as u64;
        let start = first + if count > 1 { self.random.below(count) } else { 0 };
        let at = (start..choices.len()).chain(first..start).min_by_key(|&at| choices[at].0)?;
        Some(choices.swap_remove(at).1)
    }

    fn keep(&mut self) {
        let Repair { changes, trail, .. } = &mut *self.repair;
        let changed = trail.iter().map(|former| (former, self.row[former.variable()]));
        changes.clear();
        changes.extend(
            changed
                .filter(|(former, level)| former.level() != *level)
                .map(|(former, level)| Literal::is(former.variable(), level)),
        );
        (self.outcome, self.leeway.ceiling) = (Outcome::Found, self.spent);
    }
}

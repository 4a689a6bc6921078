//! Clauses over variables with any number of levels, and unit propagation.
//!
//! There are no watched literals, since they would belong to one row, and we go back and forth
//! between hundreds.

use crate::literal::ByLiteral;
use crate::{Literal, NO_LEVEL};

/// A clause in which a literal stands.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub clause: u32,
    /// Another of its literals. If that holds, the clause need not be read.
    pub shortcut: Literal,
}

pub struct Clauses {
    pub levels: Vec<u32>,
    literals: Vec<Literal>,
    starts: Vec<u32>,
    pub occurrences: ByLiteral<Occurrence>,
    pub steps: u64,
    /// For each clause, the steps at the start of the last visit that read it.
    read_at: Vec<u64>,
}

impl Clauses {
    /// No literal of a variable with two levels is negated.
    pub fn new(levels: Vec<u32>, clauses: &[Vec<Literal>]) -> Self {
        let (mut literals, mut starts, mut occurrences) = (Vec::new(), vec![0], Vec::new());
        for (clause, own) in (0..).zip(clauses) {
            literals.extend(own);
            starts.push(literals.len() as u32);
            let shortcuts = own.iter().cycle().skip(1);
            let occurrence = |(&literal, &shortcut)| (literal, Occurrence { clause, shortcut });
            occurrences.extend(own.iter().zip(shortcuts).map(occurrence));
        }
        let occurrences = ByLiteral::new(&levels, occurrences);
        Self { levels, literals, starts, occurrences, steps: 0, read_at: vec![0; clauses.len()] }
    }

    pub fn get(&self, clause: u32) -> &[Literal] {
        let clause = clause as usize;
        &self.literals[self.starts[clause] as usize..self.starts[clause + 1] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Literal]> {
        (0..self.starts.len() as u32 - 1).map(|clause| self.get(clause))
    }

    /// Pins a level and all that unit propagation gives, unless that meets a contradiction.
    /// Either way, appends the variables that it has pinned to `pinned`.
    pub fn propagate(&mut self, pins: &mut [u32], level: Literal, pinned: &mut Vec<u32>) -> bool {
        if pins[level.variable()] != NO_LEVEL {
            return level.holds(pins);
        }
        let mut next = pinned.len();
        pins[level.variable()] = level.level();
        pinned.push(level.variable() as u32);
        while let Some(&variable) = pinned.get(next) {
            next += 1;
            self.steps += 1;
            let visit = self.steps;
            let failing = self.occurrences.failing(variable as usize, pins[variable as usize]);
            for place in failing.into_iter().flatten() {
                let Occurrence { clause, shortcut } = self.occurrences.entries[place];
                let is_free = |literal: Literal| pins[literal.variable()] == NO_LEVEL;
                self.steps += 4;
                if !is_free(shortcut) && shortcut.holds(pins) {
                    continue;
                }
                // A bound on a number puts hundreds of its levels into one clause.
                if std::mem::replace(&mut self.read_at[clause as usize], visit) == visit {
                    continue;
                }
                let mut open =
                    self.get(clause).iter().copied().filter(|&own| is_free(own) || own.holds(pins));
                match (open.next(), open.next()) {
                    (None, _) => return false,
                    (Some(last), None) if is_free(last) && !last.is_negated() => {
                        pins[last.variable()] = last.level();
                        pinned.push(last.variable() as u32);
                    }
                    _ => {}
                }
            }
        }
        true
    }
}

pub fn unpin(pins: &mut [u32], pinned: &mut Vec<u32>) {
    pinned.drain(..).for_each(|variable| pins[variable as usize] = NO_LEVEL);
}

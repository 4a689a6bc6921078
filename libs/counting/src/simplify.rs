//! Makes the clauses fewer and shorter before the search: finds variables that are forced or equal
//! to others, and drops what follows from the rest.

mod eliminate;
mod shorten;

use crate::Lit;
use crate::lists::Lists;
use crate::propagate::Propagator;

/// The steps that each technique may take in one round. What is left undone only slows the search.
const ALLOWANCE: u64 = 50_000_000;
/// No further round begins after so many times the steps of one technique.
const PATIENCE: u64 = 3;
const ROUNDS: usize = 8;

/// What has become of a variable.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Open,
    Forced(bool),
    /// It is true just when this literal holds, whose variable is counted if its own is.
    Equals(Lit),
}

/// The clauses have no solution.
pub struct Contradiction;

pub struct Formula {
    /// Each has at least two literals, of distinct open variables, in ascending order.
    pub clauses: Lists<Lit>,
    pub fates: Vec<Fate>,
    steps: u64,
}

impl Formula {
    pub fn simplified(clauses: Lists<Lit>, is_counted: &[bool]) -> Result<Self, Contradiction> {
        let mut formula = Self { clauses, fates: vec![Fate::Open; is_counted.len()], steps: 0 };
        formula.tidy()?;
        formula.shrink(is_counted)?;
        while is_counted.contains(&false) {
            let (has_eliminated, steps) = eliminate::eliminate(&mut formula.clauses, is_counted);
            formula.steps += steps;
            formula.tidy()?;
            if !has_eliminated || formula.steps > PATIENCE * ALLOWANCE {
                break;
            }
            formula.shrink(is_counted)?;
        }
        Ok(formula)
    }

    fn shrink(&mut self, is_counted: &[bool]) -> Result<(), Contradiction> {
        for _ in 0..ROUNDS {
            let mut propagator = Propagator::new(self.fates.len(), &self.clauses);
            let may_shrink = self.probe(&mut propagator, is_counted)? || {
                // Probing would have found a cycle of implications, unless it was cut short.
                let has_no_cycle = propagator.steps <= ALLOWANCE;
                self.shorten(&mut propagator, has_no_cycle)
            };
            self.steps += propagator.steps + 10 * self.clauses.items().len() as u64;
            if may_shrink {
                self.tidy()?;
            }
            if !may_shrink || self.steps > PATIENCE * ALLOWANCE {
                break;
            }
        }
        Ok(())
    }

    /// The literal of an open or forced variable that equals `literal`.
    pub fn representative(&self, mut literal: Lit) -> Lit {
        while let Fate::Equals(other) = self.fates[literal.variable()] {
            literal = if literal.value() { other } else { !other };
        }
        literal
    }

    /// Rewrites the clauses by the fates of their variables, and forces the units among them.
    fn tidy(&mut self) -> Result<(), Contradiction> {
        loop {
            let (mut kept, mut units, mut literals) = (Lists::default(), Vec::new(), Vec::new());
            'clauses: for clause in self.clauses.iter() {
                literals.clear();
                for literal in clause.iter().map(|&literal| self.representative(literal)) {
                    match self.fates[literal.variable()] {
                        Fate::Forced(value) if value == literal.value() => continue 'clauses,
                        Fate::Forced(_) => {}
                        _ => literals.push(literal),
                    }
                }
                literals.sort_unstable();
                literals.dedup();
                match literals[..] {
                    [] => return Err(Contradiction),
                    [unit] => units.push(unit),
                    _ if literals.windows(2).any(|pair| pair[0] == !pair[1]) => {}
                    _ => kept.push(&literals),
                }
            }
            self.clauses = kept;
            if units.is_empty() {
                self.drop_repeated_pairs();
                return Ok(());
            }
            let mut propagator = Propagator::new(self.fates.len(), &self.clauses);
            if !units.into_iter().all(|unit| propagator.fix(unit)) {
                return Err(Contradiction);
            }
            self.force(&propagator.trail)?;
        }
    }

    fn drop_repeated_pairs(&mut self) {
        let pairs = self.clauses.iter().filter(|clause| clause.len() == 2);
        let partners =
            Lists::grouped(2 * self.fates.len(), pairs.map(|pair| (pair[0].index(), pair[1])));
        let (mut kept, mut last_with) = (Lists::default(), vec![None; partners.len()]);
        for (first, partners) in (0..).map(Lit).zip(partners.iter()) {
            for &second in partners {
                if last_with[second.index()].replace(first) != Some(first) {
                    kept.push(&[first, second]);
                }
            }
        }
        self.clauses.iter().filter(|clause| clause.len() > 2).for_each(|clause| kept.push(clause));
        self.clauses = kept;
    }

    fn force(&mut self, literals: &[Lit]) -> Result<(), Contradiction> {
        for &literal in literals {
            let literal = self.representative(literal);
            let forced = Fate::Forced(literal.value());
            if ![Fate::Open, forced]
                .contains(&std::mem::replace(&mut self.fates[literal.variable()], forced))
            {
                return Err(Contradiction);
            }
        }
        Ok(())
    }

    /// Tries both values of each variable. One that fails forces the other, what follows from both
    /// is forced, and what follows the variable both ways equals it. Says whether it found any.
    fn probe(
        &mut self,
        propagator: &mut Propagator,
        is_counted: &[bool],
    ) -> Result<bool, Contradiction> {
        let (mut has_merged, mut if_off) = (false, Vec::new());
        for variable in 0..self.fates.len() {
            if propagator.steps > ALLOWANCE {
                break;
            }
            if self.fates[variable] != Fate::Open || !propagator.is_open(variable) {
                continue;
            }
            let ([off, on], known) = (Lit::both(variable), propagator.trail.len());
            let mut forced = Vec::from_iter(propagator.decide(off).err().map(|_| on));
            propagator.trail[known + 1..].clone_into(&mut if_off);
            propagator.undo();
            if forced.is_empty() {
                forced.extend(propagator.decide(on).err().map(|_| off));
                if forced.is_empty() {
                    forced.extend(if_off.iter().filter(|&&literal| propagator.holds(literal)));
                    for &literal in if_off.iter().filter(|&&literal| propagator.holds(!literal)) {
                        has_merged |= self.merge(off, literal, is_counted)?;
                    }
                }
                propagator.undo();
            }
            if !forced.into_iter().all(|literal| propagator.fix(literal)) {
                return Err(Contradiction);
            }
        }
        self.force(&propagator.trail)?;
        Ok(has_merged || !propagator.trail.is_empty())
    }

    /// Says whether it is news that the two literals are equal.
    fn merge(&mut self, one: Lit, other: Lit, is_counted: &[bool]) -> Result<bool, Contradiction> {
        let mut pair = [one, other].map(|literal| self.representative(literal));
        pair.sort_by_key(|literal| (!is_counted[literal.variable()], literal.variable()));
        let [kept, gone] = pair;
        if kept == !gone {
            return Err(Contradiction);
        }
        if kept != gone {
            self.fates[gone.variable()] = Fate::Equals(if gone.value() { kept } else { !kept });
        }
        Ok(kept != gone)
    }
}

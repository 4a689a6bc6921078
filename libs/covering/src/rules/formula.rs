//! Rules that are clauses. Variables that are forced, or that always follow another, are dropped.

use itertools::Itertools;
use knobwise_numeric::Random;

use super::clauses::{Clauses, unpin};
use super::repair::{Outcome, Repair};
use super::{Leeway, Meaning, Rules, apply};
use crate::{Literal, NO_LEVEL, Refusal};

/// The choices that a repair takes back before it gives up, and before a SAT solver is asked.
const RETREATS: u32 = 8;
const RETREATS_FOR_PROOF: u32 = 200;

/// A SAT solver: the level of each option in a valid row with the given levels, if there is one.
pub type Solve<'a> = &'a mut dyn FnMut(&[Literal]) -> Result<Option<Vec<u32>>, Refusal>;

/// What has become of a variable.
#[derive(Clone, Copy)]
enum Fate {
    Fixed(u32),
    Same(usize),
    Opposite(usize),
}

impl Fate {
    fn meaning(self, test: Literal, levels: &[u32]) -> Meaning {
        match self {
            Self::Fixed(level) => Meaning::Constant(test.admits(level)),
            Self::Same(variable) => Meaning::Like(test.on(variable).plain(levels[variable])),
            Self::Opposite(variable) => Meaning::Like((!test).on(variable).plain(2)),
        }
    }

    /// If the variable that it follows meets the `later` fate.
    fn then(self, later: impl Fn(usize) -> Self) -> Self {
        match self {
            Self::Fixed(_) => self,
            Self::Same(variable) => later(variable),
            Self::Opposite(variable) => match later(variable) {
                Self::Fixed(level) => Self::Fixed(1 - level),
                Self::Same(other) => Self::Opposite(other),
                Self::Opposite(other) => Self::Same(other),
            },
        }
    }
}

pub struct Formula<'a> {
    clauses: Clauses,
    /// Of each option.
    fates: Vec<Fate>,
    /// The option that each of the first variables is. The others are helpers.
    options: Vec<usize>,
    solve: Solve<'a>,
    repair: Repair,
    /// The last valid row that was asked for.
    witness: Vec<u32>,
}

impl<'a> Formula<'a> {
    /// The first variables are the `options`, and unit propagation gives the others from them.
    /// The clauses have a solution. Levels of `examined` that no solution has become constants.
    pub fn new(
        levels: Vec<u32>,
        options: usize,
        clauses: &[Vec<Literal>],
        solve: Solve<'a>,
        examined: &[usize],
    ) -> Result<Self, Refusal> {
        let unchanged = (0..levels.len()).map(Fate::Same).collect_vec();
        let clauses = rewrite(clauses.iter().map(Vec::as_slice), &unchanged, &levels);
        let mut formula = Self {
            clauses: Clauses::new(levels, &clauses),
            fates: unchanged[..options].to_vec(),
            options: (0..options).collect(),
            solve,
            repair: Repair::default(),
            witness: Vec::new(),
        };
        formula.simplify(&[]);
        formula.witness = formula.solved(&[])?.expect("the clauses have a solution");
        let facts = formula.facts_about(examined)?;
        formula.simplify(&facts);
        Ok(formula)
    }

    /// For each level that no solution has, or that all have, a literal that says so.
    fn facts_about(&mut self, options: &[usize]) -> Result<Vec<Literal>, Refusal> {
        let variable = |&option: &usize| match self.fates[option] {
            Fate::Fixed(_) => None,
            Fate::Same(variable) | Fate::Opposite(variable) => Some(variable),
        };
        let (mut facts, mut random) = (Vec::new(), Random::new(0, "live levels"));
        for variable in options.iter().filter_map(variable).sorted().dedup().collect_vec() {
            let (mut live, mut dead) = (Vec::new(), Vec::new());
            for level in (0..self.levels()[variable]).map(|level| Literal::is(variable, level)) {
                match self.witness(&[level], &mut random)? {
                    Some(_) => live.push(level),
                    None => dead.push(!level),
                }
            }
            facts.extend(if live.len() == 1 { live } else { dead });
        }
        Ok(facts)
    }

    /// Adds `facts`, which follow from the clauses, and drops the variables that probing shows up.
    fn simplify(&mut self, facts: &[Literal]) {
        let found = probe(&mut self.clauses, facts);
        let stays = |variable: usize| matches!(found[variable], Fate::Same(own) if own == variable);
        let kept = (0..found.len()).filter(|&variable| stays(variable)).collect_vec();
        let renumbered = |variable: usize| match found[variable] {
            fixed @ Fate::Fixed(_) => fixed,
            _ => Fate::Same(kept.partition_point(|&other| other < variable)),
        };
        let fates = found.iter().map(|fate| fate.then(renumbered)).collect_vec();
        let levels = kept.iter().map(|&variable| self.clauses.levels[variable]).collect_vec();
        let all = self.clauses.iter().chain(facts.iter().map(std::slice::from_ref));
        let clauses = rewrite(all, &fates, &levels);
        self.clauses = Clauses::new(levels, &clauses);
        self.fates.iter_mut().for_each(|fate| *fate = fate.then(|variable| fates[variable]));
        self.witness = kept.iter().filter_map(|&at| self.witness.get(at).copied()).collect();
        self.options = kept.iter().filter_map(|&at| self.options.get(at).copied()).collect();
    }

    fn solved(&mut self, wanted: &[Literal]) -> Result<Option<Vec<u32>>, Refusal> {
        let asked = wanted.iter().map(|level| level.on(self.options[level.variable()]));
        let Some(options) = (self.solve)(&asked.collect_vec())? else { return Ok(None) };
        let mut row = vec![NO_LEVEL; self.levels().len()];
        for (variable, &option) in self.options.iter().enumerate() {
            let level = Literal::is(variable, options[option]);
            assert!(self.clauses.propagate(&mut row, level, &mut Vec::new()), "an invalid row");
        }
        assert!(!row.contains(&NO_LEVEL), "helpers follow from the options");
        Ok(Some(row))
    }
}

/// Propagates both levels of each binary variable, and compares what follows. A variable that
/// follows another gets the earlier one, so options never follow helpers.
fn probe(clauses: &mut Clauses, facts: &[Literal]) -> Vec<Fate> {
    let levels = clauses.levels.clone();
    let (mut pins, mut pinned) = (vec![NO_LEVEL; levels.len()], Vec::new());
    let units = clauses.iter().filter(|clause| clause.len() == 1).map(|clause| clause[0]);
    let mut forced = units.chain(facts.iter().copied()).collect_vec();
    forced.extend(levels.iter().positions(|&own| own == 1).map(|at| Literal::is(at, 0)));
    let mut fates = (0..levels.len()).map(Fate::Same).collect_vec();
    for variable in 0..=levels.len() {
        for level in forced.drain(..).filter(|level| !level.is_negated()) {
            clauses.propagate(&mut pins, level, &mut Vec::new());
        }
        let is_own = |fates: &[Fate], at: usize| {
            levels.get(at) == Some(&2) && matches!(fates[at], Fate::Same(own) if own == at)
        };
        if !is_own(&fates, variable) || pins[variable] != NO_LEVEL {
            continue;
        }
        let is_possible = clauses.propagate(&mut pins, Literal::is(variable, 0), &mut pinned);
        let level = |&at: &u32| Literal::is(at as usize, pins[at as usize]);
        let if_off = pinned.iter().map(level).collect_vec();
        unpin(&mut pins, &mut pinned);
        if !is_possible {
            forced.push(Literal::is(variable, 1));
        } else if !clauses.propagate(&mut pins, Literal::is(variable, 1), &mut pinned) {
            forced.push(Literal::is(variable, 0));
        } else {
            for level in if_off.into_iter().filter(|level| pins[level.variable()] != NO_LEVEL) {
                if level.holds(&pins) {
                    forced.push(level);
                } else if level.variable() > variable && is_own(&fates, level.variable()) {
                    let follows = if level.level() == 0 { Fate::Same } else { Fate::Opposite };
                    fates[level.variable()] = follows(variable);
                }
            }
        }
        unpin(&mut pins, &mut pinned);
    }
    // A variable that follows another may have been found fixed, which fixes that one too.
    for variable in 0..levels.len() {
        if pins[variable] != NO_LEVEL
            && let Meaning::Like(level) =
                fates[variable].meaning(Literal::is(variable, pins[variable]), &levels)
        {
            clauses.propagate(&mut pins, level, &mut Vec::new());
        }
    }
    let fixed = |(fate, level)| if level == NO_LEVEL { fate } else { Fate::Fixed(level) };
    fates.into_iter().zip(pins).map(fixed).collect()
}

/// The distinct clauses over the variables that are left, which have these `levels`.
fn rewrite<'a>(
    clauses: impl Iterator<Item = &'a [Literal]>,
    fates: &[Fate],
    levels: &[u32],
) -> Vec<Vec<Literal>> {
    let rewritten = |clause: &[Literal]| {
        let mut left = Vec::new();
        for &literal in clause {
            match fates[literal.variable()].meaning(literal, levels) {
                Meaning::Constant(true) => return None,
                Meaning::Constant(false) => {}
                Meaning::Like(literal) => left.push(literal),
            }
        }
        left.sort_unstable();
        left.dedup();
        let has_opposite =
            |&own: &Literal| left.binary_search(&(!own).plain(levels[own.variable()])).is_ok();
        (!left.iter().any(has_opposite)).then_some(left)
    };
    let by_length = |left: &Vec<_>, right: &Vec<_>| (left.len(), left).cmp(&(right.len(), right));
    clauses.filter_map(rewritten).sorted_unstable_by(by_length).dedup().collect()
}

impl Rules for Formula<'_> {
    fn levels(&self) -> &[u32] {
        &self.clauses.levels
    }

    fn meaning(&self, test: Literal) -> Meaning {
        let is_fact = |literal: Literal| {
            // The shortest clause comes first.
            let first = self.clauses.occurrences.of(literal).first();
            first.is_some_and(|own| self.clauses.get(own.clause).len() == 1)
        };
        match self.fates[test.variable()].meaning(test, self.levels()) {
            Meaning::Like(literal) if is_fact(literal) => Meaning::Constant(true),
            Meaning::Like(literal) if is_fact(!literal) => Meaning::Constant(false),
            meaning => meaning,
        }
    }

    fn options_of(&self, row: &[u32]) -> Vec<u32> {
        let level = |fate: &Fate| match *fate {
            Fate::Fixed(level) => level,
            Fate::Same(variable) => row[variable],
            Fate::Opposite(variable) => 1 - row[variable],
        };
        self.fates.iter().map(level).collect()
    }

    fn listing(&self) -> Option<&[&[u32]]> {
        None
    }

    fn witness(
        &mut self,
        wanted: &[Literal],
        random: &mut Random,
    ) -> Result<Option<&[u32]>, Refusal> {
        let Self { clauses, repair, witness, .. } = self;
        match repair.run(clauses, witness, wanted, Leeway::ANY, RETREATS_FOR_PROOF, random) {
            Outcome::Found => apply(&repair.changes, witness),
            Outcome::Impossible => return Ok(None),
            Outcome::Unknown => match self.solved(wanted)? {
                Some(row) => self.witness = row,
                None => return Ok(None),
            },
        }
        Ok(Some(&self.witness))
    }

    fn repair(
        &mut self,
        row: &mut [u32],
        wanted: &[Literal],
        leeway: Leeway<'_>,
        random: &mut Random,
    ) -> Option<&[Literal]> {
        let outcome = self.repair.run(&mut self.clauses, row, wanted, leeway, RETREATS, random);
        (outcome == Outcome::Found).then_some(&self.repair.changes)
    }

    fn pin(&mut self, pins: &mut [u32], level: Literal, pinned: &mut Vec<u32>) {
        self.clauses.propagate(pins, level, pinned);
    }

    fn steps(&self) -> u64 {
        self.clauses.steps
    }
}

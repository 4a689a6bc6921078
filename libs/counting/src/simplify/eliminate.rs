//! Takes variables that are not counted out of the clauses, by resolution.

use crate::Lit;
use crate::lists::Lists;

/// By how many clauses an elimination may add to the formula, in one pass after another.
const GROWTHS: [usize; 4] = [0, 4, 16, 64];
const LONGEST_RESOLVENT: usize = 40;
const STEPS: u64 = 50_000_000;

struct Eliminator {
    /// Each ascending. One that was removed is empty.
    clauses: Vec<Vec<Lit>>,
    /// By literal. May still name removed clauses.
    occurrences: Vec<Vec<usize>>,
    steps: u64,
}

/// The solutions stay the same over the counted variables. Says whether any variable went, and in
/// how many steps.
pub fn eliminate(clauses: &mut Lists<Lit>, is_counted: &[bool]) -> (bool, u64) {
    let occurrences = vec![Vec::new(); 2 * is_counted.len()];
    let mut eliminator = Eliminator { clauses: Vec::new(), occurrences, steps: 0 };
    clauses.iter().for_each(|clause| eliminator.add(clause.to_vec()));
    let mut left: Vec<usize> = (0..is_counted.len())
        .filter(|&variable| !is_counted[variable] && eliminator.sides(variable) != [0, 0])
        .collect();
    let at_first = left.len();
    for growth in GROWTHS {
        while eliminator.steps < STEPS {
            let before = left.len();
            left.sort_by_cached_key(|&variable| {
                eliminator.sides(variable).iter().product::<usize>()
            });
            left.retain(|&variable| !eliminator.try_to_eliminate(variable, growth));
            if left.len() == before {
                break;
            }
        }
    }
    clauses.truncate(0);
    eliminator
        .clauses
        .iter()
        .filter(|clause| !clause.is_empty())
        .for_each(|clause| clauses.push(clause));
    (left.len() < at_first, eliminator.steps)
}

impl Eliminator {
    fn add(&mut self, clause: Vec<Lit>) {
        clause
            .iter()
            .for_each(|literal| self.occurrences[literal.index()].push(self.clauses.len()));
        self.clauses.push(clause);
    }

    /// How many clauses have each literal of `variable`.
    fn sides(&mut self, variable: usize) -> [usize; 2] {
        Lit::both(variable).map(|literal| {
            let occurrences = &mut self.occurrences[literal.index()];
            self.steps += 1 + occurrences.len() as u64;
            occurrences.retain(|&clause| !self.clauses[clause].is_empty());
            occurrences.len()
        })
    }

    fn try_to_eliminate(&mut self, variable: usize, growth: usize) -> bool {
        let most = self.sides(variable).iter().sum::<usize>() + growth;
        let [off, on] =
            Lit::both(variable).map(|literal| self.occurrences[literal.index()].clone());
        let mut resolvents = Vec::new();
        for (&one, &other) in off.iter().flat_map(|one| on.iter().map(move |other| (one, other))) {
            let mut resolvent = [&self.clauses[one][..], &self.clauses[other]].concat();
            self.steps += 10 + resolvent.len() as u64;
            resolvent.retain(|literal| literal.variable() != variable);
            resolvent.sort_unstable();
            resolvent.dedup();
            if self.steps > STEPS {
                return false;
            }
            if resolvent.windows(2).any(|pair| pair[0] == !pair[1]) || self.is_subsumed(&resolvent)
            {
                continue;
            }
            // An empty one would look removed, so the search is left to find the contradiction.
            if !(1..=LONGEST_RESOLVENT).contains(&resolvent.len()) || resolvents.len() == most {
                return false;
            }
            resolvents.push(resolvent);
        }
        off.iter().chain(&on).for_each(|&clause| self.clauses[clause] = Vec::new());
        resolvents.sort_by_key(Vec::len);
        for resolvent in resolvents {
            if !self.is_subsumed(&resolvent) {
                self.add(resolvent);
            }
        }
        true
    }

    fn is_subsumed(&mut self, clause: &[Lit]) -> bool {
        // One that is within `clause` and has two literals is found without the longest list.
        let busiest = clause.iter().max_by_key(|literal| self.occurrences[literal.index()].len());
        let others = clause.iter().filter(|&literal| Some(literal) != busiest);
        others.flat_map(|literal| &self.occurrences[literal.index()]).any(|&other| {
            self.steps += 2;
            let other = &self.clauses[other];
            (1..=clause.len()).contains(&other.len())
                && other.iter().all(|literal| clause.binary_search(literal).is_ok())
        })
    }
}

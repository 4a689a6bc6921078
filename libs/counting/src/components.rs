//! Splits what is left of a formula into parts that share no variable.

use std::ops::Range;

use knobwise_numeric::Random;

use crate::Lit;
use crate::lists::Lists;
use crate::propagate::Propagator;

/// Some open variables and the unsatisfied clauses on them.
#[derive(Clone)]
pub struct Component {
    /// Of [`Splitter::variables`].
    pub span: Range<usize>,
    /// The sum of a random number for each variable and each clause of over two literals. These
    /// determine the component, and two that differ get one key with a chance of 2^-128.
    pub key: u128,
}

pub struct Splitter {
    /// By variable, those that share a clause of two with it.
    partners: Lists<u32>,
    long_clauses: Lists<Lit>,
    /// By variable, its long clauses.
    occurrences: Lists<u32>,
    variable_keys: Vec<u128>,
    clause_keys: Vec<u128>,
    /// The latest split that has met each variable, and each long clause.
    variable_marks: Vec<u32>,
    clause_marks: Vec<u32>,
    mark: u32,
    /// Those of all the components that are under way or waiting, as a stack.
    pub variables: Vec<u32>,
    /// By variable, its unsatisfied clauses as of the latest split that met it.
    pub uses: Vec<u32>,
    pub steps: u64,
}

impl Splitter {
    pub fn new(variables: usize, clauses: &Lists<Lit>) -> Self {
        let pairs = clauses.iter().filter(|clause| clause.len() == 2);
        let both_ways =
            |pair: &[Lit]| [0, 1].map(|at| (pair[at].variable(), pair[1 - at].variable() as u32));
        let mut long_clauses = Lists::default();
        clauses
            .iter()
            .filter(|clause| clause.len() > 2)
            .for_each(|clause| long_clauses.push(clause));
        let occurrences = long_clauses.iter().zip(0..).flat_map(|(clause, index)| {
            clause.iter().map(move |literal| (literal.variable(), index))
        });
        let mut random = Random::new(0, "components");
        let mut keys = |count| {
            (0..count)
                .map(|_| u128::from(random.bits()) << 64 | u128::from(random.bits()))
                .collect()
        };
        Self {
            partners: Lists::grouped(variables, pairs.flat_map(both_ways)),
            occurrences: Lists::grouped(variables, occurrences),
            variable_keys: keys(variables),
            clause_keys: keys(long_clauses.len()),
            variable_marks: vec![0; variables],
            clause_marks: vec![0; long_clauses.len()],
            long_clauses,
            mark: 0,
            variables: Vec::new(),
            uses: vec![0; variables],
            steps: 0,
        }
    }

    /// Adds to `parts` the components of the open variables in `span`. `settled` is shown each of
    /// the others: those that have a value, and those that no clause needs any more.
    pub fn split(
        &mut self,
        span: Range<usize>,
        assignment: &Propagator,
        parts: &mut Vec<Component>,
        mut settled: impl FnMut(usize),
    ) {
        self.mark += 1;
        self.steps += span.len() as u64;
        for at in span {
            let variable = self.variables[at] as usize;
            if !assignment.is_open(variable) {
                settled(variable);
            } else if self.variable_marks[variable] != self.mark {
                let part = self.gather(variable, assignment);
                if part.span.len() > 1 {
                    parts.push(part);
                } else {
                    self.variables.pop();
                    settled(variable);
                }
            }
        }
    }

    fn gather(&mut self, first: usize, assignment: &Propagator) -> Component {
        let Self { variables, variable_marks: marks, uses, mark, .. } = self;
        let (start, mut key, mark) = (variables.len(), 0u128, *mark);
        (marks[first], uses[first]) = (mark, 0);
        variables.push(first as u32);
        let mut next = start;
        while let Some(&variable) = variables.get(next) {
            let variable = variable as usize;
            next += 1;
            key = key.wrapping_add(self.variable_keys[variable]);
            let mut meet = |other: usize| {
                if std::mem::replace(&mut marks[other], mark) != mark {
                    uses[other] = 0;
                    variables.push(other as u32);
                }
                uses[other] += 1;
            };
            let (partners, occurrences) = (&self.partners[variable], &self.occurrences[variable]);
            self.steps += (2 + partners.len() + occurrences.len()) as u64;
            for &partner in partners {
                if assignment.is_open(partner as usize) {
                    meet(partner as usize);
                }
            }
            for &index in occurrences {
                if std::mem::replace(&mut self.clause_marks[index as usize], mark) == mark {
                    continue;
                }
                let clause = &self.long_clauses[index as usize];
                self.steps += clause.len() as u64;
                if !clause.iter().any(|&literal| assignment.holds(literal)) {
                    key = key.wrapping_add(self.clause_keys[index as usize]);
                    clause
                        .iter()
                        .map(|literal| literal.variable())
                        .filter(|&other| assignment.is_open(other))
                        .for_each(&mut meet);
                }
            }
        }
        Component { span: start..variables.len(), key }
    }
}

//! A set of configurations as a decision-DNNF. Unlike a diagram, it has no one order of the options,
//! and keeps independent parts of a model apart, so it stays small for far more models.

mod numbered;

use std::sync::Arc;

use itertools::Itertools;
use knobwise_counting::{Chances, Cheapest, Clauses, Dnnf, Limits, Lit, TooHard};
use knobwise_numeric::Random;
use num_bigint::BigUint;

pub(crate) use numbered::Numbered;

use crate::ConfigOption;
use crate::diagram::Costs;
use crate::logic::Cnf;
use crate::option::Literal;

pub(crate) struct Decomposition {
    pub dnnf: Arc<Dnnf>,
    /// For each position and level, its literal.
    literals: Vec<Vec<Lit>>,
    /// By the index of a literal, the position and level that it stands for, if any.
    meanings: Vec<Option<(u32, u32)>>,
    /// The helper variables that solutions set, each with the literals whose conjunction it is.
    helpers: Vec<(usize, Vec<Lit>)>,
}

impl Decomposition {
    /// The valid combinations of the ascending `kept` options. `cnf` must have a solution.
    pub fn new(
        cnf: &Cnf,
        options: &[ConfigOption],
        kept: &[u32],
        limits: Limits,
    ) -> Result<Self, TooHard> {
        let of_option = |&option: &u32| {
            let literal = |level| Lit::from_dimacs(cnf.variable(option as usize, level));
            (0..options[option as usize].levels()).map(literal).collect_vec()
        };
        let literals = kept.iter().map(of_option).collect_vec();
        // Helpers follow from all options together, so counting them too changes no count. It lets
        // the search decide them early.
        let is_whole = kept.len() == options.len();
        let (mut is_counted, mut meanings) =
            (vec![is_whole; cnf.variables], vec![None; 2 * cnf.variables]);
        for (position, own) in (0..).zip(&literals) {
            for (level, literal) in (0..).zip(own) {
                is_counted[literal.variable()] = true;
                meanings[literal.index()] = Some((position, level));
            }
        }
        let helper = |(variable, inputs): (usize, &Vec<i32>)| {
            (variable, inputs.iter().copied().map(Lit::from_dimacs).collect())
        };
        let helpers = (cnf.atoms.len()..).zip(&cnf.definitions).filter(|_| is_whole);
        let mut clauses = Clauses::default();
        cnf.clauses.iter().for_each(|clause| clauses.add(clause.iter().copied()));
        let dnnf = clauses.compile(&is_counted, limits)?.expect("a space is never empty");
        Ok(Self { dnnf: dnnf.into(), literals, meanings, helpers: helpers.map(helper).collect() })
    }

    fn meaning(&self, literal: Lit) -> Option<(usize, u32)> {
        self.meanings[literal.index()].map(|(position, level)| (position as usize, level))
    }

    /// `value(position, level)` for a literal that stands for them, and else `neutral`.
    fn valuing<T: Copy>(&self, neutral: T, value: impl Fn(usize, u32) -> T) -> impl Fn(Lit) -> T {
        move |literal| self.meaning(literal).map_or(neutral, |(at, level)| value(at, level))
    }

    /// An error says whether all rows pass the test, or none.
    fn lit(&self, literal: Literal) -> Result<Lit, bool> {
        let own = self.literals[literal.position].get(literal.level as usize);
        own.map(|&own| if literal.negated { !own } else { own }).ok_or(literal.negated)
    }

    /// Takes the literals of a solution.
    fn writer(&self, row: &mut [u32]) -> impl FnMut(Lit) {
        |literal| self.meaning(literal).into_iter().for_each(|(at, level)| row[at] = level)
    }

    fn row_of(&self, write: impl FnOnce(&mut dyn FnMut(Lit))) -> Vec<u32> {
        let mut row = vec![0; self.literals.len()];
        write(&mut self.writer(&mut row));
        row
    }

    /// Makes a visitor of rows one of solutions.
    pub fn visiting(&self, mut visit: impl FnMut(&[u32]) -> bool) -> impl FnMut(&[Lit]) -> bool {
        move |literals| visit(&self.row_of(|write| literals.iter().copied().for_each(write)))
    }

    /// By variable.
    fn values(&self, row: &[u32]) -> Vec<bool> {
        let mut values = vec![false; self.meanings.len() / 2];
        for (own, &level) in self.literals.iter().zip(row) {
            values[own[level as usize].variable()] = own[level as usize].value();
        }
        for (helper, inputs) in &self.helpers {
            values[*helper] = inputs.iter().all(|input| values[input.variable()] == input.value());
        }
        values
    }

    pub fn contains(&self, row: &[u32]) -> bool {
        let values = self.values(row);
        self.dnnf.contains(|variable| values[variable])
    }

    pub fn weighted_count(&self, ways: impl Fn(usize, u32) -> u128) -> BigUint {
        self.dnnf.weighted_count(self.valuing(1, ways))
    }

    pub fn level_counts(&self) -> Vec<Vec<BigUint>> {
        let counts = self.dnnf.literal_counts();
        let count = |literal: &Lit| counts[literal.index()].clone();
        self.literals.iter().map(|own| own.iter().map(count).collect()).collect()
    }

    pub fn for_each_level(&self, mut visit: impl FnMut(usize, u32)) {
        let levels = self.dnnf.possible_literals().filter_map(|literal| self.meaning(literal));
        levels.for_each(|(position, level)| visit(position, level));
    }

    pub fn drawer(&self, chance: impl Fn(usize, u32) -> f64) -> impl Fn(&mut [u32], &mut Random) {
        let chances = Chances::new(&self.dnnf, self.valuing(1.0, chance));
        move |row, random| chances.draw(random, self.writer(row))
    }

    /// None if no row satisfies `fixed`.
    pub fn cheapest(&self, costs: &Costs, fixed: &[Literal]) -> Option<Cheapest<'_>> {
        let mut is_allowed = vec![true; self.meanings.len()];
        for &literal in fixed {
            match self.lit(literal) {
                Ok(literal) => is_allowed[(!literal).index()] = false,
                Err(true) => {}
                Err(false) => return None,
            }
        }
        let cost = self.valuing(0, |position, level| costs.of_level[position][level as usize]);
        Cheapest::new(&self.dnnf, |literal| is_allowed[literal.index()].then(|| cost(literal)))
    }

    pub fn cheapest_row(&self, cheapest: &Cheapest<'_>) -> Vec<u32> {
        self.row_of(|write| cheapest.solution(write))
    }

    /// For each of `extra`, a cheapest row in which it holds as well.
    pub fn rows_with_each<'a>(
        &'a self,
        cheapest: &'a Cheapest<'_>,
        extra: &'a [Literal],
        random: Option<&'a mut Random>,
    ) -> impl Iterator<Item = Option<Vec<u32>>> {
        let mut each = cheapest.with_each_literal(random);
        extra.iter().map(move |&literal| {
            let literal = self.lit(literal);
            let is_possible = literal.map_or_else(|all| all, |own| each.cost(own).is_some());
            is_possible.then(|| self.row_of(|write| each.solution(literal.ok(), write)))
        })
    }
}

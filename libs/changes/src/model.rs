//! The changes as a sum of terms, each of which moves the rows of one rule.
//!
//! Searches fill a pool of candidates. Weighted least squares then choose among them: a term must
//! beat the noise that the repetitions show, and also the scatter that the model leaves.

use std::cell::RefCell;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use itertools::Itertools;

use crate::Changes;
use crate::basis::{Basis, Step};
use crate::rule::{Factor, Prices, Rule, evidence};
use crate::search::Search;

/// A term may pay for itself only once the next is accounted for, so this many losses are borne.
const PATIENCE: usize = 3;
/// A smaller gain is rounding.
const ROUNDING: f64 = 1e-6;

struct Candidate {
    rule: Rule,
    hurdle: f64,
    /// The sums over its rows of the weights, and of the weighted changes.
    weight: f64,
    sum: f64,
    /// The degrees of freedom of its rows' noise.
    freedom: f64,
}

/// A chosen rule.
pub(crate) struct Term {
    pub rule: Rule,
    /// What it adds to the logarithms of its rows.
    pub coefficient: f64,
    /// Half its squared z-score, and the least that this could have been.
    pub evidence: f64,
    pub hurdle: f64,
}

pub(crate) struct Model {
    pub terms: Vec<Term>,
    /// For each row, what the terms leave.
    pub residuals: Vec<f64>,
    /// How many times the variance of those exceeds that of the noise; at least 1.
    pub scale: f64,
    /// The degrees of freedom behind that.
    pub freedom: f64,
}

/// Some candidates, by their places in the pool.
#[derive(Clone)]
struct Choice {
    terms: Vec<usize>,
    /// Their evidence, less their hurdles.
    worth: f64,
}

pub(crate) struct Fitting<'a> {
    changes: &'a Changes,
    pub factors: &'a [Factor],
    pub prices: Prices,
    pub depth: usize,
    pub weights: Vec<f64>,
    /// Off the hurdle of the first term.
    discount: f64,
    /// The degrees of freedom that the repetitions add to those of the residuals.
    trusted: f64,
    /// The weighted sum of the squared changes.
    total: f64,
    /// The first is the rule for all rows.
    pool: Vec<Candidate>,
    places: HashMap<FixedBitSet, usize>,
    /// For a candidate that has been a term, the weight that it shares with each other one.
    overlaps: RefCell<HashMap<usize, Vec<f64>>>,
}

impl<'a> Fitting<'a> {
    pub fn new(changes: &'a Changes, factors: &'a [Factor], depth: usize) -> Self {
        let (noise, rows) = (&changes.noise, changes.logs.len());
        let weights = (0..rows).map(|row| 1.0 / noise.variance(row)).collect_vec();
        let prices = Prices::new(factors, rows);
        let mut fitting = Self {
            changes,
            factors,
            discount: if noise.is_mild() { prices.discount() } else { 0.0 },
            prices,
            depth,
            trusted: noise.trusted(noise.freedom(0..rows), rows),
            total: weights.iter().zip(&changes.logs).map(|(weight, it)| weight * it * it).sum(),
            weights,
            pool: Vec::new(),
            places: HashMap::default(),
            overlaps: RefCell::default(),
        };
        fitting.offer(Rule::all(rows));
        fitting
    }

    /// The best model of at most so many rules, besides that for all rows.
    pub fn fit(&mut self, most: usize) -> Model {
        let mut best = Choice { terms: Vec::new(), worth: 0.0 };
        let (mut current, mut losses) = (best.clone(), 0);
        for _ in 0..2 * most + PATIENCE {
            self.search_beside(&current.terms);
            let Some(longer) = self.extended(&current.terms, most) else { break };
            current = self.exchanged(longer, most);
            let pruned = self.pruned(current.clone(), most);
            if pruned.worth > best.worth + ROUNDING {
                (current, best, losses) = (pruned.clone(), pruned, 0);
            } else {
                losses += 1;
            }
            if losses == PATIENCE {
                break;
            }
        }
        self.model(&best.terms)
    }

    pub fn hurdle(&self, rule: &Rule) -> f64 {
        let (conditions, size) = (rule.conditions.len(), rule.rows.count_ones(..));
        self.prices.hurdle(conditions, rule.naming(self.factors), size)
    }

    /// Of rules for the same rows, the pool keeps the cheapest.
    fn offer(&mut self, rule: Rule) {
        let hurdle = self.hurdle(&rule);
        if let Some(&place) = self.places.get(&rule.rows) {
            let known = &mut self.pool[place];
            if hurdle < known.hurdle {
                (known.rule, known.hurdle) = (rule, hurdle);
            }
            return;
        }
        let rows = || rule.rows.ones();
        let weight = rows().map(|row| self.weights[row]).sum();
        let sum = rows().map(|row| self.weights[row] * self.changes.logs[row]).sum();
        let freedom = self.changes.noise.freedom(rows());
        self.places.insert(rule.rows.clone(), self.pool.len());
        self.pool.push(Candidate { rule, hurdle, weight, sum, freedom });
    }

    fn search<'s>(&'s self, values: &'s [f64], scale: f64) -> Search<'s> {
        let Self { factors, ref prices, depth, ref weights, .. } = *self;
        Search { factors, prices, depth, weights, values, scale, signs: &[1.0, -1.0] }
    }

    /// Offers rules for what the `terms` leave, and for each term, the best rule near it.
    fn search_beside(&mut self, terms: &[usize]) {
        let Model { terms, residuals, scale, .. } = self.model(terms);
        let mut rules = self.search(&residuals, scale).run();
        for Term { rule, coefficient, .. } in terms {
            let mut values = residuals.clone();
            rule.rows.ones().for_each(|row| values[row] += coefficient);
            rules.extend((0..rule.conditions.len()).map(|at| rule.without(at, self.factors)));
            rules.push(self.search(&values, scale).polish(rule));
        }
        rules.into_iter().for_each(|rule| self.offer(rule));
    }

    fn overlap(&self, term: usize, other: usize) -> f64 {
        let mut overlaps = self.overlaps.borrow_mut();
        let (known, rows) = (overlaps.entry(term).or_default(), &self.pool[term].rule.rows);
        for candidate in &self.pool[known.len()..] {
            let others = &candidate.rule.rows;
            known.push(match self.changes.noise.is_even() {
                true => rows.intersection_count(others) as f64 * self.weights[0],
                false => (rows & others).ones().map(|row| self.weights[row]).sum(),
            });
        }
        known[other]
    }

    fn step(&self, basis: &Basis, terms: &[usize], next: usize) -> Option<Step> {
        let products = terms.iter().map(|&term| self.overlap(term, next)).collect();
        basis.step(products, self.pool[next].weight, self.pool[next].sum)
    }

    /// `None` if one of the `terms` adds nothing to the others.
    fn basis(&self, terms: &[usize]) -> Option<Basis> {
        (0..terms.len()).try_fold(Basis::default(), |mut basis, at| {
            basis.push(self.step(&basis, &terms[..at], terms[at])?);
            Some(basis)
        })
    }

    /// The sum of squares and the degrees of freedom that so many terms leave, with those of the
    /// repetitions.
    fn left(&self, explained: f64, terms: usize) -> (f64, f64) {
        let squares = (self.total - explained).max(0.0);
        (self.trusted + squares, self.trusted + (self.weights.len() - terms) as f64)
    }

    fn choice(&self, terms: Vec<usize>, explained: f64) -> Choice {
        let (squares, freedom) = self.left(explained, terms.len());
        let hurdles: f64 = terms.iter().map(|&term| self.pool[term].hurdle).sum();
        let hurdles = if terms.is_empty() { 0.0 } else { hurdles - self.discount };
        Choice { worth: evidence(explained / squares * freedom, freedom) - hurdles, terms }
    }

    fn hurdle_beside(&self, others: usize, term: usize) -> f64 {
        self.pool[term].hurdle - if others == 0 { self.discount } else { 0.0 }
    }

    fn beats_noise(&self, others: &[usize], term: usize, explained: f64) -> bool {
        evidence(explained, self.pool[term].freedom) > self.hurdle_beside(others.len(), term)
    }

    /// The `terms` with the best further one.
    fn extended(&self, terms: &[usize], most: usize) -> Option<Choice> {
        let basis = self.basis(terms)?;
        let is_full = terms.iter().filter(|&&term| term != 0).count() >= most;
        let with = |next| {
            let explained = self.step(&basis, terms, next)?.explained();
            let choice = || self.choice([terms, &[next]].concat(), basis.explained() + explained);
            self.beats_noise(terms, next, explained).then(choice)
        };
        let offered = 0..if is_full { 1 } else { self.pool.len() };
        offered.filter_map(with).max_by(|a, b| a.worth.total_cmp(&b.worth))
    }

    /// Puts one candidate in the place of another for as long as that pays.
    fn exchanged(&self, mut choice: Choice, most: usize) -> Choice {
        let better = |choice: &Choice| {
            let others = (0..choice.terms.len()).map(|at| without(&choice.terms, at));
            let mut exchanges = others.filter_map(|others| self.extended(&others, most));
            exchanges.find(|other| other.worth > choice.worth + ROUNDING)
        };
        while let Some(better) = better(&choice) {
            choice = better;
        }
        choice
    }

    /// Drops the terms that the others make needless, also two for one that does the work of both.
    fn pruned(&self, mut choice: Choice, most: usize) -> Choice {
        loop {
            let explained = self.basis(&choice.terms).unwrap_or_default().explained();
            let shorter = (0..choice.terms.len()).filter_map(|at| {
                let others = without(&choice.terms, at);
                let rest = self.basis(&others)?.explained();
                let is_noise = !self.beats_noise(&others, choice.terms[at], explained - rest);
                Some((is_noise, self.choice(others, rest)))
            });
            let weakest =
                shorter.max_by(|a, b| a.0.cmp(&b.0).then(a.1.worth.total_cmp(&b.1.worth)));
            let Some((is_noise, shorter)) = weakest else { return choice };
            let shorter = self.exchanged(shorter, most);
            if !is_noise && shorter.worth <= choice.worth {
                return choice;
            }
            choice = shorter;
        }
    }

    fn model(&self, terms: &[usize]) -> Model {
        let basis = self.basis(terms).unwrap_or_default();
        let (squares, freedom) = self.left(basis.explained(), terms.len());
        let scale = (squares / freedom).max(1.0);
        let mut residuals = self.changes.logs.clone();
        let term = |(at, coefficient): (usize, f64)| {
            let Candidate { rule, freedom: own, .. } = &self.pool[terms[at]];
            rule.rows.ones().for_each(|row| residuals[row] -= coefficient);
            let rest = self.basis(&without(terms, at)).unwrap_or_default().explained();
            let explained = (basis.explained() - rest).max(0.0);
            let evidence = evidence(explained / scale, freedom).min(evidence(explained, *own));
            let hurdle = self.hurdle_beside(terms.len() - 1, terms[at]);
            Term { rule: rule.clone(), coefficient, evidence, hurdle }
        };
        let terms = basis.coefficients().into_iter().enumerate().map(term).collect();
        Model { terms, residuals, scale, freedom }
    }
}

fn without(terms: &[usize], place: usize) -> Vec<usize> {
    [&terms[..place], &terms[place + 1..]].concat()
}

//! The regression that compares one option's classes while all else is held fixed.

use itertools::Itertools;
use ndarray::Array1;

use crate::Rows;
use crate::classes::Class;
use crate::contrast::Fit;
use crate::rows::Groups;
use crate::span::{Span, squares};
use crate::terms::{Factors, Term};

/// Up to this many plain terms are always held fixed, if the rows are twice as many.
const MOST_PLAIN: usize = 64;
/// In median residuals. It is four standard deviations of normal noise.
const WILD: f64 = 6.0;
/// More wild values than one in so many rows are part of the system's behaviour.
const ONE_WILD_IN: usize = 25;
/// Smaller weights are rounding error.
const NO_WEIGHT: f64 = 1e-6;

/// What the regressions of all options share.
pub(crate) struct Design {
    pub rows: Rows,
    pub factors: Factors,
    pub contexts: Groups,
    pub units: Groups,
    /// On the scale of the effects.
    pub target: Array1<f64>,
    /// The rows whose target was pulled in.
    pub wild: Vec<usize>,
    /// Those that predict the target.
    pub terms: Vec<Term>,
}

/// The classes' levels of the target, each up to a constant that some classes share.
pub(crate) struct Comparison<'a> {
    pub fit: Fit<'a>,
    /// For each class, the weights of the rows that give its level.
    estimators: Vec<Array1<f64>>,
    /// Each says how the levels could shift without changing the fit.
    shifts: Vec<Vec<f64>>,
    /// The options that are not held fixed, because this one never changes without them.
    pub tied_to: Vec<usize>,
}

/// What the few residuals that lie far beyond all others are pulled in to, if there are any. One
/// stall of the machine would otherwise widen every interval.
fn limit_of_wild(residual: &Array1<f64>) -> Option<f64> {
    let sizes = residual.iter().map(|value| value.abs()).sorted_by(f64::total_cmp).collect_vec();
    let (last, largest) = (sizes.len().checked_sub(1)?, *sizes.last()?);
    let limit = (WILD * sizes[last / 2]).max(sizes[last - sizes.len() / ONE_WILD_IN]);
    (largest > limit).then_some(limit)
}

impl Design {
    pub fn new(rows: Rows, scale: impl Fn(f64) -> f64) -> Self {
        let (factors, contexts, units) = (Factors::new(&rows), rows.contexts(), rows.units());
        // Without its offset, a large constant does not hide small effects in rounding error.
        let offset = rows.target.first().map_or(0.0, |&first| scale(first));
        let measured: Array1<f64> = rows.target.iter().map(|&it| scale(it) - offset).collect();
        let mut plain = factors.plain_terms();
        if plain.len() > MOST_PLAIN.min(units.sizes.len() / 2) {
            plain.clear();
        }
        let mut terms = factors.select(&contexts, &measured, plain, &[]);
        let (mut target, mut wild) = (measured.clone(), Vec::new());
        // Wild values hide small terms, and those in turn which values are wild.
        for _ in 0..2 {
            let mut span = Span::new(&contexts);
            terms.iter().for_each(|term| _ = span.add(factors.values(term)));
            let fitted = &target - span.residual(target.clone());
            let residual = &measured - &fitted;
            let Some(limit) = limit_of_wild(&residual) else { break };
            wild = residual.iter().positions(|value| value.abs() > limit).collect();
            target = fitted + residual.mapv(|value| value.clamp(-limit, limit));
            terms = factors.select(&contexts, &target, terms, &[]);
        }
        Self { rows, factors, contexts, units, target, wild, terms }
    }

    /// Whether effects add up better than they multiply, by Box and Cox's likelihood. The target
    /// is positive, and the scale its logarithm.
    pub fn is_additive(&self) -> bool {
        let mut span = Span::new(&self.contexts);
        let single = self.terms.iter().filter(|term| term.len() == 1);
        single.for_each(|term| _ = span.add(self.factors.values(term)));
        let misfit = |target: Array1<f64>| squares(&span.residual(target));
        misfit(self.relative_target()) < misfit(self.target.clone())
    }

    /// The positive target, in units of its geometric mean.
    pub fn relative_target(&self) -> Array1<f64> {
        let mean = self.target.mean().unwrap_or_default();
        self.target.mapv(|log| libm::exp(log - mean))
    }

    /// Absent if no two of `classes` can be told apart.
    pub fn compare(&self, option: usize, classes: &[Class]) -> Option<Comparison<'_>> {
        let mut barred = vec![option];
        loop {
            let (comparison, ties) = self.compare_without(classes, &barred);
            if !comparison.pairs().is_empty() {
                return Some(comparison);
            }
            if ties.is_empty() {
                return None;
            }
            barred.extend(ties);
        }
    }

    /// `barred` starts with the option itself. Also gives the options that decide its classes.
    fn compare_without(&self, classes: &[Class], barred: &[usize]) -> (Comparison<'_>, Vec<usize>) {
        let variable = &self.rows.variables[barred[0]];
        let mut indicators = classes.iter().map(|class| class.indicator(variable)).collect_vec();
        let unclassed =
            indicators.iter().fold(Array1::ones(self.target.len()), |rest, it| rest - it);
        indicators.push(unclassed);

        let is_free = |factor: &usize| !barred.contains(&self.factors.0[*factor].variable);
        let of_target =
            self.terms.iter().map(|term| term.iter().copied().filter(is_free).collect_vec());
        let of_classes = indicators.iter().skip(usize::from(classes.len() == 2));
        let of_classes =
            of_classes.flat_map(|it| self.factors.select(&self.contexts, it, Vec::new(), barred));
        let mut span = Span::new(&self.contexts);
        // Simple terms go first, so that ties are told in their words.
        let held = of_target
            .chain(of_classes)
            .filter(|term| !term.is_empty())
            .unique()
            .sorted_by_key(Vec::len);
        let held = held.filter(|term| span.add(self.factors.values(term)).is_ok()).collect_vec();

        let (mut columns, mut shifts, mut ties) = (vec![None], Vec::new(), Vec::new());
        for indicator in indicators.into_iter().skip(1) {
            let Err(weights) = span.add(indicator) else {
                columns.push(Some(span.axes.len() - 1));
                continue;
            };
            let shift = columns.iter().map(|column| column.map_or(0.0, |column| -weights[column]));
            shifts.push(shift.chain([1.0]).pad_using(classes.len(), |_| 0.0).collect());
            columns.push(None);
            ties.extend(self.deciding(&held, &weights));
        }
        let estimator = |column: &Option<usize>| {
            column.map_or_else(|| Array1::zeros(self.target.len()), |column| span.estimator(column))
        };
        let estimators = columns[..classes.len()].iter().map(estimator).collect();
        let fit = Fit::new(span, self, self.target.clone());
        let tied_to = barred[1..].iter().copied().sorted().collect();
        (Comparison { fit, estimators, shifts, tied_to }, ties.into_iter().unique().collect())
    }

    /// The options in the sum of terms that equals a class. An alternative is its parent less the
    /// other alternatives, and the parent is still held fixed.
    fn deciding(&self, terms: &[Term], weights: &[f64]) -> Vec<usize> {
        let options = |counts: fn(f64) -> bool| {
            let counted = terms.iter().zip(weights).filter(|(_, weight)| counts(**weight));
            let variables = counted.flat_map(|(term, _)| self.factors.variables(term));
            variables.filter(|&variable| !self.rows.variables[variable].is_context).collect_vec()
        };
        let others = options(|weight| weight < -NO_WEIGHT);
        if others.is_empty() { options(|weight| weight > NO_WEIGHT) } else { others }
    }
}

impl Comparison<'_> {
    pub fn can_compare(&self, (before, after): (usize, usize)) -> bool {
        self.shifts.iter().all(|shift| (shift[before] - shift[after]).abs() < NO_WEIGHT)
    }

    /// Those of classes that can be compared, ascending.
    pub fn pairs(&self) -> Vec<(usize, usize)> {
        (0..self.estimators.len())
            .tuple_combinations()
            .filter(|&pair| self.can_compare(pair))
            .collect()
    }

    /// The weights of the rows that give the change from one class to another.
    pub fn weights(&self, (before, after): (usize, usize)) -> Array1<f64> {
        &self.estimators[after] - &self.estimators[before]
    }
}

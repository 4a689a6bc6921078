//! Products of simple functions of the variables, and their stepwise selection.

use itertools::Itertools;
use ndarray::Array1;

use crate::classes::{Class, classes, level_counts};
use crate::rows::Groups;
use crate::span::{Span, squares};
use crate::{Rows, Variable};

const MOST_FACTORS: usize = 3;
/// Of those that one selection adds.
const MOST_TERMS: usize = 60;
/// Of the candidates that look best, this many are fitted before all are scored again.
const SHORTLIST: usize = 12;

/// Ascending indexes of factors, of different variables.
pub(crate) type Term = Vec<usize>;

pub(crate) struct Factor {
    pub variable: usize,
    /// Whether it is part of a plain linear model.
    pub is_plain: bool,
    pub values: Array1<f64>,
    centred: Array1<f64>,
    centred_squares: Array1<f64>,
}

pub(crate) struct Factors(pub Vec<Factor>);

fn centred(values: &Array1<f64>) -> Array1<f64> {
    values - values.mean().unwrap_or_default()
}

/// A line through the ranks of the levels, then its bends, each with whether it is plain.
fn curves(variable: &Variable) -> Vec<(Array1<f64>, bool)> {
    let mut levels: Vec<u32> = level_counts(variable).into_iter().map(|it| it.1).collect();
    levels.retain(|&level| Some(level) != variable.off);
    let last = levels.len().saturating_sub(1);
    let rank = |level: &u32| levels.binary_search(level).unwrap_or(0) as f64;
    let ranks: Array1<f64> = variable.levels.iter().map(rank).collect();
    // Curves such as 1 / x bend most near an end.
    let knots = [0, 1, 2, 4, 6, 8, 10, 12, 14, 15].map(|part| (part * last).div_ceil(16));
    let bend =
        |knot: usize| (ranks.mapv(|rank| (rank - knot as f64).max(0.0) / last as f64), knot == 0);
    let off = variable.off.map(|level| (Class::of(level).indicator(variable), true));
    knots.into_iter().dedup().filter(|&knot| knot < last).map(bend).chain(off).collect()
}

fn indicators(variable: &Variable) -> Vec<(Array1<f64>, bool)> {
    let mut classes = classes(variable);
    let values = level_counts(variable);
    if let [_, (_, second)] = values[..] {
        classes = vec![Class::of(second)];
    }
    let is_complete = classes.len() == values.len();
    let plain =
        |(place, class): (usize, &Class)| (class.indicator(variable), place > 0 || !is_complete);
    classes.iter().enumerate().map(plain).collect()
}

impl Factors {
    pub fn new(rows: &Rows) -> Self {
        let of_variable = |(index, variable): (usize, &Variable)| {
            let all = if variable.is_ordered { curves(variable) } else { indicators(variable) };
            let is_option = !variable.is_context;
            all.into_iter().map(move |(values, is_plain)| {
                let centred = centred(&values);
                let (centred_squares, is_plain) = (&centred * &centred, is_plain && is_option);
                Factor { variable: index, is_plain, values, centred, centred_squares }
            })
        };
        let all = rows.variables.iter().enumerate().flat_map(of_variable);
        Self(all.filter(|factor| factor.centred_squares.sum() > 0.0).collect())
    }

    pub fn plain_terms(&self) -> Vec<Term> {
        self.0.iter().positions(|factor| factor.is_plain).map(|factor| vec![factor]).collect()
    }

    pub fn values(&self, term: &[usize]) -> Array1<f64> {
        let first = self.0[term[0]].values.clone();
        term[1..].iter().fold(first, |product, &factor| product * &self.0[factor].values)
    }

    pub fn variables<'a>(&'a self, term: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
        term.iter().map(|&factor| self.0[factor].variable)
    }

    /// `terms`, then further ones that predict `target` better than the best of so many
    /// candidates would by chance. None has a variable that is `barred`.
    pub fn select(
        &self,
        contexts: &Groups,
        target: &Array1<f64>,
        mut terms: Vec<Term>,
        barred: &[usize],
    ) -> Vec<Term> {
        let mut span = Span::new(contexts);
        let least_freedom = span.freedom() / 3;
        terms.iter().for_each(|term| _ = span.add(self.values(term)));
        let most = terms.len() + MOST_TERMS;
        let allowed = self.0.iter().positions(|it| !barred.contains(&it.variable)).collect_vec();
        while let Some(mut residual) = span.outside(target.clone()) {
            let (known, candidates) = (terms.len(), self.candidates(&residual, &terms, &allowed));
            let chance =
                |term: &Term| if term.len() == 1 { allowed.len() } else { candidates.len() };
            let (single, products): (Vec<_>, Vec<_>) =
                candidates.iter().partition(|it| it.1.len() == 1);
            let best = [single, products].map(|all| {
                all.into_iter()
                    .k_smallest_by(SHORTLIST, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)))
            });
            for (_, term) in best.into_iter().kmerge_by(|left, right| left.0 >= right.0) {
                if terms.len() >= most || span.freedom() <= least_freedom.max(2) {
                    return terms;
                }
                let Some(rest) = span.outside(self.values(term)) else { continue };
                let explained = rest.dot(&residual).powi(2) / squares(&rest) / squares(&residual);
                let evidence = -(span.freedom() as f64) * libm::log1p(-explained.min(1.0));
                if evidence < 2.0 + 2.0 * libm::log(chance(term) as f64) {
                    continue;
                }
                for part in term.iter().copied().powerset().skip(1) {
                    if !terms.contains(&part) {
                        _ = span.add(self.values(&part));
                        terms.push(part);
                    }
                }
                let Some(left) = span.outside(target.clone()) else { return terms };
                residual = left;
            }
            if terms.len() == known {
                break;
            }
        }
        terms
    }

    /// Each factor, alone and times each of `terms`, with about what it explains of `residual`.
    fn candidates(
        &self,
        residual: &Array1<f64>,
        terms: &[Term],
        allowed: &[usize],
    ) -> Vec<(f64, Term)> {
        let parents = terms.iter().filter(|term| term.len() < MOST_FACTORS);
        let parents = parents.map(|term| (&term[..], centred(&self.values(term))));
        let mut candidates = Vec::new();
        for (parent, values) in parents.chain([(&[][..], Array1::ones(residual.len()))]) {
            let (weighted, spread) = (&values * residual, &values * &values);
            for &index in allowed {
                let factor = &self.0[index];
                if self.variables(parent).all(|other| other != factor.variable) {
                    let size = spread.dot(&factor.centred_squares).max(f64::MIN_POSITIVE);
                    let term = parent.iter().copied().chain([index]).sorted().collect();
                    candidates.push((weighted.dot(&factor.centred).powi(2) / size, term));
                }
            }
        }
        candidates
    }
}

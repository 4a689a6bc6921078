//! Which related contexts a target follows, and whether it follows any.
//!
//! Each hypothesis says that the target is a constant, plus slopes times some contexts, plus noise.
//! Their evidence has a closed form once the size of the noise is given.

use crate::auto::weighted_sum;
use crate::columns::{deviation, mean};

/// The sizes of the noise that are summed over, each this factor below the one before.
const NOISE_SIZES: i32 = 48;
const NOISE_FACTOR: f64 = 0.8;
/// Only so many contexts, the likeliest, have a slope of their own in a mixture.
const MOST_MIXED: usize = 24;

pub(super) struct Likeness {
    /// Per context and then for their smoothed mean, the posterior mean of its slope.
    pub slopes: Vec<f64>,
    /// The contexts, with the likeliest first.
    pub order: Vec<usize>,
    /// The logarithm of the factor by which the rows favour some relation over none.
    pub log_odds: f64,
}

/// A weighted sum of contexts, with a normal prior of its slope.
#[derive(Clone)]
struct Term {
    weights: Vec<f64>,
    mean: f64,
    deviation: f64,
}

/// The logarithm of a probability, and the slope of each context.
type Case = (f64, Vec<f64>);

/// Centred, with a column of `values` for each context.
struct Rows {
    target: Vec<f64>,
    values: Vec<Vec<f64>>,
}

/// The probability of any of them, and the mean slopes.
fn any_of(cases: &[Case]) -> Case {
    let most = cases.iter().map(|case| case.0).fold(f64::NEG_INFINITY, f64::max);
    let total = most + libm::log(cases.iter().map(|case| libm::exp(case.0 - most)).sum());
    let (shares, slopes): (Vec<f64>, Vec<_>) =
        cases.iter().map(|(log, slopes)| (libm::exp(log - total), slopes.clone())).unzip();
    (total, weighted_sum(&shares, &slopes))
}

fn with_chance(chance: f64, (log, slopes): Case) -> Case {
    (log + libm::log(chance), slopes)
}

fn centred(values: &[f64]) -> Vec<f64> {
    let centre = mean(values);
    values.iter().map(|value| value - centre).collect()
}

/// Regresses the last column of `gram` on the others, whose slopes are standard normal. Gives the
/// logarithm of the evidence, but for the term in the count of the rows, and the slopes.
fn regress(mut gram: Vec<Vec<f64>>, variance: f64) -> Case {
    let (last, mut log) = (gram.len() - 1, 0.0);
    for pivot in 0..last {
        let size = gram[pivot][pivot].max(0.0) + variance;
        log -= libm::log(size / variance) / 2.0;
        let scaled: Vec<f64> = gram[pivot].iter().map(|value| value / size).collect();
        for row in &mut gram {
            let factor = row[pivot];
            row.iter_mut().zip(&scaled).for_each(|(value, scaled)| *value -= factor * scaled);
        }
        gram[pivot] = scaled;
    }
    let slopes = gram[..last].iter().map(|row| row[last]).collect();
    (log - gram[last][last].max(0.0) / variance / 2.0, slopes)
}

impl Rows {
    /// The evidence for a sum of `terms`, whatever the size of the noise.
    fn weigh(&self, terms: &[Term]) -> Case {
        let (mut columns, mut rest) = (Vec::new(), self.target.clone());
        for term in terms {
            let column = weighted_sum(&term.weights, &self.values);
            rest.iter_mut().zip(&column).for_each(|(rest, value)| *rest -= term.mean * value);
            columns.push(Vec::from_iter(column.iter().map(|value| term.deviation * value)));
        }
        columns.push(rest);
        let dot = |a: &Vec<f64>, b: &Vec<f64>| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let gram: Vec<Vec<f64>> =
            columns.iter().map(|a| columns.iter().map(|b| dot(a, b)).collect()).collect();
        let largest = 4.0 * deviation(&self.target);
        let with_noise = |step: i32| {
            let noise = largest * libm::pow(NOISE_FACTOR, step.into());
            let (log, slopes) = regress(gram.clone(), noise * noise);
            (log - (self.target.len() - 1) as f64 * libm::log(noise), slopes)
        };
        let (log, shifts) = any_of(&Vec::from_iter((0..NOISE_SIZES).map(with_noise)));
        let (slopes, weights): (Vec<f64>, Vec<_>) = (terms.iter().zip(shifts))
            .map(|(term, shift)| (term.mean + term.deviation * shift, term.weights.clone()))
            .unzip();
        (log, weighted_sum(&slopes, &weights))
    }

    /// The evidence for a slope on the sum with these `weights`, which has the deviation `in_space`.
    /// The slopes of `further` terms are in units of the natural one.
    fn follow(&self, weights: &[f64], in_space: f64, is_relative: bool, further: &[Term]) -> Case {
        let own = deviation(&weighted_sum(weights, &self.values));
        let ratio = deviation(&self.target) / own.max(in_space / 2.0).max(1e-50);
        let natural = if is_relative { 1.0 } else { ratio };
        let believe = |(chance, unit, mean, deviation): (f64, f64, f64, f64)| {
            let first = Term { weights: weights.to_vec(), mean, deviation };
            let scaled = |term: Term| Term {
                mean: unit * term.mean,
                deviation: unit * term.deviation,
                ..term
            };
            let terms = [first].into_iter().chain(further.iter().cloned()).map(scaled);
            with_chance(chance, self.weigh(&Vec::from_iter(terms)))
        };
        let beliefs = [(0.5, natural, 1.0, 0.03), (0.3, natural, 1.0, 0.3), (0.2, ratio, 0.3, 0.7)];
        any_of(&beliefs.map(believe))
    }
}

impl Likeness {
    /// `values` are per training row for each context and then for their smoothed mean. `spreads`
    /// are the contexts' deviations in the space. With `is_relative`, they and the target are
    /// logarithms, so that a slope of 1 is natural.
    pub fn new(target: &[f64], values: &[Vec<f64>], spreads: &[f64], is_relative: bool) -> Self {
        let (count, mut order) = (spreads.len(), Vec::from_iter(0..spreads.len()));
        let even = Vec::from_iter((0..=count).map(|at| f64::from(at < count) / count as f64));
        if deviation(target) < 1e-100 {
            let slope = f64::from(is_relative && target.len() == 1);
            return Self {
                slopes: even.iter().map(|it| slope * it).collect(),
                order,
                log_odds: 0.0,
            };
        }
        let values = values.iter().map(|values| centred(values)).collect();
        let rows = Rows { target: centred(target), values };
        let only = |context: usize| Vec::from_iter((0..=count).map(|at| f64::from(at == context)));
        let single = |at: usize| rows.follow(&only(at), spreads[at], is_relative, &[]);
        let singles =
            Vec::from_iter((0..count).map(|at| with_chance(1.0 / count as f64, single(at))));
        order.sort_by(|&left, &right| singles[right].0.total_cmp(&singles[left].0));
        let all = |further: &[Term]| rows.follow(&even, mean(spreads), is_relative, further);
        let single = any_of(&singles);

        // A mixture of unrelated contexts fits much, so it is no evidence of a relation.
        let none = rows.weigh(&[Term { weights: even.clone(), mean: 0.0, deviation: 0.0 }]);
        let log_odds = any_of(&[single.clone(), all(&[])]).0 - libm::log(2.0) - none.0;

        let towards = |context: usize, mean: f64, deviation: f64| {
            let weights = only(context).iter().zip(&even).map(|(own, even)| own - even).collect();
            Term { weights, mean, deviation }
        };
        // A freer mixture fits the noise of so few rows.
        let mixed = &order[..count.min(MOST_MIXED)];
        let mut cases = vec![with_chance(2.0, single)];
        for (smoothed, doubt) in [(0.0, 0.1), (0.7, 0.3)] {
            for freedom in [0.01, 0.1] {
                let own = |&at: &usize| towards(at, 0.0, (freedom / mixed.len() as f64).sqrt());
                let terms = mixed.iter().map(own).chain([towards(count, smoothed, doubt)]);
                cases.push(all(&Vec::from_iter(terms)));
            }
        }
        Self { slopes: any_of(&cases).1, order, log_odds }
    }
}

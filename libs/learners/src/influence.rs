//! Performance-influence models, by SPL Conqueror's stepwise regression.
//!
//! Each round adds the term whose least-squares fit lowers the mean relative error most, per
//! option in it. Candidates are kept orthogonal to the terms so far, so trying one takes a few
//! passes over the rows instead of a new fit.

use std::collections::BTreeMap;

use knobwise_numeric::Features;

use crate::columns::{mean, present_codes};
use crate::dense::{LANES, dot};
use crate::formula::{Factor, Formula, Product, product_values};
use crate::{Learner, Model, Training};

/// Candidates' values beyond this many (256 MB) are computed afresh in every round.
const MOST_KEPT_VALUES: usize = 1 << 25;
/// A candidate with less than this share of its square outside the model adds nothing to it.
const INDEPENDENCE: f64 = 1e-14;

#[derive(Clone, Copy, Debug)]
pub struct InfluenceModel {
    pub rounds: usize,
    /// In percent, as is `min_improvement`.
    pub stop_error: f64,
    pub min_improvement: f64,
    pub quadratic: bool,
    pub logarithmic: bool,
}

impl Default for InfluenceModel {
    fn default() -> Self {
        Self {
            rounds: 70,
            stop_error: 1.0,
            min_improvement: 0.1,
            quadratic: true,
            logarithmic: false,
        }
    }
}

/// A term's values, as coordinates along the model's first directions plus a remainder.
#[derive(Default)]
struct Candidate {
    coordinates: Vec<f64>,
    remainder: Vec<f64>,
    square: f64,
}

fn subtract(values: &mut [f64], factor: f64, direction: &[f64]) {
    values.iter_mut().zip(direction).for_each(|(value, along)| *value -= factor * along);
}

fn padded(mut values: Vec<f64>) -> Vec<f64> {
    values.resize(values.len().next_multiple_of(LANES), 0.0);
    values
}

/// A least-squares fit as a growing QR factorisation.
struct Fit<'a> {
    features: &'a Features,
    /// Per row, what an absolute error adds to the mean percentage.
    weights: Vec<f64>,
    residuals: Vec<f64>,
    directions: Vec<Vec<f64>>,
    /// Each term, its coordinates along the directions, and the target's along its own.
    terms: Vec<(Product, Vec<f64>, f64)>,
}

impl<'a> Fit<'a> {
    fn new(Training { features, target, .. }: Training<'a>) -> Self {
        // A measurement of 0 has no relative error; it counts as one of average size.
        let sizes: Vec<f64> = target.iter().map(|value| value.abs()).collect();
        let average = mean(&sizes).max(1e-150);
        let weight =
            |&size: &f64| 100.0 / if size > 1e-150 { size } else { average } / sizes.len() as f64;
        let weights = padded(sizes.iter().map(weight).collect());
        let mut fit = Self {
            features,
            weights,
            residuals: padded(target.to_vec()),
            directions: vec![],
            terms: vec![],
        };
        fit.add(vec![], Candidate::default());
        fit
    }

    fn update(&self, product: &Product, candidate: &mut Candidate) {
        if candidate.remainder.is_empty() {
            candidate.remainder = padded(product_values(product, self.features));
            candidate.square = dot(&candidate.remainder, &candidate.remainder);
        }
        for direction in &self.directions[candidate.coordinates.len()..] {
            let coordinate = dot(direction, &candidate.remainder);
            subtract(&mut candidate.remainder, coordinate, direction);
            candidate.coordinates.push(coordinate);
        }
    }

    /// The error once the candidate is added; `None` if it adds nothing.
    fn error_with(
        &self,
        product: &Product,
        candidate: &mut Candidate,
        sizes: &mut [f64],
    ) -> Option<f64> {
        self.update(product, candidate);
        let square = dot(&candidate.remainder, &candidate.remainder);
        if !square.is_normal() || square <= INDEPENDENCE * candidate.square {
            return None;
        }
        let slope = dot(&candidate.remainder, &self.residuals) / square;
        for ((size, residual), along) in
            sizes.iter_mut().zip(&self.residuals).zip(&candidate.remainder)
        {
            *size = (residual - slope * along).abs();
        }
        Some(dot(sizes, &self.weights)).filter(|error| error.is_finite())
    }

    fn add(&mut self, product: Product, mut candidate: Candidate) {
        self.update(&product, &mut candidate);
        let Candidate { mut coordinates, remainder: mut direction, .. } = candidate;
        let length = dot(&direction, &direction).sqrt();
        direction.iter_mut().for_each(|value| *value /= length);
        coordinates.push(length);
        let of_target = dot(&direction, &self.residuals);
        subtract(&mut self.residuals, of_target, &direction);
        self.directions.push(direction);
        self.terms.push((product, coordinates, of_target));
    }

    fn into_formula(self) -> Formula {
        let mut coefficients: Vec<f64> = self.terms.iter().map(|term| term.2).collect();
        for (index, (_, coordinates, _)) in self.terms.iter().enumerate().rev() {
            coefficients[index] /= coordinates[index];
            let (earlier, own) = coefficients.split_at_mut(index);
            subtract(earlier, own[0], coordinates);
        }
        // Later terms can leave an earlier one nothing to explain but rounding errors.
        let whole: f64 = self.terms.iter().map(|term| term.2.abs()).sum();
        let mut terms = vec![];
        for (coefficient, (product, coordinates, _)) in coefficients.into_iter().zip(self.terms) {
            let size: f64 = coordinates.iter().map(|along| (along * coefficient).abs()).sum();
            if size > 1e-13 * whole || product.is_empty() {
                terms.push((coefficient, product));
            }
        }
        Formula::new(self.features, terms)
    }
}

impl InfluenceModel {
    /// What a term may be multiplied by, each with whether it is a binary option.
    fn multipliers(&self, features: &Features) -> Vec<(Product, bool)> {
        let mut multipliers = vec![];
        for (column, feature) in features.columns().iter().enumerate() {
            let values: Vec<f64> =
                present_codes(feature).iter().map(|&code| feature.levels[code]).collect();
            if values.len() > 1 {
                multipliers.push((vec![Factor::Value(column)], values == [0.0, 1.0]));
            }
            if values.len() > 2 && self.quadratic {
                multipliers.push((vec![Factor::Value(column); 2], false));
            }
            if values.len() > 2 && self.logarithmic && values[0] > 0.0 {
                multipliers.push((vec![Factor::Log { column, least: values[0].to_bits() }], false));
            }
        }
        multipliers
    }
}

fn option_count(product: &Product) -> f64 {
    let columns: std::collections::BTreeSet<_> =
        product.iter().map(|factor| factor.column()).collect();
    columns.len() as f64
}

impl Learner for InfluenceModel {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        let mut fit = Fit::new(training);
        let is_constant = training.target.iter().all(|&value| value == training.target[0]);
        let multipliers = if is_constant { vec![] } else { self.multipliers(training.features) };
        let mut candidates = BTreeMap::<Product, Candidate>::new();
        let mut sizes = fit.residuals.clone();
        let (mut newest, mut error) = (Product::new(), None);
        for _ in 0..self.rounds {
            for (multiplier, is_binary) in &multipliers {
                if !(*is_binary && newest.contains(&multiplier[0])) {
                    let mut product = [&newest[..], multiplier].concat();
                    product.sort_unstable();
                    candidates.entry(product).or_default();
                }
            }
            let mut errors = vec![];
            candidates.retain(|product, candidate| {
                let Some(error) = fit.error_with(product, candidate, &mut sizes) else {
                    return false;
                };
                errors.push(error);
                if errors.len() * sizes.len() > MOST_KEPT_VALUES {
                    *candidate = Candidate::default();
                }
                true
            });
            // In the first round, the worst candidate stands in for the previous error.
            let previous = error.unwrap_or_else(|| errors.iter().copied().fold(0.0, f64::max));
            let mut best: Option<(f64, f64, &Product)> = None;
            for (product, &error) in candidates.keys().zip(&errors) {
                let score = (previous - error) / option_count(product);
                // Rounding must not decide between terms that fit equally well: the shorter wins.
                let wins = |&(top, _, other): &(f64, f64, &Product)| {
                    let margin = 1e-9 * previous;
                    score > top + margin || (score >= top - margin && product.len() < other.len())
                };
                if best.as_ref().is_none_or(wins) {
                    best = Some((score, error, product));
                }
            }
            let is_first = error.is_none();
            let Some((score, new_error, product)) = best.filter(|best| is_first || best.0 > 0.0)
            else {
                break;
            };
            (newest, error) = (product.clone(), Some(new_error));
            fit.add(newest.clone(), candidates.remove(&newest).unwrap_or_default());
            if new_error <= self.stop_error.max(1e-9) || (score < self.min_improvement && !is_first)
            {
                break;
            }
        }
        Box::new(fit.into_formula())
    }
}

//! D-optimal designs: the rows that make `det(XᵀX)` large, found by exchanging one at a time.

use itertools::Itertools;
use knobwise_numeric::{Feature, Features, Random};
use knobwise_wording::message;

use super::stand_ins::FEW;
use super::{Sample, Sampler, Size};
use crate::encoding::share;
use crate::error::{Result, refuse};

/// Of a larger space, this many random rows are the candidates, or twice the size if that is more.
const CANDIDATES: usize = 8192;
const FIRST_CANDIDATES: usize = 32;
const MAX_TERMS: usize = 1000;
/// The most multiplications in one pass over the design.
const MAX_WORK: usize = 20_000_000_000;
/// Small problems get several starts, within about this many multiplications for each pass.
const RESTART_WORK: usize = 50_000_000;
/// Added to the diagonal of `XᵀX`, so that designs with fewer rows than terms can be compared.
const RIDGE: f64 = 1e-4;

/// The regression model that a design is optimal for. It always has an intercept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terms {
    Linear,
    /// With the products of all pairs of columns.
    Interactions,
    /// With those and the squares.
    Quadratic,
}

impl Sampler<'_> {
    pub fn d_optimal(&self, size: Size, terms: Terms, seed: u64) -> Result<Sample> {
        if self.has_ranges() {
            return self
                .with_enough_values(FEW, size, |listed, size| listed.d_optimal(size, terms, seed));
        }
        let wanted = self.rows_for(size)?;
        let draw = |most: usize| {
            let size =
                self.projection.count()?.min(most.into()).try_into().expect("at most `most`");
            let rows = self.random(Size::rows(size), seed)?.rows;
            let features = self.encoding.features(self.projection.space, &rows);
            check_terms(&features, terms).map(|()| (rows, features))
        };
        // The first candidates already show whether far too many columns vary.
        draw(FIRST_CANDIDATES)?;
        let (candidates, features) = draw(CANDIDATES.max(2 * wanted))?;
        let basis = Basis::new(&features, terms);
        let work = wanted * basis.values.len();
        if work > MAX_WORK {
            refuse!(
                "size" => "a D-optimal design of {wanted} rows for {} terms would take too long", basis.terms;
                "ask for fewer rows or `terms`, or use `random`"
            );
        }
        let mut random = Random::new(seed, "d-optimal");
        let starts = (0..(RESTART_WORK / work).clamp(1, 20))
            .map(|_| Design::search(&basis, wanted, &mut random));
        let best = starts.reduce(|best, next| {
            if next.log_determinant > best.log_determinant + 1e-6 { next } else { best }
        });
        let rows =
            best.expect("one start at least").rows.into_iter().map(|row| row as u32).collect_vec();
        let note = message!(
            "{wanted} rows cannot determine all {} terms of the model", basis.terms;
            "ask for at least that many"
        );
        Ok(Sample {
            rows: candidates.take(&rows),
            notes: Vec::from_iter((wanted < basis.terms).then_some(note)),
        })
    }
}

fn check_terms(features: &Features, terms: Terms) -> Result<()> {
    let varying = features.columns().iter().filter(|column| !column.is_constant()).count();
    let pairs = varying * varying.saturating_sub(1) / 2;
    let count = 1 + varying + [0, pairs, pairs + varying][terms as usize];
    if count > MAX_TERMS {
        refuse!(
            "terms" => "the regression model has at least {count} terms, but the limit is {MAX_TERMS}";
            "use simpler `terms` or fewer `options`"
        );
    }
    Ok(())
}

/// Four sums in a fixed order: fast with vector instructions, and the same bits without.
fn dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<4>(), right.as_chunks::<4>());
    let sums = left
        .iter()
        .zip(right)
        .fold([0.0; 4], |sums, (a, b)| std::array::from_fn(|at| sums[at] + a[at] * b[at]));
    sums.iter().sum::<f64>() + left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// The model's terms, made orthogonal over the candidates. That changes no design's merit, and
/// drops the terms that others determine, such as the last of a one-hot group.
struct Basis {
    terms: usize,
    /// Candidate after candidate.
    values: Vec<f64>,
}

impl Basis {
    fn new(features: &Features, terms: Terms) -> Self {
        let rows = features.rows();
        let mut basis = vec![vec![1.0; rows]];
        let mut add = |mut term: Vec<f64>| {
            for known in &basis {
                let along = dot(&term, known) / rows as f64;
                term.iter_mut().zip(known).for_each(|(value, known)| *value -= along * known);
            }
            let length = (dot(&term, &term) / rows as f64).sqrt();
            basis
                .extend((length > 1e-7).then(|| term.iter().map(|value| value / length).collect()));
        };
        let scaled = |column: &Feature| {
            let (low, high) = (column.levels[0], column.levels[column.levels.len() - 1]);
            column.values().map(|value| share(value, low, high)).collect_vec()
        };
        let varying = features.columns().iter().filter(|column| !column.is_constant());
        let columns = varying.map(scaled).collect_vec();
        columns.iter().for_each(|column| add(column.clone()));
        let pairs = columns.iter().tuple_combinations().take_while(|_| terms != Terms::Linear);
        let squares = columns.iter().zip(&columns).take_while(|_| terms == Terms::Quadratic);
        for (first, second) in pairs.chain(squares) {
            add(first.iter().zip(second).map(|(a, b)| a * b).collect());
        }
        let values = (0..rows).flat_map(|row| basis.iter().map(move |term| term[row])).collect();
        Self { terms: basis.len(), values }
    }

    fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.terms)
    }
}

struct Design<'a> {
    basis: &'a Basis,
    rows: Vec<usize>,
    is_used: Vec<bool>,
    /// `(XᵀX + ridge)⁻¹`, row after row.
    inverse: Vec<f64>,
    /// `xᵀ inverse x` for each candidate `x`.
    variances: Vec<f64>,
    log_determinant: f64,
}

impl<'a> Design<'a> {
    /// Starts from a few random rows, fills up greedily, and exchanges while that gains.
    fn search(basis: &'a Basis, size: usize, random: &mut Random) -> Self {
        const PASSES: usize = 20;
        const LEAST_GAIN: f64 = 1e-5;
        let terms = basis.terms;
        let inverse = (0..terms * terms)
            .map(|at| if at % (terms + 1) == 0 { 1.0 / RIDGE } else { 0.0 })
            .collect();
        let variances = basis.rows().map(|row| dot(row, row) / RIDGE).collect_vec();
        let is_used = vec![false; variances.len()];
        let mut design =
            Self { basis, rows: Vec::new(), is_used, inverse, variances, log_determinant: 0.0 };
        while design.rows.len() < size {
            let chance = (design.rows.len() <= terms.min(size) / 2)
                .then(|| random.below(design.is_used.len()));
            let greedy =
                || design.best_unused(|row| design.variances[row]).expect("enough candidates").0;
            let row = chance.filter(|&row| !design.is_used[row]).unwrap_or_else(greedy);
            design.toggle(row);
            design.rows.push(row);
        }
        for _ in 0..PASSES {
            let before = design.log_determinant;
            for place in 0..size {
                let old = design.rows[place];
                let (covariances, own) = (design.covariances(old).1, design.variances[old]);
                // Fedorov's formula for the factor, less one, by which the determinant grows.
                let gain = |new: usize| {
                    design.variances[new] * (1.0 - own) - own + covariances[new] * covariances[new]
                };
                if let Some((new, _)) = design.best_unused(gain).filter(|best| best.1 > LEAST_GAIN)
                {
                    design.toggle(new);
                    design.toggle(old);
                    design.rows[place] = new;
                }
            }
            if design.log_determinant - before < LEAST_GAIN * terms as f64 {
                break;
            }
        }
        design
    }

    fn best_unused(&self, merit: impl Fn(usize) -> f64) -> Option<(usize, f64)> {
        let unused = self.is_used.iter().positions(|used| !used);
        unused.map(|row| (row, merit(row))).max_by(|left, right| left.1.total_cmp(&right.1))
    }

    /// `inverse x` for the candidate `row`, and its product with every candidate.
    fn covariances(&self, row: usize) -> (Vec<f64>, Vec<f64>) {
        let candidate = self.basis.rows().nth(row).expect("a candidate");
        let direction = self
            .inverse
            .chunks_exact(self.basis.terms)
            .map(|line| dot(line, candidate))
            .collect_vec();
        let covariances = self.basis.rows().map(|other| dot(other, &direction)).collect();
        (direction, covariances)
    }

    /// Adds a candidate or removes it, by the Sherman-Morrison formula.
    fn toggle(&mut self, row: usize) {
        self.is_used[row] ^= true;
        let sign = if self.is_used[row] { 1.0 } else { -1.0 };
        let (direction, covariances) = self.covariances(row);
        let growth = 1.0 + sign * covariances[row];
        let scale = sign / growth;
        for (line, &along) in self.inverse.chunks_exact_mut(self.basis.terms).zip(&direction) {
            line.iter_mut()
                .zip(&direction)
                .for_each(|(value, across)| *value -= scale * (along * across));
        }
        self.variances
            .iter_mut()
            .zip(covariances)
            .for_each(|(variance, shared)| *variance -= scale * shared * shared);
        self.log_determinant += libm::log(growth);
    }
}

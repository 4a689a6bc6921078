//! Forward regression on sets of rows. A term is one side of a cut of a feature, within the whole
//! table or within a side of an earlier term.
//!
//! Terms are made orthogonal by an incremental Cholesky factorization, whose inner products are
//! counts of shared rows.

use fixedbitset::FixedBitSet;
use knobwise_numeric::Features;
use libm::log;

use crate::search::spans;

const CUTS: usize = 7;
/// The most cuts in one term.
const DEPTH: usize = 4;
/// An effect may pay for itself only once the next is accounted for, so this many losses are borne.
const PATIENCE: usize = 3;
/// A smaller share of a sum of squares is rounding.
const ROUNDING: f64 = 1e-9;

pub struct Stepwise {
    /// A feature, and the rows at or below one of its cuts.
    cuts: Vec<(usize, FixedBitSet)>,
}

#[derive(Clone, Copy)]
pub struct Terms {
    pub most: usize,
    /// Nats that each pays beyond its name.
    pub margin: f64,
}

pub struct Fit {
    /// The log likelihood that the terms gain, less their cost.
    pub gain: f64,
    /// Those of the terms, and of others that would have paid in their place. May repeat.
    pub features: Vec<usize>,
}

#[derive(Clone)]
struct Term {
    feature: usize,
    /// The place of the rows that it cuts among the model's `sides`.
    side: usize,
    rows: FixedBitSet,
    /// Its coordinates along the chosen terms.
    coordinates: Vec<f64>,
    /// Of the part that they leave: the squared length, and the inner product with the target.
    squares: f64,
    product: f64,
}

impl Term {
    fn new(feature: usize, side: usize, rows: FixedBitSet, target: &[f64]) -> Self {
        let (squares, product) =
            (rows.count_ones(..) as f64, rows.ones().map(|at| target[at]).sum());
        Self { feature, side, rows, coordinates: Vec::new(), squares, product }
    }

    /// Takes out the part along `chosen`, from which the same earlier terms have been taken.
    fn reduce(&mut self, chosen: &Self) {
        let earlier: f64 =
            self.coordinates.iter().zip(&chosen.coordinates).map(|(a, b)| a * b).sum();
        let length = chosen.squares.sqrt();
        let coordinate = (self.rows.intersection_count(&chosen.rows) as f64 - earlier) / length;
        self.coordinates.push(coordinate);
        self.squares -= coordinate * coordinate;
        self.product -= coordinate * chosen.product / length;
    }

    fn is_new(&self) -> bool {
        self.squares > ROUNDING * self.rows.len() as f64
    }

    fn explained(&self) -> f64 {
        self.product * self.product / self.squares
    }
}

struct Model<'a> {
    cuts: &'a [(usize, FixedBitSet)],
    target: &'a [f64],
    chosen: Vec<Term>,
    candidates: Vec<Term>,
    /// The rows that a term may cut, and the cuts that made them. The first is the whole table.
    sides: Vec<(FixedBitSet, usize)>,
}

impl Model<'_> {
    fn offer_cuts_of(&mut self, rows: FixedBitSet, depth: usize) {
        for (feature, below) in self.cuts {
            let mut part = rows.clone();
            part.intersect_with(below);
            let mut term = Term::new(*feature, self.sides.len(), part, self.target);
            self.chosen.iter().for_each(|chosen| term.reduce(chosen));
            self.candidates.extend(Some(term).filter(Term::is_new));
        }
        self.sides.push((rows, depth));
    }

    fn choose(&mut self, term: Term) {
        self.candidates.iter_mut().for_each(|candidate| candidate.reduce(&term));
        self.candidates.retain(Term::is_new);
        let (below, (mut above, depth)) = (term.rows.clone(), self.sides[term.side].clone());
        self.chosen.push(term);
        if depth + 1 < DEPTH {
            above.difference_with(&below);
            self.offer_cuts_of(below, depth + 1);
            self.offer_cuts_of(above, depth + 1);
        }
    }

    /// What each candidate would gain, less its cost. Main effects are few, and so cost less.
    fn gains(&self, unexplained: f64, margin: f64) -> Vec<f64> {
        let main = self.candidates.iter().filter(|term| term.side == 0).count();
        let costs = [main, self.candidates.len()].map(|rivals| log(rivals as f64) + margin);
        // With this many degrees of freedom, a t-test's gain is close to half a squared z-score.
        let freedom = (self.target.len() - self.chosen.len()) as f64 - 1.5;
        let gain = |term: &Term| {
            let left = (1.0 - term.explained() / unexplained).max(ROUNDING);
            -freedom / 2.0 * log(left) - costs[usize::from(term.side > 0)]
        };
        self.candidates.iter().map(gain).collect()
    }
}

impl Stepwise {
    pub fn new(features: &Features) -> Self {
        let mut cuts = Vec::new();
        for (feature, column) in features.columns().iter().enumerate() {
            for span in spans(column, CUTS).iter().skip(1) {
                let mut below = FixedBitSet::with_capacity(features.rows());
                below.extend(
                    (0..features.rows()).filter(|&at| column.codes[at] < span.start as u32),
                );
                cuts.push((feature, below));
            }
        }
        Self { cuts }
    }

    /// The best fit of one to `most` terms.
    pub fn fit(&self, target: &[f64], Terms { most, margin }: Terms) -> Fit {
        let mut table = FixedBitSet::with_capacity(target.len());
        table.insert_range(..);
        let mean = Term::new(0, 0, table.clone(), target);
        let total = target.iter().map(|value| value * value).sum::<f64>() - mean.explained();
        let (chosen, cuts) = (vec![mean], &self.cuts[..]);
        let mut model = Model { cuts, target, chosen, candidates: Vec::new(), sides: Vec::new() };
        model.offer_cuts_of(table, 0);

        let mut best = Fit { gain: f64::NEG_INFINITY, features: Vec::new() };
        let (mut unexplained, mut gain, mut pending, mut losses) = (total, 0.0, Vec::new(), 0);
        for _ in 0..most.min(target.len().saturating_sub(1) / 2) {
            if unexplained <= ROUNDING * total || losses == PATIENCE {
                break;
            }
            let gains = model.gains(unexplained, margin);
            let Some(place) = (0..gains.len()).max_by(|&a, &b| gains[a].total_cmp(&gains[b]))
            else {
                break;
            };
            let paying = (0..gains.len()).filter(|&at| at == place || gains[at] > 0.0);
            pending.extend(paying.map(|at| model.candidates[at].feature));
            (gain, losses) = (gain + gains[place], losses + 1);
            if gain > best.gain {
                (best.gain, losses) = (gain, 0);
                best.features.append(&mut pending);
            }
            let term = model.candidates[place].clone();
            unexplained -= term.explained();
            model.choose(term);
        }
        best
    }
}

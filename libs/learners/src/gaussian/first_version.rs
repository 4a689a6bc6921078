//! The process of release 0.2.0, as far as it takes to predict from stored draws.
//!
//! Stored predictions rest on every bit of it, so no sum here may change its order.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use knobwise_numeric::Features;

use super::axes::{Axis, axes, gaps};
use super::consensus::Opinions;
use super::warp::Target;
use super::{Draws, Regional};
use crate::Interval;
use crate::dense::{self, Fused, LANES, Matrix, TALL, load};

const BATCH: usize = 1024;
/// Two Matérn 5/2 terms come first.
const LINEAR: usize = 2;

fn size(log: f64) -> f64 {
    libm::exp(log.clamp(-24.0, 12.0))
}

/// Per axis and row, a gap and how far along it the row lies.
type Places = Vec<Vec<(usize, f64)>>;

/// Logarithms. A trend is an offset, and then a slope for each axis.
struct Hyperparameters {
    power: f64,
    noise: Vec<f64>,
    outlying: Vec<f64>,
    /// Per term, a trend.
    amplitudes: [Vec<f64>; 3],
    /// Per term and gap.
    lengths: [Vec<f64>; 3],
}

impl Hyperparameters {
    fn new(axes: &[Axis], draw: &[f32]) -> Self {
        let mut state = draw.iter().copied().map(f64::from);
        let mut next = || state.next().unwrap_or(0.0);
        let sparse = |scale: f64, normal: f64| scale * normal * (1.0 + normal * normal);
        let (power, mut noise) = (0.2 + 0.5 * next(), vec![-3.5 + 1.5 * next()]);
        let crowding = libm::log(axes.len().max(16) as f64 / 16.0) / 2.0;
        let terms = [(0.0, -1.0, 0.7), (-1.2, -1.0, 0.7), (-1.5, 0.0, 0.0)];
        let terms = terms.map(|(amplitude, mean, deviation)| {
            (amplitude + next(), mean - crowding + deviation * next())
        });
        let mut amplitudes = terms.map(|(offset, _)| vec![offset]);
        let mut lengths = terms.map(|_| Vec::with_capacity(gaps(axes)));
        for axis in axes {
            noise.push(sparse(0.1, next()));
            let count = axis.gaps.len();
            let importance = if count > 1 { 1.2 } else { 0.0 } + 1.4 * next();
            let relevances = [0, 1, LINEAR].map(|term| {
                let relevance = terms[term].1 + importance + 1.1 * next();
                amplitudes[term].push(if term == LINEAR { 0.0 } else { sparse(0.07, next()) });
                relevance
            });
            let mut if_numeric = || if count > 1 { next() } else { 0.0 };
            let tilt = if_numeric();
            for rank in 0..count {
                let lever = (rank as f64 + 0.5) / count as f64 - 0.5;
                let stretch = 1.5 * lever * tilt + 0.8 * if_numeric();
                for (lengths, relevance) in lengths.iter_mut().zip(relevances) {
                    lengths.push(relevance + (stretch + 0.3 * if_numeric()));
                }
            }
        }
        let outlying = state.map(|normal| 0.15 * libm::exp(normal)).collect();
        Self { power, noise, outlying, amplitudes, lengths }
    }
}

/// Per term, coordinates with one axis in each row, and each row's amplitude.
type Embedded = [(Matrix, Vec<f64>); 3];

pub(super) struct FirstProcess {
    axes: Vec<Axis>,
    places: Places,
    target: Target,
    draws: Draws,
}

fn places(axes: &[Axis], features: &Features, rows: std::ops::Range<usize>) -> Places {
    let located = axes.iter().map(|axis| axis.places(features, rows.clone()));
    located
        .map(|(places, codes)| codes.iter().map(|&code| places[code as usize]).collect())
        .collect()
}

impl FirstProcess {
    pub fn new(features: &Features, target: &[f64], draws: Draws) -> Self {
        let axes = axes(features, features.columns().len(), vec![]);
        let places = places(&axes, features, 0..target.len());
        Self { axes, places, target: Target::new(target), draws }
    }

    fn trend(&self, trend: &[f64], places: &Places, row: usize) -> f64 {
        let ranks = self.axes.iter().zip(places).map(|(axis, places)| axis.rank(places[row]));
        ranks.zip(&trend[1..]).fold(trend[0], |sum, (rank, slope)| sum + slope * rank)
    }

    fn embed(&self, hyper: &Hyperparameters, places: &Places, rows: usize) -> Embedded {
        [0, 1, LINEAR].map(|term| {
            let mut coordinates = Matrix::zeros(self.axes.len(), rows);
            for (index, axis) in self.axes.iter().enumerate() {
                let (mut span, logs) = (0.0, &hyper.lengths[term][axis.gaps.clone()]);
                let gaps = Vec::from_iter(logs.iter().map(|&log| {
                    let (start, length) = (span, size(log) / logs.len() as f64);
                    span += length;
                    (start, length)
                }));
                for (own, &(gap, along)) in
                    coordinates.row_mut(index).iter_mut().zip(&places[index])
                {
                    *own = gaps[gap].0 + along * gaps[gap].1 - span / 2.0;
                }
            }
            let amplitude = |row| size(self.trend(&hyper.amplitudes[term], places, row));
            let mut amplitudes: Vec<f64> = (0..rows).map(amplitude).collect();
            amplitudes.resize(coordinates.width(), 0.0);
            (coordinates, amplitudes)
        })
    }

    /// With a row for each training row, and a column for each of `columns` others.
    fn covariances(&self, known: &Embedded, other: &Embedded, columns: usize) -> Matrix {
        let rows = self.target.offsets.len();
        let mut matrix = Matrix::zeros(rows, columns);
        dispatch!(Level::new(), simd => for row in 0..rows {
            matrix.row_mut(row)[..columns].fill(1.0);
            for column in (0..columns).step_by(LANES) {
                for (term, (known, other)) in known.iter().zip(other).enumerate() {
                    let mut sum = f64x8::splat(simd, 0.0);
                    for axis in 0..self.axes.len() {
                        let (own, theirs) = (known.0.row(axis)[row], load(simd, other.0.row(axis), column));
                        sum = match term {
                            LINEAR => theirs.fused(own, sum),
                            _ => (theirs - own).fused(theirs - own, sum),
                        };
                    }
                    let mut amplitude = load(simd, &other.1, column) * known.1[row];
                    if term != LINEAR {
                        amplitude = dense::exp(-sum.sqrt()) * amplitude;
                        sum = sum.fused(1.0 / 3.0, sum.sqrt() + 1.0);
                    }
                    dense::add(sum * amplitude, matrix.row_mut(row), column);
                }
            }
        });
        matrix
    }

    fn add_opinion(
        &self,
        draw: &[f32],
        asked: (&Places, usize),
        deviations: f64,
        opinions: &mut Opinions,
    ) {
        let (hyper, target) = (Hyperparameters::new(&self.axes, draw), &self.target);
        let ((warp, mut weights), rows) = (target.warp(hyper.power, 0.0), target.offsets.len());
        let noise = |places, row, outlying: f64, offset| {
            let deviation =
                size(self.trend(&hyper.noise, places, row) + outlying + warp.log_slope(offset));
            deviation * deviation
        };
        let known = self.embed(&hyper, &self.places, rows);
        let mut factor = self.covariances(&known, &known, rows);
        for row in 0..rows.next_multiple_of(TALL) {
            let own = |outlying: &f64| noise(&self.places, row, *outlying, target.offsets[row]);
            let variance = &mut factor.row_mut(row)[row];
            *variance += 1e-10 * *variance + hyper.outlying.get(row).map_or(1.0, own);
        }
        weights.resize(factor.width(), 0.0);
        dispatch!(Level::new(), simd => {
            dense::cholesky(simd, &mut factor, 1e-10);
            dense::solve(simd, &factor, &mut weights);
        });
        let embedded = self.embed(&hyper, asked.0, asked.1);
        let (mut cross, mut means) =
            (self.covariances(&known, &embedded, asked.1), vec![0.0; asked.1]);
        for (row, weight) in weights[..rows].iter().enumerate() {
            means.iter_mut().zip(cross.row(row)).for_each(|(mean, own)| *mean += own * weight);
        }
        opinions.offsets.push(means.iter().map(|&mean| target.unwarp(warp, mean)).collect());
        if deviations == 0.0 {
            return;
        }
        dispatch!(Level::new(), simd => dense::solve_transposed(simd, &factor, &mut cross, false));
        let (explained, lengths) =
            (cross.column_squares(rows), embedded[LINEAR].0.column_squares(self.axes.len()));
        let reaches = |(row, &mean): (usize, &f64)| {
            let [first, second, linear] = embedded.each_ref().map(|(_, all)| all[row] * all[row]);
            let prior = 1.0 + (first + second + linear * lengths[row]);
            let noise = noise(asked.0, row, 0.15, target.unwarp(warp, mean));
            target.reaches(
                warp,
                mean,
                deviations * ((prior - explained[row]).max(0.0) + noise).sqrt(),
            )
        };
        opinions.reaches.push(means.iter().enumerate().map(reaches).collect());
    }
}

impl Regional for FirstProcess {
    fn predict(&self, features: &Features, deviations: f64) -> Vec<Interval> {
        let batch = |start: usize| {
            let (rows, mut opinions) =
                (start..features.rows().min(start + BATCH), Opinions::default());
            let places = places(&self.axes, features, rows.clone());
            for draw in &self.draws {
                self.add_opinion(draw, (&places, rows.len()), deviations, &mut opinions);
            }
            opinions.consensus(&self.target, deviations)
        };
        (0..features.rows()).step_by(BATCH).flat_map(batch).collect()
    }

    fn leave_one_out(&self) -> Vec<f64> {
        unreachable!("a stored blend has its weights")
    }

    fn draws(&self) -> &Draws {
        &self.draws
    }

    /// The description is stored too.
    fn power(&self) -> Option<f64> {
        None
    }
}

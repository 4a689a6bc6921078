//! Fixed kernels, the models that are sums of them, and kernel ridge regression.

use faer::Mat;
use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};
use knobwise_numeric::Features;
use serde::Deserialize;

use crate::dense::{self, Fused, LANES, Matrix, TALL, Tile, WIDE};
use crate::penalised::solve_penalised;
use crate::scaling::Scaling;
use crate::{Learner, Model, Training};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KernelForm {
    /// `exp(-gamma |x - y|²)`
    Rbf,
    /// `x · y`
    Linear,
    /// `(gamma x · y + coef0)` to the power of `degree`.
    Polynomial { degree: u32, coef0: f64 },
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gamma {
    /// 1 / (columns × the variance of all their values).
    Scale,
    /// 1 / columns.
    Auto,
    #[serde(untagged)]
    Fixed(f64),
}

#[derive(Clone, Copy, Debug)]
pub struct Kernel {
    pub form: KernelForm,
    pub gamma: Gamma,
    pub standardize: bool,
}

/// Training rows with a kernel between them.
pub(crate) struct KernelSpace {
    form: KernelForm,
    gamma: f64,
    pub scaling: Scaling,
    pub points: Matrix,
}

impl KernelSpace {
    pub fn new(kernel: Kernel, training: Training) -> Self {
        let scaling = Scaling::new(training, kernel.standardize);
        let points = scaling.points(training.features);
        let (columns, rows) = (scaling.columns.len(), training.target.len());
        let scale = || {
            let values = || (0..columns).flat_map(|column| &points.row(column)[..rows]);
            let mean = values().sum::<f64>() / (columns * rows) as f64;
            let spread =
                values().map(|value| (value - mean) * (value - mean)).sum::<f64>() / rows as f64;
            if spread.is_normal() { 1.0 / spread } else { 1.0 }
        };
        let gamma = match kernel.gamma {
            Gamma::Scale => scale(),
            Gamma::Auto => 1.0 / columns.max(1) as f64,
            Gamma::Fixed(gamma) => gamma,
        };
        Self { form: kernel.form, gamma, scaling, points }
    }

    /// The kernel between the rows from `row` and the points of `others` from `column`.
    #[inline(always)]
    pub fn tile<S: Simd>(&self, simd: S, others: &Matrix, row: usize, column: usize) -> Tile<S> {
        let columns = self.scaling.columns.len();
        let mut tile = match self.form {
            KernelForm::Rbf => dense::distances(simd, &self.points, others, columns, row, column),
            _ => dense::product(simd, &self.points, others, 0..columns, row, column),
        };
        for value in tile.as_flattened_mut() {
            match self.form {
                KernelForm::Rbf => *value = dense::exp(*value * -self.gamma),
                KernelForm::Linear => {}
                KernelForm::Polynomial { degree, coef0 } => {
                    let base = *value * self.gamma + coef0;
                    *value = base;
                    for _ in 1..degree {
                        *value *= base;
                    }
                }
            }
        }
        tile
    }

    /// The model `offset + Σ weights[row] kernel(row, ·)`, which drops the rows of weight 0.
    pub fn into_model(self, weights: &[f64], offset: f64) -> Box<dyn Model> {
        let kept: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] != 0.0).collect();
        let mut points = Matrix::zeros(self.scaling.columns.len(), kept.len());
        for column in 0..self.scaling.columns.len() {
            for (value, &row) in points.row_mut(column).iter_mut().zip(&kept) {
                *value = self.points.row(column)[row];
            }
        }
        let mut weights: Vec<f64> = kept.iter().map(|&row| weights[row]).collect();
        weights.resize(kept.len().next_multiple_of(TALL), 0.0);
        Box::new(Expansion { space: Self { points, ..self }, rows: kept.len(), weights, offset })
    }
}

struct Expansion {
    space: KernelSpace,
    rows: usize,
    weights: Vec<f64>,
    offset: f64,
}

impl Expansion {
    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, asked: &Matrix) -> Vec<f64> {
        let mut all = Vec::with_capacity(asked.width());
        for column in (0..asked.width()).step_by(WIDE) {
            let mut sums = [f64x8::splat(simd, self.offset); 2];
            for first in (0..self.rows).step_by(TALL) {
                dense::visit(
                    self.space.tile(simd, asked, first, column),
                    first,
                    0,
                    #[inline(always)]
                    |row, at, value| {
                        sums[at / LANES] = value.fused(self.weights[row], sums[at / LANES]);
                    },
                );
            }
            all.extend(sums[0].to_array().into_iter().chain(sums[1].to_array()));
        }
        all
    }
}

impl Model for Expansion {
    fn predict(&self, features: &Features) -> Vec<f64> {
        let asked = self.space.scaling.points(features);
        let sums = dispatch!(Level::new(), simd => self.sums(simd, &asked));
        sums[..features.rows()].iter().map(|&sum| self.space.scaling.target.undo(sum)).collect()
    }

    fn describe(&self) -> String {
        format!("kernels at {} rows", self.rows)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct KernelRidge {
    pub alpha: f64,
    pub kernel: Kernel,
}

impl Learner for KernelRidge {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        let space = KernelSpace::new(self.kernel, training);
        let (rows, padded) = (training.target.len(), space.points.width());
        let mut gram = Mat::<f64>::zeros(padded, padded);
        dispatch!(Level::new(), simd => for first in (0..rows).step_by(TALL) {
            for column in (dense::diagonal_tile(first)..rows).step_by(WIDE) {
                let tile = space.tile(simd, &space.points, first, column);
                dense::visit(tile, first, column, #[inline(always)] |row, column, value| {
                    dense::store(value, gram.col_as_slice_mut(row), column);
                });
            }
        });
        gram.truncate(rows, rows);
        let weights = solve_penalised(gram, self.alpha, space.scaling.targets(training.target));
        space.into_model(&weights, 0.0)
    }
}

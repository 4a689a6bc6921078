//! Linear models with a penalty, and scikit-learn's objectives.

use faer::Mat;

use crate::dense::{Matrix, dot};
use crate::formula::{Factor, Formula};
use crate::penalised::solve_penalised;
use crate::scaling::Scaling;
use crate::{Learner, Model, Training};

/// Minimises `|y - Xw|² + alpha |w|²`.
#[derive(Clone, Copy, Debug)]
pub struct Ridge {
    pub alpha: f64,
    pub standardize: bool,
}

/// Minimises `|y - Xw|² / (2 rows) + alpha |w|₁`.
#[derive(Clone, Copy, Debug)]
pub struct Lasso {
    pub alpha: f64,
    pub standardize: bool,
}

/// `solve` gets the centred columns and target, padded alike, and finds a weight for each column.
pub(crate) fn fit_centred(
    training: Training,
    standardize: bool,
    solve: impl FnOnce(&Matrix, &[f64]) -> Vec<f64>,
) -> Box<dyn Model> {
    let scaling = Scaling::centring(training, standardize);
    let columns = scaling.points(training.features);
    let mut target = scaling.targets(training.target);
    target.resize(columns.width(), 0.0);
    let mut terms = vec![(scaling.target.centre, vec![])];
    for (index, (weight, column)) in
        solve(&columns, &target).into_iter().zip(&scaling.columns).enumerate()
    {
        if weight != 0.0 {
            let coefficient = weight * column.factor / scaling.target.factor;
            terms[0].0 -= coefficient * column.centre;
            terms.push((coefficient, vec![Factor::Value(index)]));
        }
    }
    Box::new(Formula::new(training.features, terms))
}

/// The inner product of `values` with each of the first `count` of `columns`.
fn with_each(columns: &Matrix, count: usize, values: &[f64]) -> Vec<f64> {
    (0..count).map(|index| dot(columns.row(index), values)).collect()
}

impl Learner for Ridge {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        /// Up to here, a blocked product spends longer on its buffers than on the numbers.
        const FEW_COLUMNS: usize = 64;
        let (rows, count) = (training.target.len(), training.features.columns().len());
        fit_centred(training, self.standardize, |columns, target| {
            let design = columns.transposed(count, rows);
            let pulls = |values: &[f64]| with_each(columns, count, values);
            if count <= rows.min(FEW_COLUMNS) {
                let gram = Mat::from_fn(count, count, |row, column| {
                    if row < column { 0.0 } else { dot(columns.row(row), columns.row(column)) }
                });
                return solve_penalised(gram, self.alpha, pulls(target));
            }
            if count <= rows {
                return solve_penalised(design.transpose() * design, self.alpha, pulls(target));
            }
            let gram: Mat<f64> = design * design.transpose();
            let mut dual = solve_penalised(gram, self.alpha, target[..rows].to_vec());
            dual.resize(target.len(), 0.0);
            pulls(&dual)
        })
    }
}

impl Learner for Lasso {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        let penalty = Penalty { absolute: self.alpha * training.target.len() as f64, squared: 0.0 };
        fit_centred(training, self.standardize, |columns, target| {
            descend(columns, target, penalty, vec![0.0; training.features.columns().len()])
        })
    }
}

/// Of the objective `|y - Xw|² / 2 + absolute |w|₁ + squared |w|² / 2`.
#[derive(Clone, Copy)]
pub(crate) struct Penalty {
    pub absolute: f64,
    pub squared: f64,
}

/// Coordinate descent from `weights`, on inner products, which are computed for the columns whose
/// weight changes.
pub(crate) fn descend(
    columns: &Matrix,
    target: &[f64],
    penalty: Penalty,
    mut weights: Vec<f64>,
) -> Vec<f64> {
    const MOST_SWEEPS: usize = 2000;
    /// A sweep that lowers the squared error by less than this share of the total is the last.
    const TOLERANCE: f64 = 1e-12;
    let count = weights.len();
    let squares: Vec<f64> =
        (0..count).map(|index| dot(columns.row(index), columns.row(index))).collect();
    let (mut pulls, mut products) = (with_each(columns, count, target), vec![None; count]);
    let mut shift = |pulls: &mut [f64], index: usize, change: f64| {
        if change != 0.0 {
            let products: &Vec<f64> = products[index]
                .get_or_insert_with(|| with_each(columns, count, columns.row(index)));
            pulls.iter_mut().zip(products).for_each(|(pull, product)| *pull -= change * product);
        }
    };
    weights.iter().enumerate().for_each(|(index, &weight)| shift(&mut pulls, index, weight));
    let negligible = TOLERANCE * dot(target, target);
    for _ in 0..MOST_SWEEPS {
        let mut progress = 0.0;
        for index in 0..count {
            let pull = pulls[index] + squares[index] * weights[index];
            let weight = match pull.abs() - penalty.absolute {
                excess if excess > 0.0 && squares[index] > 0.0 => {
                    excess.copysign(pull) / (squares[index] + penalty.squared)
                }
                _ => 0.0,
            };
            let change = weight - std::mem::replace(&mut weights[index], weight);
            shift(&mut pulls, index, change);
            progress += change * change * squares[index];
        }
        if progress <= negligible {
            break;
        }
    }
    weights
}

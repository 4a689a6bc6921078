//! Features and targets as plain numbers, for learners that measure distances or add up effects.

use knobwise_numeric::Features;

use crate::Training;
use crate::columns::mean;
use crate::dense::Matrix;

/// `(value - centre) * factor`.
#[derive(Clone, Copy)]
pub(crate) struct Affine {
    pub centre: f64,
    pub factor: f64,
}

impl Affine {
    pub const IDENTITY: Self = Self { centre: 0.0, factor: 1.0 };

    /// To mean 0, and with `standardize` to deviation 1. What is constant becomes exactly 0.
    pub fn centring(values: &[f64], standardize: bool) -> Self {
        if values.iter().all(|&value| value == values[0]) {
            return Self { centre: values[0], factor: 1.0 };
        }
        let centre = mean(values);
        let squares = values.iter().map(|value| (value - centre) * (value - centre));
        let deviation = || (squares.sum::<f64>() / values.len() as f64).sqrt().max(1e-150);
        Self { centre, factor: if standardize { 1.0 / deviation() } else { 1.0 } }
    }

    pub fn apply(self, value: f64) -> f64 {
        (value - self.centre) * self.factor
    }

    pub fn undo(self, scaled: f64) -> f64 {
        self.centre + scaled / self.factor
    }
}

pub(crate) struct Scaling {
    pub columns: Vec<Affine>,
    pub target: Affine,
}

impl Scaling {
    pub fn centring(training: Training, standardize: bool) -> Self {
        let columns = training.features.columns().iter();
        let columns = columns
            .map(|column| Affine::centring(&column.values().collect::<Vec<_>>(), standardize));
        Self { columns: columns.collect(), target: Affine::centring(training.target, standardize) }
    }

    /// Standardises, or changes nothing.
    pub fn new(training: Training, standardize: bool) -> Self {
        if standardize {
            return Self::centring(training, true);
        }
        Self {
            columns: vec![Affine::IDENTITY; training.features.columns().len()],
            target: Affine::IDENTITY,
        }
    }

    /// One column of `features` in each row.
    pub fn points(&self, features: &Features) -> Matrix {
        let mut points = Matrix::zeros(self.columns.len(), features.rows());
        for (index, (column, affine)) in features.columns().iter().zip(&self.columns).enumerate() {
            for (scaled, value) in points.row_mut(index).iter_mut().zip(column.values()) {
                *scaled = affine.apply(value);
            }
        }
        points
    }

    pub fn targets(&self, target: &[f64]) -> Vec<f64> {
        target.iter().map(|&value| self.target.apply(value)).collect()
    }
}

//! Linear regression with both penalties, by smartcore's interior-point method.

use smartcore::linalg::basic::arrays::Array;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linear::elastic_net::{self as interior, ElasticNetParameters};

use crate::dense::{Matrix, dot};
use crate::linear::{Penalty, descend, fit_centred};
use crate::{Learner, Model, Ridge, Training};

/// The interior-point method takes seconds for 300 columns. Wider tables are left to the descent.
const MOST_INTERIOR_COLUMNS: usize = 100;

/// Minimises `|y - Xw|² / (2 rows) + alpha l1_ratio |w|₁ + alpha (1 - l1_ratio) |w|² / 2`.
#[derive(Clone, Copy, Debug)]
pub struct ElasticNet {
    pub alpha: f64,
    pub l1_ratio: f64,
    pub standardize: bool,
}

impl Learner for ElasticNet {
    /// An interior point is close to the optimum however collinear the columns are, but none of its
    /// weights is exactly 0. Coordinate descent from there drops the options that the optimum drops.
    fn fit(&self, training: Training) -> Box<dyn Model> {
        let (rows, count) = (training.target.len(), training.features.columns().len());
        let weight = (self.alpha * rows as f64).min(f64::MAX);
        // The interior-point method judges its progress by the absolute penalty.
        if self.l1_ratio == 0.0 {
            return Ridge { alpha: weight, standardize: self.standardize }.fit(training);
        }
        let penalty =
            Penalty { absolute: weight * self.l1_ratio, squared: weight * (1.0 - self.l1_ratio) };
        fit_centred(training, self.standardize, |columns, target| {
            let start = interior_point(columns, count, &target[..rows], penalty);
            descend(columns, target, penalty, start.unwrap_or_else(|| vec![0.0; count]))
        })
    }
}

/// `None` if nothing varies, if the table is too wide, or if rounding stalls the method.
fn interior_point(
    columns: &Matrix,
    count: usize,
    target: &[f64],
    penalty: Penalty,
) -> Option<Vec<f64>> {
    let rows = target.len();
    // Its preconditioner and first point are made for columns and a target of length 1.
    let squares = (0..count).map(|index| dot(columns.row(index), columns.row(index)));
    let length = squares.fold(0.0, f64::max).sqrt();
    let size = target.iter().map(|value| value * value).sum::<f64>().sqrt();
    if length == 0.0 || size == 0.0 || count > MOST_INTERIOR_COLUMNS {
        return None;
    }
    let values = (0..count).flat_map(|index| &columns.row(index)[..rows]);
    let design = DenseMatrix::new(rows, count, values.map(|value| value / length).collect(), true);
    let scaled: Vec<f64> = target.iter().map(|value| value / size).collect();
    // Its objective is `|y - Xw|² + rows alpha (l1_ratio |w|₁ + (1 - l1_ratio) |w|²)`.
    let absolute = 2.0 * penalty.absolute / (length * size);
    let both = absolute + penalty.squared / (length * length);
    let parameters = ElasticNetParameters::default()
        .with_alpha(both / rows as f64)
        .with_l1_ratio(absolute / both)
        .with_normalize(false)
        .with_tol(1e-6)
        .with_max_iter(60);
    let solved = interior::ElasticNet::fit(&design.ok()?, &scaled, parameters).ok()?;
    let weights: Vec<f64> =
        solved.coefficients().iterator(0).map(|weight| weight * size / length).collect();
    weights.iter().all(|weight| weight.is_finite()).then_some(weights)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Table, rugged};
    use crate::scaling::Scaling;

    #[test]
    fn orthogonal_columns_are_shrunk_by_the_textbook_formula() {
        let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(Vec::from);
        let table = Table::of(&corners, |row| 7.0 + 3.5 * row[0] + 0.25 * row[1]);
        let formula = |l1_ratio| {
            ElasticNet { alpha: 1.0, l1_ratio, standardize: false }.fit(table.training()).describe()
        };
        assert_eq!(formula(0.5), "7 + 2 * x0");
        assert_eq!(formula(1.0), "7 + 2.5 * x0");
        assert_eq!(formula(0.0), "7 + 1.75 * x0 + 0.125 * x1");
    }

    #[test]
    fn the_interior_point_is_at_the_optimum_with_more_columns_than_rows_or_fewer() {
        for rows in [8, 60] {
            let table = Table::random(0, rows, &[3; 12], rugged);
            let scaling = Scaling::centring(table.training(), true);
            let (columns, mut target) =
                (scaling.points(&table.features), scaling.targets(&table.target));
            let penalty = Penalty { absolute: 0.4, squared: 0.9 };
            let interior = interior_point(&columns, 12, &target, penalty).unwrap();
            target.resize(columns.width(), 0.0);
            let descended = descend(&columns, &target, penalty, vec![0.0; 12]);
            assert!(interior.iter().zip(descended).all(|(one, other)| (one - other).abs() < 1e-3));
        }
    }
}

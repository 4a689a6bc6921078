//! Regularised least squares, through faer. The last bits may depend on the processor.

use faer::linalg::solvers::Solve;
use faer::{Mat, MatMut, Side};

/// Solves `(gram + penalty I) x = right`, reading the lower triangle of `gram`. Where rounding
/// leaves that indefinite, the penalty is raised until it is not.
pub(crate) fn solve_penalised(mut gram: Mat<f64>, penalty: f64, mut right: Vec<f64>) -> Vec<f64> {
    let size = right.len();
    let diagonal: Vec<f64> = (0..size).map(|index| gram[(index, index)]).collect();
    for share in [0.0, 1e-12, 1e-9, 1e-6, 1e-3, 1.0] {
        for (index, own) in diagonal.iter().enumerate() {
            gram[(index, index)] = own + penalty.max(share * own);
        }
        if let Ok(factor) = gram.llt(Side::Lower) {
            factor.solve_in_place(MatMut::from_column_major_slice_mut(&mut right, size, 1));
            return right;
        }
    }
    vec![0.0; size]
}

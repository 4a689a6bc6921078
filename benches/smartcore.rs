//! Our learners beside smartcore's, on the same made-up rows:
//! `cargo bench --workspace --bench smartcore [-- ROWS]`. The output is Markdown.

use std::time::Instant;

use knobwise_learners::{
    Lasso, Learner, Metric, NearestNeighbours, RandomForest, Regressor, Ridge, Shape,
};
use knobwise_numeric::Random;
use ndarray::{Array1, Array2, ArrayView1};
use smartcore::ensemble::random_forest_regressor::*;
use smartcore::error::Failed;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::linear::{lasso, ridge_regression::*};
use smartcore::neighbors::knn_regressor::*;
use smartcore::tree::decision_tree_regressor::*;

const COLUMNS: usize = 33;

struct Rows {
    options: Array2<f64>,
    target: Array1<f64>,
}

impl Rows {
    /// Three options have ten values, and the others are switches.
    fn random(rows: usize, seed: u64) -> Self {
        let mut random = Random::new(seed, "benchmark");
        let value = |(_, column)| random.below(if column < 3 { 10 } else { 2 }) as f64;
        let options = Array2::from_shape_fn((rows, COLUMNS), value);
        let time = |row: ArrayView1<f64>| {
            let own = row.iter().zip(1..).map(|(value, rank)| 20.0 * value / f64::from(rank));
            100.0 + own.sum::<f64>() + 8.0 * row[0] * row[3] + 30.0 * row[4] * row[5]
        };
        Self { target: options.rows().into_iter().map(time).collect(), options }
    }

    fn dense(&self) -> DenseMatrix<f64> {
        let values = self.options.t().iter().copied().collect();
        DenseMatrix::new(self.target.len(), COLUMNS, values, true).unwrap()
    }
}

/// Fits to a matrix and its target, and predicts another matrix.
type Peer = fn(&DenseMatrix<f64>, &Vec<f64>, &DenseMatrix<f64>) -> Result<Vec<f64>, Failed>;

fn pairs() -> [(&'static str, Box<dyn Learner>, Peer); 5] {
    let neighbours = NearestNeighbours { neighbours: 5, by_distance: false, standardize: false };
    [
        ("random-forest", Box::new(RandomForest::default()), |options, target, test| {
            let all = RandomForestRegressorParameters::default().with_n_trees(100).with_m(COLUMNS);
            RandomForestRegressor::fit(options, target, all)?.predict(test)
        }),
        ("cart", Box::new(RandomForest::cart(Shape::default())), |options, target, test| {
            DecisionTreeRegressor::fit(options, target, Default::default())?.predict(test)
        }),
        ("ridge", Box::new(Ridge { alpha: 1.0, standardize: true }), |options, target, test| {
            RidgeRegression::fit(options, target, Default::default())?.predict(test)
        }),
        ("lasso", Box::new(Lasso { alpha: 1e-4, standardize: true }), |options, target, test| {
            let light = lasso::LassoParameters::default().with_alpha(0.01);
            lasso::Lasso::fit(options, target, light)?.predict(test)
        }),
        ("knn", Box::new(neighbours), |options, target, test| {
            let five = KNNRegressorParameters::default().with_k(5);
            KNNRegressor::fit(options, target, five)?.predict(test)
        }),
    ]
}

/// The least milliseconds of three runs, and the percentage error.
fn timed(test: &Rows, predict: impl Fn() -> Vec<f64>) -> (f64, f64) {
    let run = |_| {
        let (start, predicted) = (Instant::now(), predict());
        let milliseconds = 1e3 * start.elapsed().as_secs_f64();
        (milliseconds, Metric::Mape.of(&test.target.to_vec(), &predicted).unwrap())
    };
    (0..3).map(run).min_by(|left, right| left.0.total_cmp(&right.0)).unwrap()
}

fn main() {
    let rows = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(2000);
    let (training, test, mut constant) =
        (Rows::random(rows, 0), Rows::random(5 * rows, 1), Rows::random(100, 2));
    constant.options.column_mut(9).fill(1.0);
    let (options, target, asked) = (training.dense(), training.target.to_vec(), test.dense());
    println!("Fitting {rows} rows of {COLUMNS} options, and predicting {}.\n", 5 * rows);
    println!(
        "| learner | ms | smartcore's | times faster | MAPE | smartcore's | its constant column |"
    );
    println!("|---|--:|--:|--:|--:|--:|---|");
    for (name, learner, peer) in pairs() {
        let (time, error) = timed(&test, || {
            let model =
                Regressor::fit(&*learner, training.options.view(), training.target.view(), 0);
            model.unwrap().predict(test.options.view()).unwrap().to_vec()
        });
        let (its_time, its_error) = timed(&test, || peer(&options, &target, &asked).unwrap());
        let outcome = peer(&constant.dense(), &constant.target.to_vec(), &constant.dense());
        println!(
            "| `{name}` | {time:.1} | {its_time:.1} | {:.1} | {error:.2} | {its_error:.2} | {} |",
            its_time / time,
            if outcome.is_ok() { "works" } else { "fails" }
        );
    }
}

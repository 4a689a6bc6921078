//! Any learner, on plain matrices.

use knobwise_numeric::{Feature, Features};
use knobwise_wording::{Message, require};
use ndarray::{Array1, ArrayView1, ArrayView2};

use crate::{Interval, Learner, Model, Training};

/// A model that was fitted to a matrix with a row for each measurement.
///
/// ```
/// use knobwise_learners::{Regressor, Ridge};
/// use ndarray::array;
///
/// let options = array![[1.0, 0.0], [2.0, 1.0], [3.0, 0.0], [4.0, 1.0]];
/// let seconds = array![10.0, 25.0, 30.0, 45.0];
/// let learner = Ridge { alpha: 1e-9, standardize: true };
///
/// let model = Regressor::fit(&learner, options.view(), seconds.view(), 0)?;
/// let predicted = model.predict(array![[5.0, 1.0]].view())?;
/// assert!((predicted[0] - 55.0).abs() < 1e-6);
/// # Ok::<(), knobwise_wording::Message>(())
/// ```
pub struct Regressor {
    model: Box<dyn Model>,
    columns: usize,
}

/// The level codes that learners work on. The columns are named `x0`, `x1` and so on.
fn coded(matrix: ArrayView2<f64>) -> Result<Features, Message> {
    let column = |(index, values): (usize, ArrayView1<f64>)| {
        require_finite(&format!("column {index}"), values)?;
        Ok(Feature::from_values(format!("x{index}"), &values.to_vec()))
    };
    let columns = matrix.columns().into_iter().enumerate().map(column);
    Ok(Features::new(matrix.nrows(), columns.collect::<Result<_, Message>>()?))
}

fn require_finite(name: &str, values: ArrayView1<f64>) -> Result<(), Message> {
    for (row, value) in values.iter().enumerate() {
        require!(value.is_finite(), "{name} is {value} in row {row}"; "leave out such rows");
    }
    Ok(())
}

impl Regressor {
    pub fn fit(
        learner: &dyn Learner,
        matrix: ArrayView2<f64>,
        target: ArrayView1<f64>,
        seed: u64,
    ) -> Result<Self, Message> {
        require!(
            matrix.nrows() == target.len(),
            "the matrix has {} rows, but the target has {}",
            matrix.nrows(),
            target.len()
        );
        require_finite("the target", target)?;
        let training = Training { features: &coded(matrix)?, target: &target.to_vec(), seed };
        training.check(learner)?;
        Ok(Self { model: learner.fit(training), columns: matrix.ncols() })
    }

    fn features(&self, matrix: ArrayView2<f64>) -> Result<Features, Message> {
        require!(
            matrix.ncols() == self.columns,
            "the matrix has {} columns, but the model learnt from {}",
            matrix.ncols(),
            self.columns
        );
        coded(matrix)
    }

    pub fn predict(&self, matrix: ArrayView2<f64>) -> Result<Array1<f64>, Message> {
        Ok(self.model.predict(&self.features(matrix)?).into())
    }

    /// The learner's own bounds for the share `level` of new measurements, if it gives any.
    pub fn intervals(
        &self,
        matrix: ArrayView2<f64>,
        level: f64,
    ) -> Result<Option<Array1<Interval>>, Message> {
        require!(0.0 < level && level < 1.0, "the level is {level}"; "give one between 0 and 1");
        Ok(self.model.intervals(&self.features(matrix)?, level).map(Array1::from))
    }

    /// One line for people: a formula, or what was chosen.
    pub fn describe(&self) -> String {
        self.model.describe()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};

    use super::*;
    use crate::fixtures::{Table, rugged};
    use crate::{OnLogarithm, RandomForest};

    #[test]
    fn a_matrix_gives_the_model_that_its_level_codes_give() {
        let (table, forest) = (Table::random(0, 50, &[2, 9, 4], rugged), RandomForest::default());
        let columns = table.features.columns();
        let matrix = Array2::from_shape_fn((50, 3), |(row, column)| columns[column].value(row));
        let model = Regressor::fit(&forest, matrix.view(), (&table.target).into(), 0).unwrap();
        let coded = forest.fit(table.training()).predict(&table.features);
        assert_eq!(model.predict(matrix.view()).unwrap().to_vec(), coded);
        assert!(model.predict(matrix.t()).unwrap_err().fact.contains("has 50 columns"));
    }

    #[test]
    fn what_cannot_be_learnt_is_refused() {
        let learner = OnLogarithm(Box::new(RandomForest::default()));
        for (matrix, target, problem) in [
            (array![[1.0], [f64::NAN]], array![1.0, 2.0], "column 0 is NaN in row 1"),
            (array![[1.0]], array![f64::INFINITY], "the target is inf in row 0"),
            (array![[1.0]], array![1.0, 2.0], "the target has 2"),
            (array![[1.0]], array![0.0], "a positive target"),
            (Array2::zeros((0, 2)), array![], "no measured row"),
        ] {
            let error = Regressor::fit(&learner, matrix.view(), target.view(), 0).err().unwrap();
            assert!(error.fact.contains(problem), "{error}");
        }
    }
}

//! A plane or a power law that the training rows clearly follow.

use knobwise_numeric::{Feature, Features};

use crate::columns::{deviation, range};
use crate::logarithm::logarithms;
use crate::validation::folds;
use crate::{Lasso, Learner, Model, Training};

/// A trend is clear if its held-out predictions are off by no more than this, as a logarithm,
const MOST_ERROR: f64 = 0.1;
/// and by no more than this share of the targets' own deviation.
const MOST_UNEXPLAINED: f64 = 0.25;
/// Next to no penalty. Unlike ridge regression, it has the same bits on every processor.
const PLANE: Lasso = Lasso { alpha: 1e-3, standardize: true };

pub(crate) struct Trend {
    model: Box<dyn Model>,
    /// For a power law, whether each column enters by its logarithm.
    is_logged: Option<Vec<bool>>,
}

impl Trend {
    /// `training` has positive targets.
    pub fn find(training: Training) -> Option<Self> {
        const FOLDS: usize = 5;
        if training.target.len() < FOLDS {
            return None;
        }
        let logs = logarithms(training.target);
        let tolerance = MOST_ERROR.min(MOST_UNEXPLAINED * deviation(&logs));
        let budget = tolerance * tolerance * logs.len() as f64;
        let squared_error = |is_power_law| {
            folds(training, FOLDS).try_fold(0.0, |mut sum, fold| {
                let predicted = Self::fit(fold.training(0), is_power_law).predict(&fold.held);
                for (&row, value) in fold.held_rows.iter().zip(logarithms(&predicted)) {
                    sum += (value - logs[row as usize]) * (value - logs[row as usize]);
                }
                (sum <= budget).then_some(sum)
            })
        };
        let clear = [false, true].into_iter().filter_map(|form| Some((squared_error(form)?, form)));
        let (_, is_power_law) = clear.min_by(|left, right| left.0.total_cmp(&right.0))?;
        Some(Self::fit(training, is_power_law))
    }

    fn fit(training: Training, is_power_law: bool) -> Self {
        if !is_power_law {
            return Self { model: PLANE.fit(training), is_logged: None };
        }
        let is_positive = |column: &Feature| range(&column.values().collect::<Vec<_>>()).0 > 0.0;
        let is_logged: Vec<bool> = training.features.columns().iter().map(is_positive).collect();
        let (features, target) =
            (logged(training.features, &is_logged), logarithms(training.target));
        let model = PLANE.fit(Training { features: &features, target: &target, seed: 0 });
        Self { model, is_logged: Some(is_logged) }
    }

    pub fn predict(&self, features: &Features) -> Vec<f64> {
        let Some(is_logged) = &self.is_logged else { return self.model.predict(features) };
        self.model.predict(&logged(features, is_logged)).into_iter().map(libm::exp).collect()
    }
}

fn logged(features: &Features, is_logged: &[bool]) -> Features {
    let column = |(column, &is_logged): (&Feature, &bool)| {
        let scaled =
            |value: f64| if is_logged { libm::log(value.max(f64::MIN_POSITIVE)) } else { value };
        Feature::from_values(&column.name, &column.values().map(scaled).collect::<Vec<_>>())
    };
    Features::new(features.rows(), features.columns().iter().zip(is_logged).map(column).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Table, rugged};

    #[test]
    fn planes_and_power_laws_are_trends_and_a_rugged_target_has_none() {
        let rows: Vec<Vec<f64>> =
            (1..13).map(|at| vec![f64::from(at), f64::from(at % 2)]).collect();
        let laws: [fn(&[f64]) -> f64; 2] =
            [|row| 30.0 + 10.0 * row[0] + row[1], |row| row[0] * row[0] * (1.0 + row[1])];
        for law in laws {
            let far = Table::of(&[vec![40.0, 1.0]], law);
            let trend = Trend::find(Table::of(&rows, law).training()).unwrap();
            assert!((trend.predict(&far.features)[0] / far.target[0] - 1.0).abs() < 0.02);
        }
        for seed in 0..20 {
            assert!(Trend::find(Table::random(seed, 12, &[30, 30], rugged).training()).is_none());
        }
    }
}

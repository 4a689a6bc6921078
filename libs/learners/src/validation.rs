//! Cross-validation inside the training rows.

use knobwise_numeric::{Features, Random};

use crate::columns::take;
use crate::{Learner, Metric, RandomForest, Training};

/// Training rows, parted into those to learn from and those held out.
pub(crate) struct Fold {
    pub held_rows: Vec<u32>,
    pub held: Features,
    features: Features,
    target: Vec<f64>,
}

impl Fold {
    pub fn training(&self, seed: u64) -> Training<'_> {
        Training { features: &self.features, target: &self.target, seed }
    }
}

/// Shuffled folds of nearly equal size; one per row if there are fewer rows than `count`.
pub(crate) fn folds(training: Training<'_>, count: usize) -> impl Iterator<Item = Fold> + '_ {
    let rows = training.target.len();
    let count = count.min(rows);
    let mut fold_of: Vec<usize> = (0..rows).map(|row| row % count).collect();
    Random::new(training.seed, "folds").shuffle(&mut fold_of);
    (0..count).map(move |fold| {
        let (held_rows, kept): (Vec<u32>, Vec<u32>) =
            (0..rows as u32).partition(|&row| fold_of[row as usize] == fold);
        Fold {
            held: training.features.take(&held_rows),
            held_rows,
            features: training.features.take(&kept),
            target: take(training.target, &kept),
        }
    })
}

/// Each candidate's `metric` on held-out rows, averaged over folds and over the learner seeds
/// `seed..seed + repeats`; `None` if it is undefined in some fold. Needs two rows and two folds.
pub fn cross_validate(
    candidates: &[&dyn Learner],
    training: Training,
    fold_count: usize,
    repeats: u64,
    metric: Metric,
) -> Vec<Option<f64>> {
    let mut errors = Errors::new(candidates, repeats, metric);
    for fold in folds(training, fold_count) {
        let measured = take(training.target, &fold.held_rows);
        errors.add(fold.training(training.seed), &fold.held, &measured);
    }
    errors.means()
}

/// The same on given rows, from all training rows.
pub fn validate_on(
    candidates: &[&dyn Learner],
    training: Training,
    (test, measured): (&Features, &[f64]),
    repeats: u64,
    metric: Metric,
) -> Vec<Option<f64>> {
    let mut errors = Errors::new(candidates, repeats, metric);
    errors.add(training, test, measured);
    errors.means()
}

struct Errors<'a> {
    candidates: &'a [&'a dyn Learner],
    repeats: u64,
    metric: Metric,
    sums: Vec<Option<f64>>,
    fits: f64,
}

impl<'a> Errors<'a> {
    fn new(candidates: &'a [&'a dyn Learner], repeats: u64, metric: Metric) -> Self {
        Self { candidates, repeats, metric, sums: vec![Some(0.0); candidates.len()], fits: 0.0 }
    }

    fn add(&mut self, training: Training, test: &Features, measured: &[f64]) {
        let forests: Vec<_> = self.candidates.iter().filter_map(|it| it.as_forest()).collect();
        let judge = |predicted: &[f64]| self.metric.of(measured, predicted);
        for repeat in 0..self.repeats {
            let training = Training { seed: training.seed.wrapping_add(repeat), ..training };
            let mut of_forests =
                RandomForest::predict_each(&forests, training, test, judge).into_iter();
            for (sum, learner) in self.sums.iter_mut().zip(self.candidates) {
                let error = (learner.as_forest().and_then(|_| of_forests.next()))
                    .unwrap_or_else(|| judge(&learner.fit(training).predict(test)));
                *sum = sum.zip(error).map(|(sum, error)| sum + error);
            }
            self.fits += 1.0;
        }
    }

    fn means(self) -> Vec<Option<f64>> {
        self.sums.into_iter().map(|sum| sum.map(|sum| sum / self.fits)).collect()
    }
}

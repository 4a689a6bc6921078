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
    let forests: Vec<_> = candidates.iter().filter_map(|learner| learner.as_forest()).collect();
    let (mut sums, mut fits) = (vec![Some(0.0); candidates.len()], 0.0);
    for fold in folds(training, fold_count) {
        let measured = take(training.target, &fold.held_rows);
        for repeat in 0..repeats {
            let kept = fold.training(training.seed.wrapping_add(repeat));
            let mut of_forests = RandomForest::predict_each(&forests, kept, &fold.held).into_iter();
            for (sum, learner) in sums.iter_mut().zip(candidates) {
                let predicted = (learner.as_forest().and_then(|_| of_forests.next()))
                    .unwrap_or_else(|| learner.fit(kept).predict(&fold.held));
                *sum = sum.zip(metric.of(&measured, &predicted)).map(|(sum, error)| sum + error);
            }
            fits += 1.0;
        }
    }
    sums.into_iter().map(|sum| sum.map(|sum| sum / fits)).collect()
}

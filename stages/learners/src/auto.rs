//! The default learner: a Gaussian process, blended with trees where held-out rows show a gain.

use knobwise_numeric::Features;

use crate::columns::mean;
use crate::gaussian::Processes;
use crate::validation::folds;
use crate::{
    GradientBoosting, Interval, Learner, MaxFeatures, Model, RandomForest, Shape, Training,
};

/// Below this, cross-validation is too noisy to overrule the process.
const LEAST_ROWS_TO_BLEND: usize = 40;
/// Weights are whole numbers of parts.
const PARTS: u8 = 10;
const TREE_NAMES: [&str; 2] = ["boosting", "forest"];

#[derive(Clone, Copy, Debug)]
pub struct Auto;

fn tree_learners() -> [Box<dyn Learner>; 2] {
    let shape = Shape { max_features: MaxFeatures::Share(0.7), ..Shape::default() };
    let boosted = Shape { max_depth: Some(5), ..shape };
    [
        Box::new(GradientBoosting {
            trees: 300,
            learning_rate: 0.08,
            subsample: 0.7,
            shape: boosted,
        }),
        Box::new(RandomForest { trees: 50, bootstrap: false, shape }),
    ]
}

/// Positive targets are blended, and given to trees, as logarithms: errors are then relative.
#[derive(Clone, Copy)]
struct Scale {
    is_log: bool,
}

impl Scale {
    fn to(self, value: f64) -> f64 {
        if self.is_log { libm::log(value) } else { value }
    }

    fn from(self, scaled: f64) -> f64 {
        if self.is_log { libm::exp(scaled) } else { scaled }
    }
}

fn blend(process: f64, trees: [f64; 2], parts: [u8; 2]) -> f64 {
    let pull = |index: usize| f64::from(parts[index]) / f64::from(PARTS) * (trees[index] - process);
    process + pull(0) + pull(1)
}

/// The parts of the trees whose gain in absolute error, less its standard error, is greatest.
fn choose_parts(scaled: Training, of_process: &[f64]) -> [u8; 2] {
    let mut of_trees = vec![[0.0; 2]; of_process.len()];
    for fold in folds(scaled, if of_process.len() < 2000 { 10 } else { 4 }) {
        for (index, learner) in tree_learners().iter().enumerate() {
            let predicted = learner.fit(fold.training(scaled.seed)).predict(&fold.held);
            for (&row, predicted) in fold.held_rows.iter().zip(predicted) {
                of_trees[row as usize][index] = predicted;
            }
        }
    }
    let sure_gain = |parts: [u8; 2]| {
        let gain = |((&process, &trees), truth): ((&f64, &[f64; 2]), &f64)| {
            (process - truth).abs() - (blend(process, trees, parts) - truth).abs()
        };
        let gains: Vec<f64> =
            of_process.iter().zip(&of_trees).zip(scaled.target).map(gain).collect();
        let average = mean(&gains);
        let squares: f64 = gains.iter().map(|gain| (gain - average) * (gain - average)).sum();
        average - squares.sqrt() / gains.len() as f64
    };
    let blends =
        (0..=PARTS).flat_map(|first| (0..=PARTS - first).map(move |second| [first, second]));
    let better =
        |best: (f64, [u8; 2]), next: (f64, [u8; 2])| if next.0 > best.0 { next } else { best };
    blends.map(|parts| (sure_gain(parts), parts)).fold((0.0, [0, 0]), better).1
}

struct Blend {
    scale: Scale,
    process: Processes,
    parts: [u8; 2],
    /// Those with a part.
    trees: [Option<Box<dyn Model>>; 2],
}

impl Learner for Auto {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        self.rebuild(training, &[])
    }

    fn rebuild(&self, training: Training, costly_part: &[u8]) -> Box<dyn Model> {
        let scale = Scale { is_log: training.target.iter().all(|&value| value > 0.0) };
        let to_scale =
            |values: &[f64]| values.iter().map(|&value| scale.to(value)).collect::<Vec<_>>();
        let scaled = Training { target: &to_scale(training.target), ..training };
        let kept = costly_part.split_first_chunk();
        let process = Processes::fit(training, kept.map_or(&[], |(_, draws)| draws));
        let parts = match kept {
            Some((&parts, _)) => parts,
            None if training.target.len() < LEAST_ROWS_TO_BLEND => [0, 0],
            None => choose_parts(scaled, &to_scale(&process.leave_one_out(training.features))),
        };
        let learners = tree_learners();
        let trees = [0, 1].map(|index| (parts[index] > 0).then(|| learners[index].fit(scaled)));
        Box::new(Blend { scale, process, parts, trees })
    }
}

impl Blend {
    fn with_trees(&self, features: &Features, mut of_process: Vec<f64>) -> Vec<f64> {
        if self.parts != [0, 0] {
            let of_trees = self
                .trees
                .each_ref()
                .map(|trees| trees.as_ref().map(|trees| trees.predict(features)));
            for (row, predicted) in of_process.iter_mut().enumerate() {
                let trees = of_trees.each_ref().map(|all| all.as_ref().map_or(0.0, |all| all[row]));
                *predicted = self.scale.from(blend(self.scale.to(*predicted), trees, self.parts));
            }
        }
        of_process
    }
}

impl Model for Blend {
    fn predict(&self, features: &Features) -> Vec<f64> {
        self.with_trees(features, self.process.predict(features))
    }

    /// The process's intervals, widened where the blend falls outside them.
    fn intervals(&self, features: &Features, level: f64) -> Option<Vec<Interval>> {
        let own = self.process.intervals(features, level)?;
        let blended = self.with_trees(features, own.iter().map(|row| row.predicted).collect());
        let widen = |(own, predicted): (&Interval, f64)| Interval {
            low: own.low.min(predicted),
            predicted,
            high: own.high.max(predicted),
        };
        Some(own.iter().zip(blended).map(widen).collect())
    }

    fn describe(&self) -> String {
        let shares = self.parts.iter().zip(TREE_NAMES).filter(|(parts, _)| **parts > 0);
        let shares = shares.map(|(parts, name)| format!("; {}% {name}", 100 / PARTS * parts));
        self.process.describe() + &shares.collect::<String>()
    }

    fn costly_part(&self) -> Vec<u8> {
        [&self.parts[..], &self.process.costly_part()].concat()
    }
}

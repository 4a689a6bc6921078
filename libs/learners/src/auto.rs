//! The default learner: Gaussian processes on the whole space and on regions of it, blended with
//! each other and with trees by how well they predict held-out training rows.

use knobwise_cores::map;
use knobwise_numeric::Features;

use crate::columns::mean;
use crate::gaussian::{Draws, Plan, Processes};
use crate::validation::folds;
use crate::{
    GradientBoosting, Interval, Learner, MaxFeatures, Model, Plausible, RandomForest, Shape,
    Training,
};

/// Below this, cross-validation is too noisy to overrule the process.
const LEAST_ROWS_TO_BLEND: usize = 40;
/// With these many rows, processes on smaller regions are tried too. They win where one option
/// decides which others matter.
const ROWS_TO_DIVIDE: std::ops::RangeInclusive<usize> = 80..=20_000;
const FIRST_ROWS_TO_DIVIDE: std::ops::RangeInclusive<usize> = 60..=20_000;
/// A process's weight is its leave-one-out error to this power.
const SHARPNESS: f64 = -4.0;
/// Small regions fit their hyperparameters to few rows, which flatters their leave-one-out error.
/// It is raised by the share that so many rows have in the sample.
const FLATTERY: f64 = 60.0;
/// A process with less weight is not worth the time that it takes to predict.
const LEAST_WEIGHT: f64 = 0.15;
/// The trees' weights are whole numbers of parts.
const PARTS: u8 = 10;
const FOLDS: usize = 5;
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
pub(crate) struct Scale {
    pub is_logged: bool,
}

impl Scale {
    pub fn of(target: &[f64]) -> Self {
        Self { is_logged: target.iter().all(|&value| value > 0.0) }
    }

    pub fn to(self, value: f64) -> f64 {
        if self.is_logged { libm::log(value) } else { value }
    }

    pub fn all_to(self, values: &[f64]) -> Vec<f64> {
        values.iter().map(|&value| self.to(value)).collect()
    }

    pub fn from(self, scaled: f64) -> f64 {
        if self.is_logged { libm::exp(scaled) } else { scaled }
    }
}

fn blend(process: f64, trees: [f64; 2], parts: [u8; 2]) -> f64 {
    let pull = |index: usize| f64::from(parts[index]) / f64::from(PARTS) * (trees[index] - process);
    process + pull(0) + pull(1)
}

/// The parts of the trees whose gain in absolute error, less its standard error, is greatest,
/// and the held-out predictions of that blend.
fn choose_parts(scaled: Training, of_process: &[f64]) -> ([u8; 2], Vec<f64>) {
    let mut of_trees = vec![[0.0; 2]; of_process.len()];
    let predicted = map("checking trees", 0..FOLDS, |index| {
        // Made one at a time, since each is a copy of the sample.
        let fold = folds(scaled, FOLDS).nth(index).expect("there are more rows than folds");
        let training = fold.training(scaled.seed);
        (tree_learners().map(|learner| learner.fit(training).predict(&fold.held)), fold.held_rows)
    });
    for ([boosted, forest], rows) in predicted {
        for (at, row) in rows.into_iter().enumerate() {
            of_trees[row as usize] = [boosted[at], forest[at]];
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
    let parts = blends.map(|parts| (sure_gain(parts), parts)).fold((0.0, [0, 0]), better).1;
    let held_out = of_process.iter().zip(of_trees).map(|(&own, trees)| blend(own, trees, parts));
    (parts, held_out.collect())
}

fn plans(rows: usize, coarse: Plan) -> Vec<Plan> {
    let divided = if coarse.is_first_version { FIRST_ROWS_TO_DIVIDE } else { ROWS_TO_DIVIDE };
    if !divided.contains(&rows) {
        return vec![coarse];
    }
    let plan = |most_rows| Plan { most_rows, share: coarse.share / 2.0, ..coarse };
    [coarse.most_rows, coarse.most_rows / 2].map(plan).into()
}

pub(crate) fn weighted_sum(weights: &[f64], values: &[Vec<f64>]) -> Vec<f64> {
    let row =
        |row: usize| weights.iter().zip(values).map(|(weight, values)| weight * values[row]).sum();
    (0..values[0].len()).map(row).collect()
}

/// The weights of the processes, the parts of the trees, and the blend's held-out predictions.
fn choose_blend(
    processes: &[Processes],
    scale: Scale,
    scaled: Training,
) -> (Vec<f64>, [u8; 2], Vec<f64>) {
    let left_out: Vec<_> = processes
        .iter()
        .map(|process| scale.all_to(&process.leave_one_out(scaled.features)))
        .collect();
    if scaled.target.len() < LEAST_ROWS_TO_BLEND {
        return (vec![1.0], [0, 0], left_out.concat());
    }
    let error = |predicted: &Vec<f64>| {
        let errors =
            predicted.iter().zip(scaled.target).map(|(guess, truth)| (guess - truth).abs());
        errors.sum::<f64>().max(f64::MIN_POSITIVE)
    };
    let weights = match &left_out[..] {
        [coarse, fine] => {
            let ratio = error(coarse) / error(fine) / (1.0 + FLATTERY / fine.len() as f64);
            let own = 1.0 / (1.0 + libm::pow(ratio, SHARPNESS));
            let own = if own.min(1.0 - own) < LEAST_WEIGHT { own.round() } else { own };
            vec![1.0 - own, own]
        }
        _ => vec![1.0],
    };
    let (parts, held_out) = choose_parts(scaled, &weighted_sum(&weights, &left_out));
    (weights, parts, held_out)
}

pub(crate) struct Blend {
    scale: Scale,
    processes: Vec<Processes>,
    weights: Vec<f64>,
    parts: [u8; 2],
    /// Those with a part.
    trees: [Option<Box<dyn Model>>; 2],
    /// For each training row, a scaled prediction from other rows. Empty if it was restored.
    pub held_out: Vec<f64>,
}

impl Learner for Auto {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        self.restore(training, &[])
    }

    fn restore(&self, training: Training, saved_state: &[u8]) -> Box<dyn Model> {
        Box::new(Blend::fit(training, 1.0, 0, saved_state))
    }
}

impl Blend {
    /// `share` and `guides` are those of a [`Plan`].
    pub fn fit(training: Training, share: f64, guides: usize, saved_state: &[u8]) -> Self {
        Self::planned(
            training,
            Plan { share, guides, ..Plan::for_rows(training.target.len()) },
            saved_state,
        )
    }

    pub fn planned(training: Training, coarse: Plan, saved_state: &[u8]) -> Self {
        let scale = Scale::of(training.target);
        let scaled = Training { target: &scale.all_to(training.target), ..training };
        let (blend, draws): (Option<_>, Vec<Vec<Draws>>) =
            postcard::from_bytes(saved_state).unwrap_or_default();
        let draws = draws.into_iter().chain(std::iter::repeat_with(Vec::new));
        let planned = plans(training.target.len(), coarse).into_iter().zip(draws);
        let processes = map("learning processes", planned, |(plan, draws)| {
            Processes::fit(training, plan, draws)
        });
        let (weights, parts, held_out) = match blend {
            Some((weights, parts)) => (weights, parts, Vec::new()),
            None => choose_blend(&processes, scale, scaled),
        };
        let learners = tree_learners();
        let trees = [0, 1].map(|index| (parts[index] > 0).then(|| learners[index].fit(scaled)));
        Self { scale, processes, weights, parts, trees, held_out }
    }

    /// The processes that have a weight, and their weights.
    fn members(&self) -> (Vec<&Processes>, Vec<f64>) {
        self.processes.iter().zip(&self.weights).filter(|(_, weight)| **weight > 0.0).unzip()
    }

    /// The blend of the processes' predictions, on the scale.
    fn of_processes(&self, features: &Features) -> Vec<f64> {
        let (processes, weights) = self.members();
        let each: Vec<_> =
            processes.iter().map(|process| self.scale.all_to(&process.predict(features))).collect();
        weighted_sum(&weights, &each)
    }

    /// Adds the trees to the processes' predictions, and leaves the scale.
    fn join(&self, features: &Features, mut joined: Vec<f64>) -> Vec<f64> {
        let of_trees =
            self.trees.each_ref().map(|trees| trees.as_ref().map(|trees| trees.predict(features)));
        for (row, predicted) in joined.iter_mut().enumerate() {
            let trees = of_trees.each_ref().map(|all| all.as_ref().map_or(0.0, |all| all[row]));
            *predicted = self.scale.from(blend(*predicted, trees, self.parts));
        }
        joined
    }
}

impl Model for Blend {
    fn predict(&self, features: &Features) -> Vec<f64> {
        self.join(features, self.of_processes(features))
    }

    /// The processes draw by their weights. The trees move each list as they move the prediction.
    fn plausible(&self, features: &Features, count: usize) -> Option<Plausible> {
        let ((processes, weights), mut lists, mut share) = (self.members(), Vec::new(), 0.0);
        for (process, weight) in processes.into_iter().zip(weights) {
            share += weight;
            let own = (share * count as f64).round() as usize - lists.len();
            lists.extend(process.plausible(features, own)?);
        }
        if self.parts != [0, 0] {
            let own = self.of_processes(features);
            let joined = self.scale.all_to(&self.join(features, own.clone()));
            for (row, value) in lists.iter_mut().flat_map(|list| list.iter_mut().enumerate()) {
                *value = self.scale.from(self.scale.to(*value) + joined[row] - own[row]);
            }
        }
        Some(lists)
    }

    /// The blend of the processes' bounds, widened where the trees pull a prediction outside.
    fn intervals(&self, features: &Features, level: f64) -> Option<Vec<Interval>> {
        let (processes, weights) = self.members();
        let each: Vec<_> = processes
            .iter()
            .map(|process| process.intervals(features, level))
            .collect::<Option<_>>()?;
        let blended = |part: fn(&Interval) -> f64| {
            let scaled =
                |rows: &Vec<Interval>| rows.iter().map(|row| self.scale.to(part(row))).collect();
            weighted_sum(&weights, &each.iter().map(scaled).collect::<Vec<_>>())
        };
        let (lows, highs) = (blended(|row| row.low), blended(|row| row.high));
        let interval = |(row, predicted): (usize, f64)| Interval {
            low: self.scale.from(lows[row]).min(predicted),
            predicted,
            high: self.scale.from(highs[row]).max(predicted),
        };
        Some(
            self.join(features, blended(|row| row.predicted))
                .into_iter()
                .enumerate()
                .map(interval)
                .collect(),
        )
    }

    fn describe(&self) -> String {
        let of_trees = self.parts.map(|parts| f64::from(parts) / f64::from(PARTS));
        let rest = 1.0 - of_trees[0] - of_trees[1];
        let processes = self
            .weights
            .iter()
            .zip(&self.processes)
            .map(|(weight, process)| (rest * weight, process.describe()));
        let shares = processes.chain(of_trees.into_iter().zip(TREE_NAMES.map(String::from)));
        let shown = shares
            .filter(|(share, _)| *share >= 0.005)
            .map(|(share, name)| format!("{:.0}% {name}", 100.0 * share));
        shown.collect::<Vec<_>>().join("; ")
    }

    fn saved_state(&self) -> Vec<u8> {
        let draws: Vec<_> = self.processes.iter().map(Processes::draws).collect();
        postcard::to_stdvec(&(Some((&self.weights, self.parts)), draws))
            .expect("lists of numbers can be serialised")
    }
}

//! Models of related contexts, for the configurations that they did not measure.
//!
//! One model learns what the contexts have in common, so that many small samples help each other.
//! Trees then add what is each context's own.

use std::sync::OnceLock;

use knobwise_numeric::{Feature, Features, Random};

use super::Context;
use crate::auto::Scale;
use crate::columns::{mean, take};
use crate::gaussian::{Plan, Processes};
use crate::validation::folds;
use crate::{GradientBoosting, Learner, MaxFeatures, Model, RowCount, Shape, Training};

/// Up to this many rows a process predicts clearly better than trees, and is affordable.
const MOST_PROCESS_ROWS: usize = 1200;
/// The contexts share this many rows.
const MOST_ROWS: usize = 20_000;

pub(super) struct Surfaces {
    common: Box<dyn Model>,
    /// On which `common` predicts.
    scale: Scale,
    /// Per context, its rows and what `common` leaves of their values. Empty if there is one.
    rests: Vec<(Features, Vec<f64>)>,
    own: OnceLock<Vec<Box<dyn Model>>>,
}

fn boosting(trees: usize, least_leaf: usize) -> GradientBoosting {
    let shape = Shape {
        max_depth: Some(6),
        max_features: MaxFeatures::Share(0.7),
        min_samples_leaf: RowCount::Count(least_leaf),
        ..Shape::default()
    };
    GradientBoosting { trees, learning_rate: 0.08, subsample: 0.7, shape }
}

fn stack(parts: &[(Features, Vec<f64>)]) -> (Features, Vec<f64>) {
    let values: Vec<f64> = parts.iter().flat_map(|(_, values)| values).copied().collect();
    let column = |(index, first): (usize, &Feature)| {
        let all = parts.iter().flat_map(|(features, _)| features.columns()[index].values());
        Feature::from_values(&first.name, &all.collect::<Vec<_>>())
    };
    let columns = parts[0].0.columns().iter().enumerate().map(column).collect();
    (Features::new(values.len(), columns), values)
}

/// A small sample's mean depends on which configurations it drew. This moves the values of each
/// context, which has so many rows, to where the other rows expect them.
fn align(features: &Features, values: &mut [f64], sizes: &[usize]) {
    for seed in 0..2 {
        let mut surprises = values.to_vec();
        for fold in folds(Training { features, target: values, seed }, 3) {
            let predicted = boosting(60, 2).fit(fold.training(seed)).predict(&fold.held);
            fold.held_rows
                .iter()
                .zip(predicted)
                .for_each(|(&row, value)| surprises[row as usize] -= value);
        }
        let mut start = 0;
        for size in sizes {
            let shift = mean(&surprises[start..start + size]);
            values[start..start + size].iter_mut().for_each(|value| *value -= shift);
            start += size;
        }
    }
}

impl Surfaces {
    pub fn fit(contexts: &[Context], is_logged: bool, is_hurried: bool) -> Self {
        let thinned = |context: &Context| {
            let mut rows = (0..context.values.len() as u32).collect();
            Random::new(0, &context.name).thin(&mut rows, MOST_ROWS.div_ceil(contexts.len()));
            (context.features.take(&rows), take(&context.values, &rows))
        };
        let parts: Vec<_> = contexts.iter().map(thinned).collect();
        let (features, mut values) = stack(&parts);
        let is_small = values.len() <= MOST_PROCESS_ROWS;
        if is_small && parts.len() > 1 {
            align(&features, &mut values, &Vec::from_iter(parts.iter().map(|part| part.1.len())));
        }
        let has_process = is_small && !is_hurried;
        let scale = Scale { is_logged: is_logged && has_process };
        let target: Vec<f64> = values.iter().map(|&value| scale.from(value)).collect();
        let training = Training { features: &features, target: &target, seed: 0 };
        let (expected, common): (_, Box<dyn Model>) = if has_process {
            let plan = Plan { most_rows: 256, share: 0.2, ..Plan::for_rows(values.len()) };
            let process = Processes::fit(training, plan, Vec::new());
            (scale.all_to(&process.leave_one_out(&features)), Box::new(process))
        } else {
            let trees = boosting(300, 2).fit(training);
            (trees.predict(&features), trees)
        };
        let mut expected = expected.into_iter();
        let rest = |(features, values): (Features, Vec<f64>)| {
            let rest = values.iter().zip(&mut expected).map(|(value, expected)| value - expected);
            (features, rest.collect())
        };
        let rests = parts.into_iter().filter(|_| contexts.len() > 1).map(rest).collect();
        Self { common, scale, rests, own: OnceLock::new() }
    }

    pub fn common(&self, features: &Features) -> Vec<f64> {
        self.scale.all_to(&self.common.predict(features))
    }

    /// Per context and row.
    pub fn predict(&self, features: &Features) -> Vec<Vec<f64>> {
        let common = self.common(features);
        if self.rests.is_empty() {
            return vec![common];
        }
        let add =
            |own: Vec<f64>| own.iter().zip(&common).map(|(own, common)| own + common).collect();
        let fit = |(features, target): &(Features, Vec<f64>)| {
            boosting((target.len() / 4).clamp(8, 120), 3).fit(Training {
                features,
                target,
                seed: 0,
            })
        };
        let own = self.own.get_or_init(|| self.rests.iter().map(fit).collect());
        own.iter().map(|own| add(own.predict(features))).collect()
    }
}

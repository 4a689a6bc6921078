use fearless_simd::{Level, dispatch};
use knobwise_numeric::{Feature, Features, Random};

use super::groups::groups;
use super::inputs::Inputs;
use super::likelihood::Likelihood;
use super::posterior::{Asked, Posterior};
use super::process::Process;
use crate::fixtures::{Table, rugged};
use crate::{GaussianProcess, Learner, Training};

/// Replaces a column by one for each of its values, named by `name`.
fn one_hot(features: &Features, at: usize, name: impl Fn(f64) -> String) -> Features {
    let mut columns = features.columns().to_vec();
    let own = columns[at].clone();
    let member = |&level: &f64| {
        let values = Vec::from_iter(own.values().map(|value| f64::from(value == level)));
        Feature::from_values(name(level), &values)
    };
    columns.splice(at..=at, own.levels.iter().map(member));
    Features::new(features.rows(), columns)
}

fn letter(level: f64) -> String {
    char::from(b'a' + level as u8).into()
}

/// With switches, alternatives, numbers and a guide, and a state of its prior.
fn mixed_process() -> (Features, Process, Vec<f64>) {
    let table = Table::random(0, 37, &[2, 3, 2, 4, 100, 5], rugged);
    let features = one_hot(&table.features, 1, letter);
    let (process, mut random) =
        (Process::new(&features, &table.target, 1), Random::new(0, "state"));
    let dimensions = process.prior().dimensions(37);
    let mut state: Vec<f64> = (0..dimensions).map(|_| 0.5 * random.normal()).collect();
    // Much noise keeps the covariance well conditioned, and so differences accurate.
    state[2] = 1.5;
    (features, process, state)
}

#[test]
fn the_gradient_matches_differences() {
    let (_, process, state) = mixed_process();
    let (prior, mut fit) = (process.prior(), process.conditioned());
    let mut energy = |state: &[f64]| {
        fit.update(&prior.values(state));
        let of_row = |row: usize| {
            fit.warped[row] * fit.weights[row] / 2.0
                + libm::log(fit.factor.row(row)[row] * fit.warp.deviation)
        };
        (0..fit.warped.len()).map(of_row).sum::<f64>()
            - fit.observed.target.offsets.iter().map(|&it| fit.warp.log_slope(it)).sum::<f64>()
            + state.iter().map(|value| value * value / 2.0).sum::<f64>()
    };
    let values = prior.values(&state);
    let by_value = Likelihood::new(process.conditioned()).gradient(&values);
    for (index, slope) in prior.gradient(&state, &values, &by_value).iter().enumerate() {
        let [before, after] = [-1e-5, 1e-5].map(|step| {
            let mut moved = state.clone();
            moved[index] += step;
            energy(&moved)
        });
        let error = (after - before) / 2e-5 - slope;
        assert!(error.abs() < 1e-4 * (1.0 + slope.abs()), "{index}: {slope}");
    }
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    let (features, process, state) = mixed_process();
    let values = process.prior().values(&state);
    let [best, plain] = [Level::new(), Level::baseline()].map(|level| {
        let mut likelihood = Likelihood::new(process.conditioned());
        let blocks = [0..2, 2..process.axes.len()];
        let mut asked = Asked::new(&process, Inputs::new(&process.axes, &blocks, &features, 3..30));
        dispatch!(level, simd => {
            likelihood.fit.update_with(simd, &values);
            let (warp, weights) = (likelihood.fit.warp, likelihood.fit.weights.clone());
            let draw = Posterior { values: values.clone(), warp, weights };
            (likelihood.gradient_with(simd), asked.means_with(simd, &draw))
        })
    });
    assert_eq!(best, plain);
}

#[test]
fn a_one_hot_number_is_learnt_like_the_number_even_at_values_outside_the_sample() {
    let table = Table::random(0, 200, &[2, 12, 3], |row| (1.0 + row[0]) * (2.0 + row[1]));
    let (sample, target) = (Vec::from_iter(0..10), &table.target[..10]);
    let predicted = |all: &Features| {
        GaussianProcess.fit(Training { features: &all.take(&sample), target, seed: 0 }).predict(all)
    };
    let spelt = one_hot(&table.features, 1, |level| format!("cache_{level}MB"));
    assert_eq!(predicted(&spelt), predicted(&table.features));
}

#[test]
fn groups_are_found_where_there_are_some_and_only_there() {
    let found = |features: &Features| {
        Vec::from_iter(groups(features.columns()).into_iter().map(|it| (it.columns, it.numbers)))
    };
    let features = Table::random(0, 40, &[2, 3, 2], rugged).features;
    assert_eq!(found(&one_hot(&features, 1, letter)), [(1..4, None)]);
    let signed = one_hot(&features, 1, |level| format!("x264_{}", level / 2.0 - 0.5));
    assert_eq!(found(&signed), [(1..4, Some(vec![-0.5, 0.0, 0.5]))]);

    assert_eq!(found(&Table::random(0, 40, &[2; 30], rugged).features), []);
    // Switches that were tried one at a time, with or without a row in which all are off.
    for rows in [5, 6] {
        let alone = |row: usize| Vec::from_iter((0..5).map(|at| f64::from(at == row)));
        assert_eq!(found(&Table::of(&Vec::from_iter((0..rows).map(alone)), rugged).features), []);
    }
}

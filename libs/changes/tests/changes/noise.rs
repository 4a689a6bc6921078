//! Equal builds, under noise of many kinds.

use knobwise_changes::{Changes, Reading};
use knobwise_numeric::Random;

use crate::{Runs, Space, Told, compare, expect_rate, runs, trials};

fn spaces() -> [Space; 5] {
    [&[1][..], &[2, 2], &[2, 2, 2], &[2, 4, -3], &[2, 2, 2, 8, -4]].map(Space::whole)
}

/// How often `that: change < 5` would fail.
fn check(name: &str, changes: impl Fn(&Space, &mut Random) -> Changes) {
    for space in spaces() {
        let fails = |&trial: &u64| {
            let findings = space.explain(&changes(&space, &mut Random::new(trial, name)));
            findings.iter().any(|finding| finding.estimate.change >= 5.0)
        };
        let (name, trials) = (format!("{name}, {} configurations", space.rows.len()), 3 * trials());
        expect_rate(&name, (0..trials as u64).filter(fails).count(), trials, 0.0..=5.0);
    }
}

/// Multiplies each run by what `factor` gives for its configuration.
fn disturbed(
    space: &Space,
    random: &mut Random,
    factor: impl Fn(usize, &mut Random) -> f64,
) -> Runs {
    let mut runs = runs(space, |_| 1.0, random);
    for (row, both) in runs.iter_mut().enumerate() {
        both.iter_mut().flatten().for_each(|run| *run *= factor(row, random));
    }
    runs
}

#[test]
fn normal_noise() {
    for told in [Told::Mean, Told::Median, Told::Stated] {
        check(&format!("{told:?}"), |space, random| compare(&runs(space, |_| 1.0, random), told));
    }
}

#[test]
fn runs_that_take_twice_as_long() {
    for share in [0.02, 0.1, 0.5] {
        let spike = |_, random: &mut Random| if random.unit() < share { 2.0 } else { 1.0 };
        check(&format!("spikes in {share} of the runs"), |space, random| {
            compare(&disturbed(space, random, spike), Told::Median)
        });
    }
}

#[test]
fn some_noisy_configurations() {
    let wild = |row, random: &mut Random| (f64::from(row % 8 == 1) * 0.3 * random.normal()).exp();
    check("an eighth is noisy", |space, random| {
        compare(&disturbed(space, random, wild), Told::Mean)
    });
}

#[test]
fn a_load_that_differs_between_rounds() {
    check("drift", |space, random| {
        let mut runs = runs(space, |_| 1.0, random);
        for both in &mut runs {
            for round in 0..3 {
                let load = 1.0 + 2.0 * random.unit();
                both.iter_mut().for_each(|runs| runs[round] *= load);
            }
        }
        compare(&runs, Told::Median)
    });
}

#[test]
fn many_configurations_show_the_noise_that_repetitions_and_thresholds_miss() {
    let space = Space::whole(&[2; 7]);
    let (mut by_runs, mut by_threshold) = (0, 0);
    for trial in 0..trials() {
        let mut random = Random::new(trial as u64, "sittings");
        let mut runs = runs(&space, |_| 1.0, &mut random);
        for own in runs.iter_mut().flatten() {
            let sitting = (0.1 * random.normal()).exp();
            own.iter_mut().for_each(|run| *run *= sitting);
        }
        by_runs += usize::from(!space.explain(&compare(&runs, Told::Mean)).is_empty());
        let first = |runs: &Vec<f64>| Reading { value: runs[0], deviation: None, runs: &[] };
        let pairs: Vec<_> = runs.iter().map(|both| both.each_ref().map(first)).collect();
        let changes = Changes::new(&pairs, Some(5.0), false).unwrap();
        by_threshold += usize::from(!space.explain(&changes).is_empty());
    }
    expect_rate("any rule, with repetitions", by_runs, trials(), 0.0..=5.0);
    expect_rate("any rule, with a threshold", by_threshold, trials(), 0.0..=5.0);
}

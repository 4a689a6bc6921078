//! Regressions that a gate must not miss, and tables at the edge.

use knobwise_changes::{Changes, Direction, Finding, Reading};
use knobwise_numeric::Random;

use crate::{Space, Told, compare, expect_rate, runs, trials};

/// How often a finding has at least the `least` change.
fn seen(name: &str, space: &Space, least: f64, changes: impl Fn(&mut Random) -> Changes) {
    let is_seen = |&trial: &u64| {
        let findings = space.explain(&changes(&mut Random::new(trial, name)));
        findings.iter().any(|finding| finding.estimate.change >= least)
    };
    let trials = trials() / 2;
    expect_rate(name, (0..trials as u64).filter(is_seen).count(), trials, 94.0..=100.0);
}

fn seen_with(name: &str, space: &Space, least: f64, factor: impl Fn(&[u32]) -> f64) {
    seen(name, space, least, |random| compare(&runs(space, &factor, random), Told::Mean));
}

#[test]
fn one_configuration_among_a_thousand() {
    let factor = |row: &[u32]| if row == [1, 0, 0, 1, 1, 0, 1, 0, 1, 1] { 1.4 } else { 1.0 };
    seen_with("one of 1024", &Space::whole(&[2; 10]), 25.0, factor);
}

#[test]
fn few_configurations_that_all_change_differently() {
    seen_with("two", &Space::whole(&[2]), 5.0, |row| [1.3, 1.8][row[0] as usize]);
    seen_with("four", &Space::whole(&[-4]), 5.0, |row| [0.5, 1.6, 0.8, 1.1][row[0] as usize]);
    seen_with("opposed", &Space::whole(&[2, 2]), 5.0, |row| [1.3, 0.7][(row[0] ^ row[1]) as usize]);
}

#[test]
fn a_small_regression_among_more_improvements_than_there_are_rules() {
    let factor = |row: &[u32]| match row {
        [0, 0, 0, 0, 0, ..] => 1.15,
        _ => row.iter().map(|&on| 1.0 - 0.2 * f64::from(on)).product::<f64>() * 0.9,
    };
    seen_with("among improvements", &Space::whole(&[2; 9]), 5.0, factor);
}

#[test]
fn a_regression_of_steady_configurations_among_noisy_ones() {
    let space = Space::whole(&[2; 6]);
    seen("among noisy ones", &space, 5.0, |random| {
        let mut runs = runs(&space, |row| if row[..2] == [0, 1] { 1.15 } else { 1.0 }, random);
        let noisy = runs[32..].iter_mut().flatten().flatten();
        noisy.for_each(|run| *run *= (0.5 * random.normal()).exp());
        compare(&runs, Told::Mean)
    });
    seen("beside a wild run", &space, 5.0, |random| {
        let mut runs = runs(&space, |row| if row[..3] == [0, 1, 1] { 1.2 } else { 1.0 }, random);
        runs[3][0][1] *= 50.0;
        compare(&runs, Told::Median)
    });
}

fn exact(before: f64, after: impl Iterator<Item = f64>, threshold: Option<f64>) -> Option<Changes> {
    let reading = |value| Reading { value, deviation: None, runs: &[] };
    let pairs: Vec<_> = after.map(|after| [before, after].map(reading)).collect();
    Changes::new(&pairs, threshold, false)
}

#[test]
fn values_without_noise() {
    let space = Space::whole(&[2, 2, 3]);
    let explain = |factor: f64, threshold| -> Vec<Finding> {
        let after = space.rows.iter().map(|row| if row[2] == 2 { 7.0 * factor } else { 7.0 });
        space.explain(&exact(7.0, after, Some(threshold)).unwrap())
    };
    let [finding] = &explain(1.001, 0.0)[..] else { panic!("one rule is planted") };
    assert_eq!(finding.rows, space.select(|row| row[2] == 2));
    assert!((finding.estimate.change - 0.1).abs() < 1e-9);
    assert!(explain(1.0, 0.0).is_empty() && explain(1.04, 5.0).is_empty());
    assert_eq!(explain(1.06, 5.0).len(), 1);
    assert!(exact(7.0, [8.0].into_iter(), None).is_none());
}

#[test]
fn extreme_and_absent_values_give_finite_results() {
    let space = Space::whole(&[2, 2]);
    let changes = exact(1e-300, [1e300, 5e-324, 1e-300, f64::MAX].into_iter(), Some(1.0)).unwrap();
    assert_eq!(changes.share(Direction::Higher), Some(50.0));
    let findings = space.explain(&changes);
    for it in findings.iter().map(|finding| finding.estimate).chain(changes.overall()) {
        assert!(it.low <= it.change && it.change <= it.high && it.high.is_finite(), "{it:?}");
    }
    assert!(exact(1.0, [].into_iter(), None).unwrap().overall().is_none());
}

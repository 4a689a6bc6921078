//! Planted changes are named by exactly their rules.

use fixedbitset::FixedBitSet;
use knobwise_changes::percent;
use knobwise_numeric::Random;

use crate::{Space, Told, compare, expect_rate, runs, trials};

type Test = fn(&[u32]) -> bool;

/// In what share of the trials the findings are exactly the `named` rows, and their intervals hold.
fn check(name: &str, space: &Space, factor: impl Fn(&[u32]) -> f64, named: &[Test], least: f64) {
    let truth = |test: &Test| {
        let rows = space.select(test);
        let logs: f64 = rows.ones().map(|row| factor(&space.rows[row]).ln()).sum();
        (percent(logs / rows.count_ones(..) as f64), rows)
    };
    let truths: Vec<_> = named.iter().map(truth).collect();
    let (mut exact, mut held, mut found) = (0, 0, 0);
    for trial in 0..trials() {
        let told = [Told::Mean, Told::Median, Told::Stated][trial % 3];
        let runs = runs(space, &factor, &mut Random::new(trial as u64, name));
        let findings = space.explain(&compare(&runs, told));
        let own = |rows: &FixedBitSet| findings.iter().find(|finding| finding.rows == *rows);
        let matched: Vec<_> =
            truths.iter().filter_map(|(truth, rows)| Some((truth, own(rows)?.estimate))).collect();
        exact += usize::from(matched.len() == named.len() && findings.len() == named.len());
        held += matched.iter().filter(|(truth, it)| (it.low..=it.high).contains(truth)).count();
        found += matched.len();
    }
    let name = format!("{name}, {} configurations", space.rows.len());
    expect_rate(&format!("{name}: exact"), exact, trials(), least..=100.0);
    expect_rate(&format!("{name}: held"), held, found, 90.0..=100.0);
}

fn times(factor: f64, test: Test) -> impl Fn(&[u32]) -> f64 {
    move |row| if test(row) { factor } else { 1.0 }
}

const SWITCHES: Test = |row| row[0] == 1 && row[1] == 0 && row[2] == 1;
const MIXED: [i32; 5] = [2, 2, 2, 8, -4];

#[test]
fn a_regression_in_an_eighth_of_any_space() {
    for options in [4, 5, 6, 8, 10] {
        let space = Space::whole(&vec![2; options]);
        check("three switches", &space, times(1.2, SWITCHES), &[SWITCHES], 95.0);
    }
    let sample = Space::sampled(&[2; 30], 120);
    check("a sample of 30 switches", &sample, times(1.2, SWITCHES), &[SWITCHES], 95.0);
    // One configuration alone, whose change is about five standard errors.
    check("three switches", &Space::whole(&[2; 3]), times(1.2, SWITCHES), &[SWITCHES], 75.0);
}

#[test]
fn a_regression_of_any_shape() {
    let shapes: [(&str, Test); 6] = [
        ("a bound", |row| row[0] == 1 && row[3] >= 6),
        ("two bounds", |row| row[1] == 0 && (3..=4).contains(&row[3])),
        ("one number", |row| row[3] == 2),
        ("a text", |row| row[2] == 1 && row[4] == 2),
        ("two texts", |row| row[0] == 0 && row[3] < 4 && row[4] % 2 == 1),
        ("four conditions", |row| row[0] == 1 && row[1] == 1 && row[3] >= 3 && row[4] != 1),
    ];
    for (name, test) in shapes {
        check(name, &Space::whole(&MIXED), times(1.2, test), &[test], 95.0);
    }
    let test: Test = |row| row[0] == 1 && row[1] >= 750;
    check("a range", &Space::sampled(&[2, 1000, 1000, -3], 200), times(1.2, test), &[test], 95.0);
    let test: Test = |row| row[0] == 1 && [1, 4, 9].contains(&row[1]);
    check("three of 12 texts", &Space::whole(&[2, -12, 3]), times(1.2, test), &[test], 95.0);
}

#[test]
fn an_improvement_and_a_uniform_change() {
    let space = Space::whole(&[2; 6]);
    check("an improvement", &space, times(0.8, SWITCHES), &[SWITCHES], 95.0);
    check("all alike", &space, |_| 1.06, &[|_| true], 95.0);
    let others: Test = |row| !SWITCHES(row);
    check("all but some", &space, times(1.2, others), &[others], 95.0);
    for (name, all, own) in [("on top", 1.1, 1.2), ("hidden", 0.7, 1.2), ("against", 1.08, 0.6)] {
        let factor = |row: &[u32]| all * times(own, SWITCHES)(row);
        check(&format!("uniform and local, {name}"), &space, factor, &[SWITCHES, others], 95.0);
    }
}

#[test]
fn two_changes_at_once() {
    let space = Space::whole(&MIXED);
    let seconds: [(&str, f64, Test); 5] = [
        ("apart", 1.2, |row| row[0] == 0 && row[3] >= 6),
        ("crossing", 1.2, |row| row[3] < 4 && row[4] == 2),
        ("sharing a condition", 1.3, |row| row[0] == 1 && row[3] >= 6),
        ("opposed", 0.8, |row| row[3] < 4 && row[4] == 2),
        ("nested", 1.1, |row| row[0] == 1),
    ];
    for (name, own, second) in seconds {
        let factor = |row: &[u32]| times(1.2, SWITCHES)(row) * times(own, second)(row);
        check(&format!("two {name}"), &space, factor, &[SWITCHES, second], 95.0);
    }
    let second = seconds[1].2;
    let either = |row: &[u32]| times(1.2, SWITCHES)(row).max(times(1.2, second)(row));
    check("two that do not add up", &space, either, &[SWITCHES, second], 75.0);
}

#[test]
fn the_interval_of_a_barely_found_rule_allows_for_its_luck() {
    let space = Space::whole(&[2; 6]);
    for factor in [1.04, 1.06] {
        let (mut held, mut found) = (0, 0);
        for trial in 0..4 * trials() {
            let runs =
                runs(&space, times(factor, SWITCHES), &mut Random::new(trial as u64, "weak"));
            for finding in space.explain(&compare(&runs, Told::Mean)) {
                let planted = finding.rows.intersection_count(&space.select(SWITCHES)) as f64;
                let truth = percent(factor.ln() * planted / finding.rows.count_ones(..) as f64);
                held +=
                    usize::from((finding.estimate.low..=finding.estimate.high).contains(&truth));
                found += 1;
            }
        }
        expect_rate(&format!("a factor of {factor}: held"), held, found, 90.0..=100.0);
    }
}

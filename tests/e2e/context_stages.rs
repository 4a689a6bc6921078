//! What the stages make of data whose contexts do not share all configurations.

use itertools::{Itertools, iproduct};
use serde_json::Value;

use crate::support::{Sandbox, number};

/// Release 1 lacks the best level, and release 3 the worst.
fn sandbox(model: &str, steps: &str) -> Sandbox {
    let rows = iproduct!(1..=3, 0..2, 0..2, 1..=4);
    let rows = rows.filter(|&(release, _, _, level)| ![(1, 4), (3, 1)].contains(&(release, level)));
    let mut lines = rows.map(|(release, a, b, level)| {
        format!("{a},{b},{level},{release},{}", (20 - 3 * level + 2 * a + b) * release)
    });
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  data: {{stage: load, measurements: runs.csv, context: release, target: time, {model}}}
{steps}"
    ));
    sandbox.write("runs.csv", format!("a,b,level,release,time\n{}", lines.join("\n"))).run(&[]);
    sandbox
}

const MODEL: &str = "model: {options: [a, b, {level: [1, 2, 3, 4]}]}";

fn configuration(row: &Value) -> [i64; 3] {
    ["a", "b", "level"].map(|name| row[name].as_i64().unwrap())
}

fn configurations(rows: &[Value]) -> Vec<[i64; 3]> {
    rows.iter().map(configuration).sorted().dedup().collect()
}

#[test]
fn samplers_draw_configurations_and_take_each_in_every_context() {
    for model in ["", MODEL] {
        let sandbox = sandbox(
            model,
            "  drawn: {stage: sample, from: data, size: 50%}
  switches: {stage: sample, from: data, options: binary, method: option-wise}
  levels: {stage: sample, from: data, options: numeric, method: all}
  joined: {stage: cartesian-join, from: [switches, levels]}
  alike: {stage: sample, from: data, size: {as: drawn}, seed: 1}
  rows: {stage: sample, from: data, options: [a, b, level, release], size: 5}",
        );
        let data = sandbox.show("data");
        for step in ["drawn", "joined", "alike"] {
            let mut sample = sandbox.show(step);
            let chosen = configurations(&sample);
            assert!(step == "joined" || chosen.len() == 8, "{step}: {chosen:?}");
            sample.retain(|row| !row["time"].is_null());
            let expected = data.iter().filter(|row| chosen.contains(&configuration(row)));
            assert_eq!(sample.len(), expected.count(), "{step}");
        }
        assert_eq!(sandbox.show("rows").len(), 5);
    }
}

#[test]
fn no_context_trains_on_a_configuration_that_is_tested() {
    let sandbox = sandbox(
        "",
        "  drawn: {stage: sample, from: data, size: 6}
  tree: {stage: learn, from: drawn, method: cart}
  guesses: {stage: predict, from: tree, rows: data}
  error: {stage: score, from: tree}",
    );
    let trained = configurations(&sandbox.show("drawn"));
    let held_out =
        sandbox.show("data").into_iter().filter(|row| !trained.contains(&configuration(row)));
    assert_eq!(number(&sandbox.show("error")[0], "test_rows"), held_out.count() as f64);
}

#[test]
fn a_recommendation_has_no_context_and_may_be_absent_from_the_first() {
    for model in ["", MODEL] {
        let sandbox = sandbox(
            model,
            "  made_up: {stage: synthesize, from: data, formula: (20 - 3 * level + a + b) * release, target: time}
  fitted: {stage: learn, from: made_up}
  best: {stage: recommend, from: fitted, count: 1}",
        );
        let best = sandbox.show("best");
        assert_eq!((configurations(&best), best[0].get("release")), (vec![[0, 0, 4]], None));
    }
}

#[test]
fn extremes_leave_out_no_context() {
    let sandbox = sandbox("", "  ends: {stage: encode, from: data, encoding: extremes}");
    let ends = sandbox.show("ends");
    assert_eq!(
        ends.iter().map(|row| number(row, "release") as u8).sorted().dedup().collect_vec(),
        [1, 2, 3]
    );
}

//! `discover` reports no subgroups that are not there.

use itertools::Itertools;
use serde_json::Value;

use crate::support::{STUDY, Sandbox, number};

fn with_data(formula: &str, trials: usize, steps: &str) -> Sandbox {
    let last = trials - 1;
    Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {{options: [a, b, c, d, e, f, {{x: [1, 2, 4, 8], y: [1, 2, 3]}}]}}}}
  data: {{stage: synthesize, from: space, formula: {formula}, noise: 0.1, sweep: {{seed: {{first: 0, last: {last}}}}}}}
  drawn: {{stage: sample, from: data, size: 50}}
{steps}"
    ))
}

/// The most data sets with a rule, under any value of the swept `parameter`.
fn most_with_findings(rows: &[Value], parameter: &str) -> usize {
    let cells = rows.iter().map(|row| (row[parameter].to_string(), row["data.seed"].as_u64()));
    cells.unique().counts_by(|(value, _)| value).into_values().max().unwrap_or(0)
}

#[test]
fn search_rarely_finds_subgroups_in_noise_or_in_a_prediction_of_it() {
    let sandbox = with_data(
        "100 + 0 * a",
        100,
        "  direct: {stage: discover, from: data, sweep: {quality: [kl, mean-shift, mann-whitney]}}
  small: {stage: discover, from: drawn, sweep: {quality: [kl, mean-shift, mann-whitney]}}
  model: {stage: learn, from: drawn, sweep: {method: [cart, random-forest, ridge]}}
  predicted: {stage: predict, from: model}
  found: {stage: discover, from: predicted}",
    );
    sandbox.knobwise(&["run", STUDY]).succeeds().says("no option has an effect beyond chance");
    for (step, parameter) in
        [("direct", "direct.quality"), ("small", "small.quality"), ("found", "model.method")]
    {
        let findings = most_with_findings(&sandbox.show(step), parameter);
        assert!(findings <= 7, "{step}: {findings} of 100");
    }
}

#[test]
fn rules_on_a_prediction_name_the_options_that_matter() {
    let sandbox = with_data(
        "100 + 100 * a",
        20,
        "  model: {stage: learn, from: drawn, method: random-forest}
  predicted: {stage: predict, from: model}
  found: {stage: discover, from: predicted}",
    );
    sandbox.run(&[]);
    let rows = sandbox.show("found");
    let (real, invented): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|row| row["rule"] == "a == 0" || row["rule"] == "a == 1");
    assert!(real.len() >= 34 && most_with_findings(&invented, "") <= 3, "{invented:#?}");
}

#[test]
fn the_default_learner_is_sure_of_real_rules_and_has_none_for_noise() {
    let steps = "  model: {stage: learn, from: drawn}
  predicted: {stage: predict, from: model}
  found: {stage: discover, from: predicted}";
    let rows = |formula| {
        let sandbox = with_data(formula, 12, steps);
        sandbox.run(&[]);
        sandbox.show("found")
    };
    assert!(most_with_findings(&rows("100 + 0 * a"), "") <= 1);
    let (real, invented): (Vec<_>, Vec<_>) = rows("100 + 100 * a")
        .into_iter()
        .partition(|row| row["rule"] == "a == 0" || row["rule"] == "a == 1");
    assert!(real.len() == 24 && most_with_findings(&invented, "") <= 2, "{invented:#?}");
    assert!(real.iter().all(|row| number(row, "confidence") > 0.7), "{real:#?}");
}

#[test]
fn a_prediction_without_subgroups_has_the_column_confidence() {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: [a, b, c, d, e, f]}}
  data: {stage: synthesize, from: space, formula: 100 + 50 * a}
  drawn: {stage: sample, from: data, size: 3}
  model: {stage: learn, from: drawn}
  predicted: {stage: predict, from: model}
  found: {stage: discover, from: predicted}",
    );
    sandbox.run(&[]);
    let table = sandbox.read("results/study/found.csv");
    assert!(table.lines().count() == 1 && table.contains(",confidence,"), "{table}");
}

#[test]
fn a_target_with_exact_ties_has_the_same_subgroups_in_a_good_prediction() {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: [a, idle, spare, {n: [1, 2, 5, 10, 20, 50, 100]}, {w: [3, 4, 5, 6]}]}}
  data: {stage: synthesize, from: space, formula: 20 + 3 * log(n) - w + 0.3 * a}
  reference: {stage: discover, from: data}
  drawn: {stage: sample, from: data, size: 170, sweep: {seed: [0, 1, 2]}}
  model: {stage: learn, from: drawn}
  predicted: {stage: predict, from: model}
  found: {stage: discover, from: predicted}
  pairs: {stage: match, from: [found, reference], rows: all}
  score: {stage: score, from: pairs}",
    );
    sandbox.run(&[]);
    let recovered =
        Vec::from_iter(sandbox.show("score").iter().map(|row| number(row, "recovered")));
    assert_eq!(recovered, [5.0; 3]);
}

#[test]
fn syflow_keeps_its_rules_and_says_which_exceed_chance() {
    let steps = "  model: {stage: learn, from: drawn, method: cart}
  predicted: {stage: predict, from: model}
  direct: {stage: discover, from: data, method: syflow, subgroups: 2}
  found: {stage: discover, from: predicted, method: syflow, subgroups: 2}";
    for (formula, is_real) in [("100 + 0 * a", false), ("100 + 100 * a", true)] {
        let sandbox = with_data(formula, 5, steps);
        sandbox.run(&[]);
        for rows in ["direct", "found"].map(|step| sandbox.show(step)) {
            let verdicts = rows.iter().map(|row| row["beyond_chance"].as_bool().unwrap());
            assert_eq!(verdicts.max(), Some(is_real), "{rows:#?}");
        }
    }
}

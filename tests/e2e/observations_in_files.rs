//! What counts as one observation in a table that does not record where its rows came from.

use itertools::{Itertools, iproduct};

use crate::statistics::study;
use crate::support::{STUDY, Sandbox, number};

fn counts(sandbox: &Sandbox, step: &str) -> Vec<f64> {
    sandbox.show(step).iter().map(|row| number(row, "n")).collect()
}

/// The counts of a ranking by the first column. The two others have `sizes` values each.
fn ranked(header: &str, sizes: [u32; 2], mape: fn(u32, u32, u32) -> f64) -> Vec<f64> {
    let rows = iproduct!(0..2, 0..sizes[0], 0..sizes[1]).map(|(treatment, outer, inner)| {
        format!("t{treatment},{outer},{inner},{:.2}\n", mape(treatment, outer, inner))
    });
    let compare = header.split(',').next().unwrap();
    let csv = format!("{header},mape\n{}", rows.collect::<String>());
    let sandbox = study(&csv, &format!("stage: rank, metric: mape, compare: {compare}"));
    sandbox.run(&[]);
    counts(&sandbox, "out")
}

fn varied(treatment: u32, outer: u32, inner: u32) -> f64 {
    f64::from(10 * treatment + outer) + 5.3 + 0.02 * f64::from(inner)
}

#[test]
fn a_learners_seeds_repeat_a_learner_but_not_a_sampler() {
    assert_eq!(ranked("sampler,sample_seed,learner_seed", [1, 6], varied), [1.0; 2]);
    assert_eq!(ranked("sampler,seed,model_seed", [4, 6], varied), [4.0; 2]);
    assert_eq!(ranked("sampler,run,learner", [4, 6], varied), [4.0; 2]);
    assert_eq!(ranked("method,sample_seed,learner_seed", [1, 6], varied), [6.0; 2]);
    assert_eq!(ranked("method,sample_seed,learner_seed", [4, 6], varied), [4.0; 2]);
}

#[test]
fn of_two_seeds_the_one_that_matters_more_counts_and_cases_stay_apart() {
    assert_eq!(ranked("method,seed_a,seed_b", [4, 6], varied), [4.0; 2]);
    assert_eq!(ranked("method,seed,sample_size", [4, 6], varied), [4.0; 2]);
    assert_eq!(ranked("sampler,system,seed", [4, 6], varied), [24.0; 2]);
    assert_eq!(ranked("sampler,model,seed", [4, 6], varied), [24.0; 2]);
}

#[test]
fn rounded_copies_count_once_if_the_other_treatment_shows_that_they_would_vary() {
    let copied = |treatment, system, seed| varied(treatment, system + 3 * seed * treatment, 0);
    assert_eq!(ranked("method,system,seed", [1, 8], copied), [1.0, 8.0]);
    assert_eq!(ranked("method,system,run", [3, 8], copied), [3.0, 24.0]);
    let coarse = |treatment, _, run| 0.01 + f64::from(treatment) * varied(0, 0, run);
    assert_eq!(ranked("method,system,run", [1, 8], coarse), [8.0; 2]);
    let perfect = |treatment, _, seed| 1.0 + f64::from(treatment * seed) / 4.0;
    assert_eq!(ranked("method,system,seed", [1, 8], perfect), [8.0; 2]);
}

#[test]
fn an_export_a_summary_and_a_commands_table_are_counted_like_their_study() {
    let sandbox = Sandbox::with_study(
        "steps:
  data: {stage: synthesize, system: dataset-3, noise: 0.1}
  s: {stage: sample, from: data, size: 20, sweep: [{method: random, seed: [0, 1, 2, 3]}, {method: solver, order: fixed, seed: [0, 1, 2, 3]}]}
  l: {stage: learn, from: s, method: random-forest, trees: 4, sweep: {seed: [0, 1, 2]}}
  error: {stage: score, from: l}
  summary: {stage: summarize, from: error, metric: [mape, mae], by: [s.method, s.seed, l.seed], statistics: mean}
  passed: {stage: command, method: table, from: error, command: [cp, '{input}', '{output}']}
  direct: {stage: rank, from: error, metric: mape, compare: s.method}
  summarized: {stage: rank, from: summary, metric: mape, compare: s.method}
  commanded: {stage: rank, from: passed, metric: mape, compare: s.method}
  exported: {stage: rank, from: error, metric: mape, compare: [s.method]}",
    );
    sandbox.run(&[]);
    sandbox.write(
        "error.csv",
        sandbox.knobwise(&["show", STUDY, "error", "--format", "csv"]).succeeds().stdout,
    );
    let from_file = "file: {stage: table, file: error.csv}\n  exported: {stage: rank, from: file";
    sandbox.edit(STUDY, "exported: {stage: rank, from: error", from_file).run(&[]);
    let direct = counts(&sandbox, "direct");
    assert_eq!(direct.iter().copied().sorted_by(f64::total_cmp).collect_vec(), [1.0, 4.0]);
    for step in ["summarized", "commanded", "exported"] {
        assert_eq!(counts(&sandbox, step), direct, "{step}");
    }
}

//! What counts as one observation: seeds, copies and single runs.

use itertools::Itertools;
use serde_json::Value;

use crate::statistics::study;
use crate::support::{STUDY, Sandbox, number};

/// Pure noise in `trials` data sets, so that no sampler is better. `steps` end in `error`.
fn noise(trials: usize, steps: &str) -> Sandbox {
    let last = trials - 1;
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {{options: [a, b, c, d, e, f, g]}}}}
  data: {{stage: synthesize, from: space, formula: 100 + 0 * a, noise: 0.1, sweep: {{seed: {{first: 0, last: {last}}}}}}}
  error: {{stage: score, from: model}}
{steps}"
    ));
    sandbox.run(&[]);
    sandbox
}

fn column(sandbox: &Sandbox, step: &str, name: &str) -> Vec<f64> {
    sandbox.show(step).iter().map(|row| number(row, name)).collect()
}

fn counts(sandbox: &Sandbox, step: &str) -> Vec<f64> {
    column(sandbox, step, "n").into_iter().sorted_by(f64::total_cmp).collect()
}

const CONTESTS: &str = "
  ranking: {stage: rank, from: error, metric: mape, compare: drawn.method, within: data.seed}
  tested:
    {stage: test, from: error, metric: mape, compare: drawn.method, within: data.seed, correction: none}
  paired:
    {stage: test, from: error, metric: mape, compare: drawn.method, within: data.seed, correction: none, method: wilcoxon}";

#[track_caller]
fn assert_few_findings(sandbox: &Sandbox) {
    let found =
        |step, is_found: fn(&&Value) -> bool| sandbox.show(step).iter().filter(is_found).count();
    let is_significant = |row: &&Value| row["significant"] == true;
    let findings = [
        found("ranking", |row| row["group"] == 2),
        found("tested", is_significant),
        found("paired", is_significant),
    ];
    println!("{findings:?} of 400");
    assert!(findings.iter().all(|&count| count <= 28), "{findings:?} of 400");
}

#[test]
fn a_learners_seeds_do_not_separate_equal_samplers() {
    let steps = "
  drawn: {stage: sample, from: data, size: 12, sweep: {method: [random, distance]}}
  model: {stage: learn, from: drawn, method: random-forest, trees: 8, sweep: {seed: {first: 0, last: 7}}}";
    let sandbox = noise(400, &format!("{steps}{CONTESTS}"));
    assert_eq!(counts(&sandbox, "ranking"), [1.0; 800]);
    assert_few_findings(&sandbox);
}

#[test]
fn a_sampler_that_ignores_its_seed_is_observed_once() {
    let steps = "
  drawn: {stage: sample, from: data, size: 12, sweep: [{method: random, seed: &seeds {first: 0, last: 11}}, {method: solver, order: fixed, seed: *seeds}]}
  model: {stage: learn, from: drawn, method: ridge, alpha: 1e9}";
    let sandbox = noise(400, &format!("{steps}{CONTESTS}"));
    assert_eq!(counts(&sandbox, "ranking"), [[1.0; 400], [12.0; 400]].concat());
    assert_few_findings(&sandbox);
}

#[test]
fn samples_of_one_seed_are_one_observation_whatever_their_size_and_encoding() {
    let steps = "
  coded: {stage: encode, from: data, sweep: {encoding: [numeric, one-hot]}}
  drawn: {stage: sample, from: coded, sweep: {method: [random, distance], size: [12, 16, 20], seed: [0, 1, 2, 3]}}
  model: {stage: learn, from: drawn, method: ridge, alpha: 1e9}
  sizes: {stage: rank, from: error, metric: mape, compare: drawn.size, where: data.seed == 0}";
    let sandbox = noise(400, &format!("{steps}{CONTESTS}"));
    assert_eq!(counts(&sandbox, "ranking"), [4.0; 800]);
    assert_eq!(counts(&sandbox, "sizes"), [8.0; 3]);
    assert_few_findings(&sandbox);
}

#[test]
fn the_outermost_draw_that_is_repeated_is_the_observation() {
    let sandbox = noise(
        2,
        "
  drawn: {stage: sample, from: data, size: 20, sweep: {method: [random, distance], seed: [0, 1, 2, 3]}}
  model:
    stage: learn
    from: drawn
    sweep:
      - {method: random-forest, trees: 4, seed: [0, 1, 2]}
      - {method: ridge}
  samplers: {stage: rank, from: error, metric: mape, compare: drawn.method, within: data.seed}
  pooled: {stage: rank, from: error, metric: mape, compare: drawn.method}
  learners: {stage: rank, from: error, metric: mape, compare: model.method, within: [data.seed, drawn.method]}
  paired: {stage: test, method: wilcoxon, from: error, metric: mape, compare: model.method, within: [data.seed, drawn.method]}
  one_sample: {stage: rank, from: error, metric: mape, compare: model.method, where: data.seed == 0 and drawn.seed == 0 and drawn.method == 'random'}
  by_hand: {stage: rank, from: error, metric: mape, compare: drawn.method, within: data.seed, average: model}
  half_by_hand: {stage: rank, from: error, metric: mape, compare: drawn.method, within: data.seed, average: drawn.seed}
  described: {stage: summarize, from: error, metric: mape, by: [data.seed, drawn.method], statistics: [count, interval]}
  averaged: {stage: summarize, from: error, metric: mape, by: [data.seed, drawn.method], statistics: interval, average: model}",
    );
    assert_eq!(counts(&sandbox, "samplers"), [4.0; 4]);
    assert_eq!(sandbox.show("samplers"), sandbox.show("by_hand"));
    assert_eq!(counts(&sandbox, "pooled"), [2.0; 2]);
    assert_eq!(counts(&sandbox, "learners"), [4.0; 8]);
    assert_eq!(column(&sandbox, "paired", "n_first"), [4.0; 4]);
    assert_eq!(counts(&sandbox, "one_sample"), [1.0, 3.0]);
    assert_eq!(counts(&sandbox, "half_by_hand"), [1.0; 4]);
    assert_eq!(column(&sandbox, "described", "count"), [16.0; 4]);
    assert_eq!(column(&sandbox, "described", "low"), column(&sandbox, "averaged", "low"));
}

#[test]
fn samples_repeat_a_step_before_them_that_draws_nothing_but_not_another_branch() {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: {a: [false, true], b: [false, true], c: [false, true], x: [1, 2, 3, 4, 5], y: [1, 2, 3, 4]}}}
  data: {stage: synthesize, from: space, formula: 10 + a + x * y, noise: 0.1}
  coded: {stage: encode, from: data, sweep: {encoding: [numeric, one-hot]}}
  switches: {stage: sample, from: coded, options: [a, b, c], size: 3, sweep: {seed: [0, 1, 2, 3, 4]}}
  knobs: {stage: sample, from: coded, options: numeric, size: 6, sweep: {method: [random, distance]}}
  joined: {stage: cartesian-join, from: [switches, knobs]}
  model: {stage: learn, from: joined, method: ridge}
  error: {stage: score, from: model}
  encodings: {stage: rank, from: error, metric: mape, compare: coded.encoding, within: knobs.method}
  samplers: {stage: rank, from: error, metric: mape, compare: knobs.method, within: coded.encoding}",
    );
    sandbox.run(&[]);
    assert_eq!(counts(&sandbox, "encodings"), [5.0; 4]);
    assert_eq!(counts(&sandbox, "samplers"), [1.0; 4]);
}

#[test]
fn summaries_and_figures_count_copies_once_and_equal_values_each() {
    let sandbox = noise(
        1,
        "
  drawn: {stage: sample, from: data, size: 20, sweep: [{method: random, seed: [0, 1, 2, 3]}, {method: solver, order: fixed, seed: [0, 1, 2, 3]}]}
  model: {stage: learn, from: drawn, method: random-forest, trees: 2, max_features: all, bootstrap: false, max_depth: 1, sweep: {seed: [0, 1]}}
  sizes: {stage: summarize, from: error, metric: train_rows, by: drawn.method, total: drawn.method, statistics: count}
  equal: {stage: rank, from: error, metric: train_rows, compare: drawn.method}
  figure: {stage: plot, from: error, method: point, x: drawn.method, y: mape}",
    );
    assert_eq!(column(&sandbox, "sizes", "count"), [4.0, 1.0, 5.0]);
    assert_eq!(counts(&sandbox, "equal"), [1.0, 4.0]);
    assert_eq!(counts(&sandbox, "figure"), [1.0, 4.0]);
}

#[test]
fn a_file_has_copies_only_where_all_seeds_give_one_long_number() {
    let row = |seed| format!("count,{seed},3\nround,{seed},0.25\ncopied,{seed},8.12437961\n");
    let csv = "method,seed,mape\n".to_owned() + &(0..5).map(row).collect::<String>();
    let sandbox = study(&csv, "stage: rank, metric: mape, compare: method");
    sandbox.run(&[]);
    assert_eq!(column(&sandbox, "out", "n"), [5.0, 5.0, 1.0]);
}

/// Each run prints `v` hundreds plus a count of all runs so far.
fn campaign(measure: &str, steps: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {{options: {{v: [1, 5]}}}}}}
  m: {{stage: measure, from: space, command: [sh, run.sh, '{{v}}'], files: [run.sh], parse: {{cost: '(\\d+)'}}, {measure}}}
{steps}"
    ));
    sandbox.write("run.sh", "echo >> calls; echo $(($1 * 100 + $(wc -l < calls)))");
    sandbox.run(&[]);
    sandbox
}

#[test]
fn every_run_is_an_observation() {
    let sandbox = campaign(
        "repeat: 20",
        "
  tested: {stage: test, from: m, metric: cost, compare: v}
  paired: {stage: test, from: m, metric: cost, compare: v, method: wilcoxon}
  ranking: {stage: rank, from: m, metric: cost, compare: v, better: lower}
  figure: {stage: plot, from: m, method: point, x: v, y: cost}
  spread: {stage: summarize, from: m, metric: cost_sd, statistics: count}",
    );
    for step in ["tested", "paired"] {
        assert_eq!(column(&sandbox, step, "n_first"), [20.0]);
        assert!(column(&sandbox, step, "p")[0] < 1e-4);
    }
    assert!(column(&sandbox, "tested", "p")[0] < 1e-6);
    assert_eq!(column(&sandbox, "ranking", "group"), [1.0, 2.0]);
    assert_eq!(counts(&sandbox, "figure"), [20.0; 2]);
    assert_eq!(column(&sandbox, "spread", "count"), [2.0]);
}

#[test]
fn a_stored_run_counts_once_however_many_cells_show_it() {
    let sandbox = campaign(
        "sweep: {repeat: [1, 3], seed: {first: 0, last: 9}}",
        "
  ranking: {stage: rank, from: m, metric: cost, compare: v, better: lower}
  apart: {stage: rank, from: m, metric: cost, compare: v, better: lower, within: m.repeat}
  paired: {stage: test, from: m, metric: cost, compare: v, method: wilcoxon}
  described: {stage: summarize, from: m, metric: cost, by: m.seed, total: m.seed, statistics: count}",
    );
    assert_eq!(sandbox.read("calls").len(), 6);
    assert_eq!(counts(&sandbox, "ranking"), [3.0; 2]);
    assert_eq!(counts(&sandbox, "apart"), [1.0, 1.0, 3.0, 3.0]);
    assert_eq!(column(&sandbox, "paired", "n_first"), [3.0]);
    assert_eq!(column(&sandbox, "described", "count"), [6.0; 11]);
}

#[test]
fn a_count_follows_an_edit_that_makes_cells_copies() {
    let sandbox = noise(
        1,
        "
  drawn: {stage: sample, from: data, size: 20, sweep: {seed: [0, 1, 2]}}
  model: {stage: learn, from: drawn, method: ridge}
  sizes: {stage: summarize, from: error, metric: train_rows, statistics: count}",
    );
    assert_eq!(column(&sandbox, "sizes", "count"), [3.0]);
    assert_eq!(sandbox.ran(&[]), "");
    sandbox.edit(STUDY, "size: 20,", "size: 20, method: solver, order: fixed,").run(&[]);
    assert_eq!(column(&sandbox, "sizes", "count"), [1.0]);
}

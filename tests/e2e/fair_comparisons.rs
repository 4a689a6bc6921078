//! Failing never pays, a bad treatment hides nothing, and pairs are judged as pairs.

use serde_json::{Value, json};

use crate::statistics::study;
use crate::support::{STUDY, Sandbox, number, shared};

fn fields(rows: &[Value], names: &[&str]) -> Value {
    rows.iter().map(|row| names.iter().map(|name| row[name].clone()).collect::<Value>()).collect()
}

fn rows(csv: &str, settings: &str) -> Vec<Value> {
    let sandbox = study(csv, settings);
    sandbox.run(&[]);
    sandbox.show("out")
}

#[test]
fn a_learner_that_fails_on_the_hard_data_sets_does_not_win() {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: [a, b, c, d, e, f, g, h]}}
  data: {stage: synthesize, from: space, formula: 100 + 5 * a, clamp: false, sweep: {noise: [0.1, 3], seed: {first: 0, last: 14}}}
  drawn: {stage: sample, from: data, size: 40}
  model: {stage: learn, from: drawn, method: ridge, sweep: {transform: [none, log]}}
  error: {stage: score, from: model}
  ranking: {stage: rank, from: error, metric: mae, compare: model.transform}
  averaged: {stage: rank, from: error, metric: mae, compare: model.transform, average: data.noise}
  tested: {stage: test, from: error, metric: mae, compare: model.transform}",
    );
    sandbox
        .knobwise(&["run", STUDY])
        .exits(1)
        .says("the cases that all have, which leaves out 15 rows");
    for step in ["ranking", "averaged"] {
        assert_eq!(fields(&sandbox.show(step), &["n", "group"]), json!([[15, 1], [15, 1]]));
    }
    assert_eq!(fields(&sandbox.show("tested"), &["n_first", "significant"]), json!([[15, false]]));
}

#[test]
fn the_cases_that_a_grid_leaves_out_for_one_treatment_count_for_none() {
    let ranking = |drawn: &str, model: &str, compare: &str| {
        Sandbox::with_study(&format!(
            "steps:
  space: {{stage: load, model: {{options: [a, b, c, d, e, f, g, h]}}}}
  data: {{stage: synthesize, from: space, formula: 100 + 5 * a, sweep: {{noise: [0.1, 1, 3]}}}}
  drawn: {{stage: sample, from: data, size: 40, sweep: {drawn}}}
  model: {{stage: learn, from: drawn, sweep: {model}}}
  error: {{stage: score, from: model}}
  out: {{stage: rank, from: error, metric: mae, compare: {compare}}}"
        ))
    };
    let ranked = |sandbox: Sandbox| {
        sandbox.run(&[]);
        sandbox.show("out")
    };
    let (seeds, cart) = ("{seed: [0, 1, 2]}", "{method: [cart]}");
    let limited = |cart: &str, ridge: &str| {
        format!(
            "[{{when: {{data.noise: {cart}}}, method: cart}}, {{when: {{data.noise: {ridge}}}, method: ridge}}]"
        )
    };
    let means =
        |model: &str| fields(&ranked(ranking(seeds, model, "model.method")), &["n", "mean"]);
    let common = means(&limited("1", "1"));
    assert_eq!(means(&limited("[0.1, 1, 3]", "1")), common);
    assert_eq!(means(&limited("[0.1, 1]", "[1, 3]")), common);
    ranking(seeds, &limited("0.1", "3"), "model.method")
        .knobwise(&["run", STUDY])
        .exits(1)
        .says("no case has a value of `mae`");

    // A later step leaves a case out.
    let samplers = "{method: [random, distance], seed: [0, 1, 2]}";
    let means = |model| fields(&ranked(ranking(samplers, model, "drawn.method")), &["n", "mean"]);
    assert_eq!(
        means("[{method: cart}, {when: {drawn.method: random}, method: ridge}]"),
        means(cart)
    );
}

#[test]
fn a_program_that_crashes_on_the_large_input_does_not_win() {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: {tool: [1, 2], size: [10, 20, 900]}}}
  m: {stage: measure, from: space, command: [sh, run.sh, '{tool}', '{size}'], files: [run.sh], parse: {cost: '(\\d+)'}, repeat: 2}
  ranking: {stage: rank, from: m, metric: cost, compare: tool, better: lower, method: mean}
  drawn: {stage: sample, from: m, method: all}
  sampled: {stage: rank, from: drawn, metric: cost, compare: tool, better: lower, method: mean}",
    );
    sandbox.write("run.sh", "[ $1$2 != 2900 ] && echo $(($1 + $2))").run(&[]);
    let ranked = fields(&sandbox.show("ranking"), &["tool", "n", "mean"]);
    assert_eq!(ranked, json!([[1, 4, 16.0], [2, 4, 17.0]]));
    assert_eq!(fields(&sandbox.show("sampled"), &["tool", "n", "mean"]), ranked);
}

#[test]
fn the_cases_that_a_file_lacks_or_leaves_empty_count_for_no_treatment() {
    let common =
        "method,system,seed,mape\na,x,0,1\na,x,1,2\na,y,0,90\na,y,1,91\nb,x,0,2\nb,x,1,3\n";
    let rank = "stage: rank, metric: mape, compare: method";
    for rest in ["", "b,y,0,\nb,y,1,\n"] {
        let ranked = rows(&format!("{common}{rest}"), rank);
        assert_eq!(
            fields(&ranked, &["method", "n", "mean"]),
            json!([["a", 2, 1.5], ["b", 2, 2.5]])
        );
    }
    // Fewer seeds are no failure, and neither is an outcome that one treatment never has.
    let csv = "method,ending,seed,mape\na,ok,0,1\na,ok,1,2\nb,ok,0,2\nb,ok,1,3\nb,slow,2,7\n";
    assert_eq!(fields(&rows(csv, rank), &["n"]), json!([[2], [3]]));

    let sandbox = study("method,system,mape\na,x,1\na,y,\nb,x,\nb,y,2\n", rank);
    sandbox.knobwise(&["run", STUDY]).exits(1).says("no case has a value of `mape`");
}

#[test]
fn a_files_cases_are_found_beside_ids_as_fractions_and_without_seeds() {
    let runs = [
        ("a", 0.5, 1),
        ("a", 0.5, 2),
        ("a", 1.5, 90),
        ("a", 1.5, 91),
        ("b", 0.5, 2),
        ("b", 0.5, 3),
    ];
    let ranked = |header: &str, row: fn(usize, &str, f64) -> String, rest: &str| {
        let line = |(id, (method, case, mape))| format!("{},{mape}\n", row(id, method, case));
        let lines: String = runs.into_iter().enumerate().map(line).collect();
        let csv = format!("{header},mape\n{lines}{rest}");
        let ranked = rows(&csv, "stage: rank, metric: mape, compare: method");
        assert_eq!(fields(&ranked, &["n", "mean"]), json!([[2, 1.5], [2, 2.5]]), "{csv}");
    };
    ranked("method,noise,seed", |id, method, case| format!("{method},{case},{}", id % 2), "");
    ranked("method,system", |_, method, case| format!("{method},s{case}"), "");
    for rest in ["", "r8,b,s1.5,\nr9,b,s1.5,\n"] {
        ranked("id,method,system", |id, method, case| format!("r{id},{method},s{case}"), rest);
    }
}

#[test]
fn a_bad_treatment_does_not_mask_the_others_unless_the_pooled_test_is_named() {
    let row = |seed: i32| {
        let wobble = f64::from(seed % 3 - 1);
        [("a", 2.0, 0.1), ("b", 4.0, 0.1), ("c", 300.0, 100.0)]
            .map(|(name, mean, spread)| format!("{name},{seed},{}\n", mean + spread * wobble))
            .concat()
    };
    let csv = "method,seed,mape\n".to_owned() + &(0..30).map(row).collect::<String>();
    let groups = |more| {
        fields(
            &rows(&csv, &format!("stage: rank, metric: mape, compare: method{more}")),
            &["group"],
        )
    };
    assert_eq!(groups(""), json!([[1], [2], [3]]));
    assert_eq!(groups(", method: scott-knott"), json!([[1], [1], [2]]));
}

#[test]
#[ignore = "needs ../shared"]
fn ridge_does_not_change_the_groups_of_better_learners_on_published_data() {
    let text = std::fs::read_to_string(shared("faults/rank-masked-real/study.yaml")).unwrap();
    let sandbox =
        Sandbox::with_study(&text.replace("../../data", shared("data").to_str().unwrap()));
    sandbox.run(&[]);
    let groups = |step| {
        let mut rows = sandbox.show(step);
        rows.retain(|row| row["model.method"] != "ridge");
        fields(&rows, &["data.system", "model.method", "group"])
    };
    assert_eq!(groups("with_ridge"), groups("without"));
}

#[test]
fn ties_of_a_paired_test_do_not_depend_on_the_unit() {
    let old = [88, 83, 81, 85, 92, 79, 86, 90, 84, 87];
    let gains = [1, 1, -1, 2, 2, -1, 3, 1, 2, 2];
    let mut csv = "method,seed,percent,share\n".to_owned();
    for (seed, (old, gain)) in old.into_iter().zip(gains).enumerate() {
        csv += &format!("old,{seed},{old},0.{old}\nnew,{seed},{0},0.{0}\n", old + gain);
    }
    let test = "stage: test, method: wilcoxon, compare: method, pair: seed, sweep: {metric: [share, percent]}";
    let tests = rows(&csv, test);
    // The five differences of 1 share the rank 3, and two of them are losses.
    assert_eq!(fields(&tests, &["statistic"]), json!([[6.0], [6.0]]));
    assert_eq!(tests[0]["p"], tests[1]["p"]);
}

#[test]
fn a_published_table_has_the_whole_fact_of_each_note_and_none_of_its_advice() {
    let csv = "method,system,mape\na,x; y,1\nb,x; y,2\n";
    let sandbox = study(csv, "stage: rank, metric: mape, compare: method, within: system");
    sandbox.knobwise(&["run", STUDY]).succeeds().says("repeat what is compared");
    let table = sandbox.read("results/study/out.md");
    assert!(
        table.contains("so noise cannot be estimated.") && !table.contains("repeat"),
        "{table}"
    );
}

#[test]
fn a_uniform_slow_down_is_the_largest_paired_effect() {
    let row =
        |at| format!("c{at},old,{}\nc{at},new,{}\n", 1.1_f64.powi(at), 1.3 * 1.1_f64.powi(at));
    let csv = "cfg,rev,time\n".to_owned() + &(1..=100).map(row).collect::<String>();
    let test = "stage: test, metric: time, compare: rev, pair: cfg, method";
    for (more, delta) in [("", -1.0), (", against: old", 1.0)] {
        let tests = rows(&csv, &format!("{test}: wilcoxon{more}"));
        assert_eq!(fields(&tests, &["cliffs_delta", "magnitude"]), json!([[delta, "large"]]));
        assert!((number(&tests[0], "change") - 30.0).abs() < 1e-9);
    }
    assert_eq!(rows(&csv, &format!("{test}: friedman"))[0]["kendall_w"], 1.0);
}

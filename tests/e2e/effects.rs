//! `explain`: signed effects from measurements, and the terms of a formula.

use knobwise_numeric::Random;
use serde_json::Value;

use crate::support::{Sandbox, number, shared};

/// `cache` saves a fifth everywhere, and `sync` costs half more on one host. `idle` is large on
/// the slow host.
fn log(steps: &str) -> Sandbox {
    let random = &mut Random::new(0, "log");
    let row = |_| {
        let [host, cache, sync, threads, idle] = [3, 2, 2, 40, 100].map(|most| random.below(most));
        let factor = |is_on: bool, factor: f64| if is_on { factor } else { 1.0 };
        let time = (1.0 + (threads as f64 - 20.0).powi(2) / 200.0)
            * factor(cache == 1, 0.8)
            * factor(host == 2, 3.0)
            * factor(sync == 1 && host == 0, 1.5)
            * (0.04 * random.normal()).exp();
        format!("h{host},{cache},{sync},{},{},{time}\n", threads + 1, idle + 40 * host)
    };
    let rows: String = (0..300).map(row).collect();
    let load = "{stage: load, measurements: log.csv, context: host, target: time}";
    let sandbox = Sandbox::with_study(&format!("steps:\n  data: {load}\n{steps}"));
    sandbox.write("log.csv", format!("host,cache,sync,threads,idle,time\n{rows}"));
    sandbox
}

fn of<'a>(rows: &'a [Value], option: &str) -> &'a Value {
    rows.iter().find(|row| row["option"] == option).unwrap()
}

#[test]
fn effects_have_a_direction_and_the_host_is_held_fixed() {
    let sandbox = log("  effects: {stage: explain, from: data}
  model: {stage: learn, from: data, method: random-forest}
  of_model: {stage: explain, from: model}");
    sandbox.run(&[]);
    for rows in ["effects", "of_model"].map(|step| sandbox.show(step)) {
        assert_eq!(rows.len(), 4);
        let cache = of(&rows, "cache");
        assert_eq!([&cache["effect"], &cache["after"], &cache["best"]], ["lower", "on", "on"]);
        assert!(number(cache, "low") < -20.0 && -20.0 < number(cache, "high"));
        assert!(cache["depends_on"].is_null());
        assert_eq!(of(&rows, "sync")["depends_on"], "host");
        assert_eq!(rows[3]["option"], "idle");
        assert_eq!(rows[3]["effect"], "no detectable effect");
        let (first, last) =
            of(&rows, "threads")["best"].as_str().unwrap().split_once(" to ").unwrap();
        let ends: [u32; 2] = [first, last].map(|end| end.parse().unwrap());
        assert!((10..=21).contains(&ends[0]) && (21..=32).contains(&ends[1]), "{ends:?}");
    }
    assert_eq!(number(&sandbox.show("of_model")[3], "importance"), 0.0);
    assert!(
        sandbox
            .read("results/study/report.html")
            .contains("No detectable effect: <code>idle</code>.")
    );
}

#[test]
fn each_context_gets_its_own_change_and_a_figure() {
    let sandbox = log("  each: {stage: explain, from: data, per: context}
  picture: {stage: plot, from: each, method: effects}");
    sandbox.run(&[]);
    let (rows, drawn) = (sandbox.show("each"), sandbox.show("picture"));
    // No host has both the least and the greatest values of `idle`, so it has no change to draw.
    let unknown = rows.iter().filter(|row| row["change"].is_null()).map(|row| &row["option"]);
    assert_eq!(unknown.collect::<Vec<_>>(), ["idle"; 3]);
    assert_eq!((rows.len(), drawn.len()), (12, 9));
    for row in rows.iter().filter(|row| row["option"] == "sync") {
        let truth = if row["context"] == "h0" { 50.0 } else { 0.0 };
        assert!((number(row, "change") - truth).abs() < 4.0, "{row}");
    }
    sandbox.edit("study.yaml", "context: host", "ignore: host, duplicates: mean");
    sandbox.knobwise(&["run", "study.yaml"]).says("the data have no context");
}

#[test]
fn repetitions_decide_a_design_of_two_configurations() {
    let sandbox = Sandbox::with_study(
        "steps:\n  data: {stage: load, measurements: runs.csv, target: time}\n  effects: {stage: explain, from: data}",
    );
    sandbox.write("runs.csv", "fast,time\n0,10.1\n0,9.9\n0,10\n1,5.1\n1,5\n1,4.9\n").run(&[]);
    assert_eq!(sandbox.show("effects")[0]["effect"], "lower");
    sandbox.write("runs.csv", "fast,time\n0,10\n1,5\n").run(&[]);
    assert_eq!(sandbox.show("effects")[0]["effect"], "unknown");
}

#[test]
fn the_terms_of_a_formula_are_rows() {
    let sandbox = Sandbox::with_study(
        "steps:
  data: {stage: load, measurements: runs.csv, target: time}
  model: {stage: learn, from: data, method: influence-model, stop_error: 0.01}
  terms: {stage: explain, from: model, method: terms}",
    );
    let row = |row| {
        format!("{},{},{}\n", row % 2, row / 2, 10 + 50 * (row % 2) + 3 * (row % 2) * (row / 2))
    };
    sandbox
        .write("runs.csv", format!("a,n,time\n{}", String::from_iter((0..12).map(row))))
        .run(&[]);
    let terms = sandbox.show("terms");
    let terms =
        terms.iter().map(|row| format!("{} {:.3}", row["term"], number(row, "coefficient")));
    assert_eq!(Vec::from_iter(terms), ["\"1\" 10.000", "\"a\" 50.000", "\"a * n\" 3.000"]);
    sandbox.edit("study.yaml", "influence-model, stop_error: 0.01", "knn");
    sandbox.knobwise(&["run", "study.yaml"]).says("the model is no formula");
}

#[test]
#[ignore = "needs ../shared"]
fn the_idle_options_of_a_production_log_have_no_detectable_effect() {
    let sandbox = Sandbox::new();
    for name in ["study.yaml", "prod.csv"] {
        let path = shared(&format!("faults/dummy-knobs-look-important/{name}"));
        sandbox.write(name, std::fs::read(path).unwrap());
    }
    sandbox.run(&[]);
    for rows in ["advised", "heldout"].map(|step| sandbox.show(step)) {
        assert_eq!(of(&rows, "threads")["effect"], "lower");
        for idle in ["timeout_ms", "gc_ratio"] {
            assert_eq!(of(&rows, idle)["effect"], "no detectable effect");
        }
    }
}

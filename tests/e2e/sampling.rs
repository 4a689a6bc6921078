//! `encode`, `sample`, `cartesian-join` and `knobwise model`.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{STUDY, Sandbox, number, shared};

const MODEL: &str = "
options:
  cache: optional
  log: optional
  ref: {mandatory: true, alternative: [ref_1, ref_5, ref_9]}
  threads: [1, 2, 4, 8]
constraints: [cache => threads > 1]
";

/// A study of `steps` after `data`, in which all valid rows are measured but those `lacking`.
fn sandbox(steps: &str, lacking: fn([u32; 4]) -> bool) -> Sandbox {
    let data = "data: {stage: load, model: model.yaml, measurements: times.csv, target: time}";
    let sandbox = Sandbox::with_study(&format!("steps:\n  {data}\n  {}", steps.trim()));
    let rows = itertools::iproduct!([0, 1], [0, 1], [1, 5, 9], [1, 2, 4, 8]).map(<[u32; 4]>::from);
    let rows = rows.filter(|&row| (row[0] == 0 || row[3] > 1) && !lacking(row));
    let lines = rows.map(|row| format!("{},{}\n", row.iter().join(","), row[2] * 10 + row[3]));
    sandbox
        .write("times.csv", format!("cache,log,ref,threads,time\n{}", lines.format("")))
        .write("model.yaml", MODEL);
    sandbox
}

fn run(steps: &str) -> Sandbox {
    let sandbox = sandbox(steps, |_| false);
    sandbox.run(&[]);
    sandbox
}

fn columns(row: &Value) -> String {
    row.as_object().unwrap().keys().join(" ")
}

#[test]
fn every_method_gives_measured_rows_on_models_and_on_bare_tables() {
    let steps = "
  drawn:
    stage: sample
    from: data
    sweep:
      - {method: [random, solver, distance, diversified-distance, d-optimal, latin-hypercube], size: 25%}
      - {method: [all, option-wise, negative-option-wise, t-option-wise, covering, full-factorial]}
      - {method: [one-factor-at-a-time, plackett-burman, box-behnken, central-composite]}";
    let sandbox = run(steps);
    let rows = sandbox.show("drawn");
    let time = |row: &Value| row["ref"].as_u64().unwrap() * 10 + row["threads"].as_u64().unwrap();
    assert!(rows.iter().all(|row| row["time"].as_f64() == Some(time(row) as f64)));
    let sizes = rows.iter().counts_by(|row| row["drawn.method"].as_str().unwrap());
    assert_eq!(
        (sizes.len(), sizes["all"], sizes["distance"], sizes["plackett-burman"]),
        (16, 42, 10, 9)
    );

    sandbox.edit(STUDY, "model: model.yaml, ", "").run(&[]);
    // The search for a covering array moves differently among listed rows.
    let comparable = |rows: Vec<Value>| {
        let (covering, others): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| row["drawn.method"] == "covering");
        (covering.len(), others)
    };
    assert_eq!(comparable(sandbox.show("drawn")), comparable(rows));
}

#[test]
fn a_sample_is_encoded_there_and_back_without_loss() {
    let sandbox = run("
  drawn: {stage: sample, from: data, size: 9}
  hot: {stage: encode, from: drawn, encoding: one-hot}
  back: {stage: encode, from: hot, encoding: numeric}
  mixed: {stage: encode, from: drawn, encoding: {ref: one-hot}, others: scaled}");
    assert_eq!(sandbox.show("back"), sandbox.show("drawn"));
    let one_hot =
        "cache log ref ref_1 ref_5 ref_9 threads threads_1 threads_2 threads_4 threads_8 time";
    assert_eq!(columns(&sandbox.show("hot")[0]), one_hot);
    for (mixed, plain) in sandbox.show("mixed").iter().zip(sandbox.show("drawn")) {
        assert_eq!(mixed[format!("ref_{}", plain["ref"])], 1);
        assert_eq!(
            mixed["threads"].as_f64(),
            plain["threads"].as_f64().map(|threads| (threads - 1.0) / 7.0)
        );
    }
}

#[test]
fn extremes_narrow_the_data_and_what_is_drawn_from_it() {
    let sandbox = run("
  ends: {stage: encode, from: data, encoding: extremes}
  drawn: {stage: sample, from: ends, size: 100%}
  knobs: {stage: sample, from: data, method: all, options: threads}
  part: {stage: encode, from: knobs, encoding: extremes}");
    sandbox.knobwise(&["run", STUDY]).says("left out 30 of 42 rows");
    assert_eq!(sandbox.show("drawn"), sandbox.show("ends"));
    assert_eq!(sandbox.show("part"), [json!({"threads": 0}), json!({"threads": 1})]);
}

#[test]
fn a_join_drops_invalid_rows_and_keeps_each_part_s_encoding() {
    let sandbox = run("
  hot: {stage: encode, from: data, encoding: one-hot}
  switches: {stage: sample, from: data, options: binary, method: option-wise}
  knobs: {stage: sample, from: hot, options: numeric, method: option-wise, ties: first}
  nothing: {stage: sample, from: data, options: [], size: 12}
  joined: {stage: cartesian-join, from: [switches, knobs, nothing]}");
    sandbox.knobwise(&["run", STUDY]).says("dropped 3 of 18 joined rows as invalid");
    assert_eq!(columns(&sandbox.show("switches")[0]), "cache log");
    let joined = sandbox.show("joined");
    assert_eq!(joined.len(), 15);
    assert!(
        joined
            .iter()
            .all(|row| row["time"].is_number() && (row["cache"] == 0 || row["threads_1"] == 0))
    );
}

#[test]
fn samples_are_united_and_sized_by_each_other() {
    let sandbox = run("
  pairs: {stage: sample, from: data, method: covering}
  alike: {stage: sample, from: data, size: {as: pairs}}
  both: {stage: sample, from: [pairs, alike], method: union}");
    let [pairs, alike, both] = ["pairs", "alike", "both"].map(|step| sandbox.show(step));
    assert_eq!(pairs.len(), alike.len());
    assert_eq!(both.len(), pairs.iter().chain(&alike).map(Value::to_string).unique().count());
}

#[test]
fn a_configuration_without_a_measurement_is_reported_and_not_swapped() {
    let sandbox =
        sandbox("drawn: {stage: sample, from: data, method: one-factor-at-a-time}", |row| {
            row[2] == 9
        });
    sandbox
        .knobwise(&["run", STUDY])
        .succeeds()
        .says("1 of the sample's 5 configurations have no measurement");
    let unmeasured =
        sandbox.show("drawn").into_iter().filter(|row| row["time"].is_null()).collect_vec();
    assert_eq!(unmeasured, [json!({"cache": 0, "log": 0, "ref": 9, "threads": 4, "time": null})]);
}

#[test]
fn impossible_requests_name_their_cure() {
    let cases = [
        ("stage: sample, size: 43", 1, "more than the 42 valid configurations"),
        ("stage: sample, size: 0.2", 2, "a share up to 100% (`20%`)"),
        ("stage: sample, size: [1, 2]", 2, "put it under `sweep`"),
        ("stage: sample, size: 2, options: [thread]", 1, "did you mean `threads`?"),
        ("stage: sample, method: one-factor-at-a-time, base: {ref: 2}", 1, "use one of 1, 5, 9"),
        ("stage: encode, encoding: onehot", 2, "did you mean `one-hot`?"),
        ("stage: encode, encoding: {log: scaled}", 1, "`log`, which is binary"),
    ];
    for (step, status, message) in cases {
        let sandbox = sandbox(&format!("bad: {{from: data, {step}}}"), |_| false);
        sandbox.knobwise(&["run", STUDY]).exits(status).says(message);
    }
}

#[test]
fn models_are_counted_and_converted() {
    let sandbox = Sandbox::new();
    sandbox.write("model.yaml", MODEL).write("bad.uvl", "features\n\ta\nconstraints\n\tb\n");
    for file in ["copy.uvl", "copy.xml", "copy.dimacs"] {
        sandbox.knobwise(&["model", "convert", "model.yaml", file]).succeeds();
        assert_eq!(sandbox.knobwise(&["model", "count", file]).succeeds().stdout, "42\n");
    }
    sandbox
        .knobwise(&["model", "convert", "copy.xml", "--to", "dimacs"])
        .succeeds()
        .prints("p cnf");
    sandbox.knobwise(&["model", "convert", "copy.xml", "copy.uvl"]).exits(2).says("already exists");
    sandbox.knobwise(&["model", "count", "bad.uvl"]).exits(2).says("bad.uvl: line 4: ");
}

#[test]
#[ignore = "needs ../shared"]
fn spread_ties_make_the_option_wise_sample_of_dune_fit_to_learn_from() {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  data: {{stage: load, model: {0}/FeatureModel.xml, measurements: {0}/measurements.xml, target: Performance}}
  drawn: {{stage: sample, from: data, method: option-wise, sweep: {{ties: [spread, first], seed: {{first: 0, last: 29}}}}}}
  model: {{stage: learn, from: drawn, method: influence-model}}
  error: {{stage: score, from: model, test: all}}
  mean: {{stage: summarize, from: error, metric: mape, by: drawn.ties, statistics: mean}}",
        shared("data/distance-based/Dune").display()
    ));
    sandbox.run(&[]);
    let errors = sandbox.show("mean");
    assert!(number(&errors[0], "mean") < 30.0 && number(&errors[1], "mean") > 100.0, "{errors:?}");
}

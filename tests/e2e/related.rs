//! `learn`, `score` and `optimize` with the measurements of other contexts.

use itertools::{Itertools, iproduct};
use serde_json::Value;

use crate::support::{STUDY, Sandbox, number, repository, shared};

const LOADS: &str = r#"steps:
  old: {stage: load, measurements: runs.csv, where: workload != "w3", context: workload, properties: [time, size]}
  new: {stage: load, measurements: runs.csv, where: workload == "w3", properties: [time, size]}
"#;
const LEARNT: &str = "  few: {stage: sample, from: new, size: 12}
  model: {stage: learn, from: [few, old]}
  error: {stage: score, from: model}
";
const SEARCHED: &str = "  trials: {stage: optimize, from: [new, old], budget: 6, minimize: time}
  scored: {stage: score, from: trials}
";

/// Too irregular to learn from a few rows.
fn rugged(a: u32, b: u32) -> f64 {
    f64::from(10 + (7 * a * a + 31 * b + 13 * a * b) % 127)
}

fn alike(workload: u32, a: u32, b: u32) -> f64 {
    rugged(a, b) * f64::from(workload) * (1.0 + 0.002 * f64::from(workload * a))
}

fn workloads(steps: &str, time: impl Fn(u32, u32, u32) -> f64) -> Sandbox {
    let row = |(w, a, b)| format!("{a},{b},w{w},{},{}\n", time(w, a, b), w + 10 * a);
    let rows = iproduct!(1..=3, 1..=12, 1..=10).map(row).join("");
    let sandbox = Sandbox::with_study(&format!("{LOADS}{steps}"));
    sandbox.write("runs.csv", format!("a,b,workload,time,size\n{rows}"));
    sandbox
}

fn last(sandbox: &Sandbox, step: &str, column: &str) -> f64 {
    number(sandbox.show(step).last().unwrap(), column)
}

#[test]
fn other_workloads_teach_what_a_few_rows_cannot() {
    let more = "  alone: {stage: learn, from: few}
  error_alone: {stage: score, from: alone}
  elsewhere: {stage: score, from: [model, old]}";
    let sandbox = workloads(&format!("{LEARNT}{more}"), alike);
    sandbox.knobwise(&["run", STUDY]).succeeds().says("had these rows as related data");
    assert!(last(&sandbox, "error", "mape") < 2.0 && last(&sandbox, "error_alone", "mape") > 30.0);
    assert_eq!(last(&sandbox, "error", "test_rows"), 108.0);
    assert_eq!(last(&sandbox, "elsewhere", "test_rows"), 240.0);
}

#[test]
fn samples_that_share_related_data_get_the_models_that_they_would_get_alone() {
    let steps =
        LEARNT.replace("size: 12", "size: 12, sweep: {seed: [0, 1]}").replace("old", "some")
            + "  some: {stage: sample, from: old, sweep: {size: [30, 100]}}";
    let [all, one] = [&steps, &steps.replace("[0, 1]", "[1]").replace("[30, 100]", "[100]")]
        .map(|steps| workloads(steps, alike));
    all.run(&["--jobs", "1"]);
    one.run(&[]);
    assert_eq!(all.show("error").last(), one.show("error").last());
}

#[test]
fn related_data_with_the_test_rows_is_refused_by_its_names_or_its_values() {
    for (steps, context) in iproduct!([LEARNT, SEARCHED], ["", " context: workload,"]) {
        let sandbox = workloads(steps, alike);
        sandbox.edit(STUDY, " where: workload != \"w3\",", "");
        sandbox.edit(STUDY, "== \"w3\",", &format!("== \"w3\",{context}"));
        let run = sandbox.knobwise(&["run", STUDY]);
        assert_ne!(run.says("of the same context on which the result would be tested").status, 0);
    }
}

#[test]
fn a_learner_that_cannot_use_related_data_says_so() {
    let sandbox = workloads(&LEARNT.replace("old]", "old], method: cart"), alike);
    sandbox.knobwise(&["check", STUDY]).exits(2).says("`cart` cannot use related measurements");
}

#[test]
fn a_search_starts_from_what_was_best_elsewhere() {
    for goal in ["minimize: time", "maximize: time", "minimize: time, subject_to: size < 40"] {
        let sandbox = workloads(&SEARCHED.replace("minimize: time", goal), alike);
        sandbox.run(&[]);
        assert_eq!(sandbox.show("trials")[0]["reason"], "among the best in the related data");
        assert_eq!(last(&sandbox, "scored", "regret"), 0.0, "{goal}");
    }
}

#[test]
fn a_search_gets_over_misleading_related_data() {
    let bowl = |a: u32, b: u32| f64::from(10 + a.abs_diff(7).pow(2) + 3 * b.abs_diff(3).pow(2));
    let time = |w, a, b| if w == 3 { bowl(a, b) } else { f64::from(1000 * w) / bowl(a, b) };
    let sandbox = workloads(&SEARCHED.replace("budget: 6", "budget: 25"), time);
    sandbox.run(&[]);
    assert!(number(&sandbox.show("scored")[0], "regret") > 1000.0);
    assert_eq!(last(&sandbox, "scored", "regret"), 0.0);
}

#[test]
fn an_untried_row_changes_no_guided_trial() {
    let sandbox = workloads(SEARCHED, alike);
    sandbox.run(&[]);
    let trials = sandbox.show("trials");
    let is_tried = |a: u32, b: u32| trials.iter().any(|row| row["a"] == a && row["b"] == b);
    let time = |w, a, b| if w < 3 || is_tried(a, b) { alike(w, a, b) } else { f64::from(a) };
    let changed = workloads(SEARCHED, time);
    changed.run(&[]);
    assert_eq!(changed.show("trials"), trials);
}

#[test]
fn a_program_is_tuned_with_the_help_of_a_table_in_any_kind_of_space() {
    let listed = "{a: {first: 1, last: 12}, b: {first: 1, last: 10}}";
    let unlisted = "{a: {low: 1, high: 12}, b: {low: 1, high: 10}, c: {low: 0.0, high: 1.0}}";
    for options in [listed, unlisted] {
        let steps = format!(
            "  space: {{stage: load, model: {{options: {options}}}}}
  trials:
    stage: optimize
    from: [space, old]
    budget: 6
    minimize: cost
    confirm: 0
    measure: {{command: [sh, job.sh, '{{a}}', '{{b}}'], files: job.sh, parse: {{cost: '(.+)'}}, repeat: 1}}"
        );
        let sandbox = workloads(&steps, alike);
        sandbox.write("job.sh", "echo $((10 + (7 * $1 * $1 + 31 * $2 + 13 * $1 * $2) % 127))");
        sandbox.knobwise(&["plan", STUDY]).succeeds();
        sandbox.run(&[]);
        let least = iproduct!(1..=12, 1..=10).map(|(a, b)| rugged(a, b)).fold(f64::MAX, f64::min);
        assert_eq!(last(&sandbox, "trials", "best"), least, "{options}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_ready_study_beats_learning_alone_and_the_published_errors() {
    let study = std::fs::read_to_string(repository("specs/studies/transfer.yaml")).unwrap();
    let sandbox = Sandbox::with_study(&study);
    sandbox.edit(STUDY, "data/environments", shared("data/environments").to_str().unwrap());
    sandbox.edit(STUDY, "{first: 0, last: 29}", "[0, 1]");
    let one = ["--set", "systems=imagemagick"];
    sandbox.run(&one);
    let mean = |step: &str, size: u32| {
        let is_taken = |row: &&Value| row["few.size"] == size;
        let rows = sandbox.knobwise(&[&["show", STUDY, step, "--json"], &one[..]].concat()).json();
        let errors = rows
            .as_array()
            .unwrap()
            .iter()
            .filter(is_taken)
            .map(|row| number(row, "mape"))
            .collect_vec();
        errors.iter().sum::<f64>() / errors.len() as f64
    };
    let published = std::fs::read_to_string(shared("expected/transfer-errors.csv")).unwrap();
    for size in [11, 70] {
        let start = format!("imagemagick,{size},SeMPL,");
        let theirs = published.lines().find_map(|line| line.strip_prefix(&start)).unwrap();
        assert!(
            mean("error_guided", size) < mean("error_alone", size).min(theirs.parse().unwrap())
        );
    }
}

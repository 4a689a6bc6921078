//! `recommend` with objectives, limits and context, and measuring what it lists.

use itertools::{Itertools, iproduct};
use serde_json::Value;

use crate::support::{STUDY, Sandbox, number};

/// `level` trades time for size. `idle` and `unused` do nothing.
fn logged(request: &str, is_logged: impl Fn(i32, i32) -> bool) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  data: {{stage: load, measurements: runs.csv, properties: [time, size]}}
  model: {{stage: learn, from: data, method: cart}}
  best: {{stage: recommend, from: model, {request}}}"
    ));
    let rows = iproduct!(1..=9, 0..2, 0..2).filter(|&(level, idle, _)| is_logged(level, idle));
    let row = |(level, idle, unused)| {
        format!("{level},{idle},{unused},{},{}\n", 10 * level, 100 - 5 * level)
    };
    sandbox.write("runs.csv", format!("level,idle,unused,time,size\n{}", rows.map(row).join("")));
    sandbox
}

fn column(rows: &[Value], name: &str) -> Vec<f64> {
    rows.iter().map(|row| number(row, name)).collect()
}

#[test]
fn it_meets_a_limit_on_another_property_and_lists_no_idle_variants() {
    let sandbox = logged("minimize: time, subject_to: size < 80, count: 3", |_, _| true);
    let run = sandbox.knobwise(&["run", STUDY]).succeeds().says("differ only in `idle`, `unused`");
    assert!(!run.stderr.contains("only among"));
    let rows = sandbox.show("best");
    assert_eq!(
        [column(&rows, "level"), column(&rows, "size")],
        [[5.0, 6.0, 7.0], [75.0, 70.0, 65.0]]
    );
}

#[test]
fn several_objectives_spread_along_the_front_and_a_log_is_named_as_the_only_choice() {
    let sandbox = logged("minimize: [time, size], count: 3", |level, idle| level != 2 || idle == 0);
    sandbox
        .knobwise(&["run", STUDY])
        .succeeds()
        .says("3 of the 9")
        .says("only among the configurations that were measured");
    assert_eq!(column(&sandbox.show("best"), "level"), [1.0, 5.0, 9.0]);
    sandbox.edit(STUDY, "minimize: [time, size]", "maximize: size").run(&[]);
    assert_eq!(column(&sandbox.show("best"), "size"), [95.0, 90.0, 85.0]);
}

#[test]
fn context_is_held_fixed_and_the_rows_can_be_measured() {
    // The best `n` is 1 for the small load, 9 for the large, and 1 by the geometric mean.
    let measure = "command: [sh, job.sh, '{n}', '{load}'], files: job.sh, context: {load: [small, large]}, parse: {cost: '(.+)'}, target: cost";
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {{options: {{n: [1, 5, 9]}}}}}}
  measured: {{stage: measure, from: space, repeat: 1, {measure}}}
  model: {{stage: learn, from: measured, method: cart}}
  best: {{stage: recommend, from: model, count: 1}}
  again: {{stage: measure, from: best, repeat: 2, {measure}}}"
    ));
    sandbox.write("job.sh", "[ $2 = small ] && echo $1 || echo $((101 - $1))").run(&[]);
    let best = &sandbox.show("best")[0];
    assert!(
        best["n"] == 1 && best.get("load").is_none() && (number(best, "cost") - 10.0).abs() < 1e-9
    );
    assert_eq!(column(&sandbox.show("again"), "cost"), [1.0, 100.0]);
    sandbox.edit(STUDY, "count: 1", "count: 1, where: load == 'large'").run(&[]);
    assert_eq!(column(&sandbox.show("again"), "cost"), [92.0]);
}

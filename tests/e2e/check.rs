//! What `check` finds in the data, and how errors and empty answers point at their cause.

use crate::support::STUDY;
use crate::toy;

const DATA: &str = "steps:\n  data: {stage: load, measurements: times.csv, target: time}\n";

#[test]
fn it_finds_parameters_that_do_not_fit_the_data_and_shows_their_line() {
    for (steps, message, line) in [
        ("  a: {stage: sample, from: data, size: 500}", "more than the 128", 3),
        ("  a: {stage: sample, from: data, size: 2, options: [levl]}", "mean `level`?", 3),
        ("  a: {stage: encode, from: data, encoding: {levl: one-hot}}", "mean `level`?", 3),
        ("  a: {stage: sample, from: data, method: one-factor-at-a-time, base: {x: 1}}", "`x`", 3),
        ("  a: {stage: rank, from: data, metric: tme, better: lower, compare: log}", "`time`?", 3),
        (
            "  a: {stage: sample, from: data, size: 2}
  b: {stage: measure, from: a, command: [touch, ran, '{levl}']}",
            "unknown name `{levl}`",
            4,
        ),
    ] {
        let sandbox = toy::with_times(&format!("{DATA}{steps}"));
        for (command, status) in [("check", 2), ("run", 1)] {
            let reply = sandbox.knobwise(&[command, STUDY]).exits(status);
            reply.says(message).says(&format!("{STUDY}:{line}:"));
        }
    }
}

#[test]
fn it_runs_no_command_and_writes_nothing() {
    let sandbox = toy::with_times(&format!(
        "{DATA}  a: {{stage: sample, from: data, size: 100%}}
  b: {{stage: measure, from: a, command: [touch, 'ran{{level}}']}}
  c: {{stage: sample, from: b, size: 2}}"
    ));
    sandbox
        .knobwise(&["check", STUDY])
        .succeeds()
        .prints("`cache`; numeric: `level` (1, 2, 3, 4, 5, 6, 7, 8)\n");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 2);
}

#[test]
fn a_condition_that_no_row_passes_says_what_its_columns_hold() {
    let sandbox = toy::with_times(&format!(
        "{DATA}  wide: {{stage: encode, from: data, sweep: {{encoding: [one-hot]}}}}"
    ));
    sandbox.run(&[]);
    let ask =
        |command, condition| sandbox.knobwise(&[command, STUDY, "wide", "--where", condition]);
    ask("show", "level >= 5").succeeds().says("`level` holds `1`").says("`level_5`");
    ask("why", "wide.encoding == 'onehot'").exits(2).says("holds `one-hot`");
    ask("show", "fast == 'yes'").exits(2).says("are 1 and 0");
}

#[test]
fn usual_slips_get_their_cure() {
    for (step, cure) in [
        ("{stage: sample, from: data, size: 5, seed: 0..9}", "{first: 0, last: 9}"),
        ("{stage: sample, from: data, size: 5, repetitions: 9}", "{first: 0, last: 9}"),
        ("{stage: sample, from: data, method: pairwise}", "`covering`"),
        ("{stage: load, measurements: times.csv, ignore: [speed [tx/s]]}", "put quotes"),
    ] {
        let sandbox = toy::with_times(&format!("{DATA}  a: {step}"));
        sandbox.knobwise(&["check", STUDY]).exits(2).says(cure);
    }
    toy::with_times("").knobwise(&["run", "times.csv"]).exits(2).says("`knobwise init`");
}

#[test]
fn a_ranking_names_what_it_pools_and_a_plot_of_subgroups_needs_no_method() {
    let sandbox = toy::finished();
    let quiet = sandbox.knobwise(&["run", STUDY]).succeeds();
    assert!(!quiet.stderr.contains("observations differ"), "{}", quiet.stderr);
    let figure = "figure: {stage: plot, from: whole, names: {level: the level}}\n  ranking:";
    sandbox.edit(STUDY, "ranking:", figure).edit(STUDY, "size: $share", "size: $n");
    sandbox.edit(STUDY, "seed: [0, 1]", "seed: [0, 1]\n      n: [40, 60]");
    sandbox.knobwise(&["run", STUDY]).succeeds().says("not independent across `drawn.n`");
    assert!(sandbox.read("results/study/figure.csv").contains("the level"));
    sandbox.edit(STUDY, "seed: [0, 1]\n      ", "").edit(
        STUDY,
        "size: $n",
        "size: $n\n    seed: $n",
    );
    sandbox.knobwise(&["run", STUDY]).succeeds().says("differ in `drawn.n`");
}

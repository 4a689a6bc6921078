//! `load`, `table` and `synthesize`.

use serde_json::json;

use crate::support::{STUDY, Sandbox};

const RUNS: &str =
    "fast,codec,=size,time,energy\nyes,-lz4,2,1.5,81.37\nno,zstd,4,3,52.91\nno,-lz4,2,2,64.02\n";

fn with_runs(steps: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!("steps:\n{steps}"));
    sandbox.write("runs.csv", RUNS);
    sandbox
}

#[test]
fn what_knobwise_writes_loads_again_as_csv_and_as_parquet() {
    let sandbox =
        with_runs("  data: {stage: load, measurements: runs.csv, target: time, ignore: energy}");
    sandbox.run(&[]);
    let rows = sandbox.show("data");
    assert_eq!(rows[0], json!({"fast": 0, "codec": "-lz4", "=size": 2, "time": 2.0}));
    sandbox
        .write("again.yaml", "steps: {data: {stage: load, measurements: written, target: time}}");
    for format in ["csv", "parquet"] {
        let written =
            sandbox.command(&["show", STUDY, "data", "--format", format]).output().unwrap();
        sandbox.write("written", written.stdout).knobwise(&["run", "again.yaml"]).succeeds();
        assert_eq!(sandbox.read("results/again/data.csv"), sandbox.read("results/study/data.csv"));
    }
}

#[test]
fn a_file_that_is_saved_another_way_reruns_nothing_downstream() {
    let sandbox = with_runs(
        "  data: {stage: load, measurements: runs.csv, options: [fast, codec], sweep: {target: [time, energy]}}
  twice: {stage: synthesize, from: data, formula: 2 + fast}",
    );
    sandbox.run(&[]);
    assert_eq!(sandbox.show("data").len(), 6);
    sandbox.write("runs.csv", format!("Results\r\n{}", RUNS.replace(',', ";").replace('.', ",")));
    assert_eq!(sandbox.ran(&[]), "data 2");
}

#[test]
fn check_finds_a_bad_field_and_run_says_what_it_dropped() {
    let sandbox = with_runs(
        "  data:
    stage: load
    model: {options: [fast, {codec: [-lz4, zstd]}]}
    measurements: runs.csv
    target: time",
    );
    sandbox.edit("runs.csv", "zstd", "gzip");
    sandbox
        .knobwise(&["check", STUDY])
        .exits(2)
        .says("runs.csv, line 3, column `codec`: found `gzip`");
    let dropping = ["run", STUDY, "--set", "data.drop=invalid"];
    sandbox.knobwise(&dropping).succeeds().says("dropped 1 of 3 rows").says("2 of the 4 valid");
    sandbox
        .edit(STUDY, "[fast, ", "[fast, fast, ")
        .knobwise(&["check", STUDY])
        .exits(2)
        .says("already an option `fast`");
}

#[test]
fn a_table_made_elsewhere_can_be_ranked() {
    let sandbox = with_runs(
        "  theirs: {stage: table, file: runs.csv}
  ranking: {stage: rank, from: theirs, metric: error, better: lower, compare: tool}",
    );
    sandbox.write("runs.csv", "tool;error\nb;9,5\nb;9,1\nb;9,3\na;1,5\na;1,1\na;1,3\n").run(&[]);
    let ranking = sandbox.show("ranking");
    assert_eq!(
        (&ranking[0]["tool"], &ranking[0]["group"], &ranking[1]["group"]),
        (&json!("a"), &json!(1), &json!(2))
    );
}

#[test]
fn the_formula_in_the_note_gives_the_random_values_again() {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: [a, b, {n: [1, 2, 8], mode: [x, y]}]}}
  made: {stage: synthesize, from: space, method: random, order: 3, seed: 4}",
    );
    let said = sandbox.knobwise(&["run", STUDY]).succeeds().stderr;
    let formula = said.lines().find_map(|line| line.split_once("the formula is ")).unwrap().1;
    let rows = sandbox.show("made");
    sandbox
        .edit(STUDY, "method: random, order: 3, seed: 4", &format!("formula: '{formula}'"))
        .run(&[]);
    assert_eq!((rows.len(), &rows), (24, &sandbox.show("made")));
}

#[test]
fn planted_subgroups_are_the_reference_of_match() {
    let sandbox = Sandbox::with_study(
        "steps:
  data: {stage: synthesize, system: dataset-1}
  truth: {stage: synthesize, from: data, method: planted, conditions: 2, sweep: {seed: [0, 1, 2]}}
  found: {stage: discover, from: truth, method: search, subgroups: 1}
  pairs: {stage: match, from: [found, truth]}
  agreement: {stage: score, from: pairs}",
    );
    sandbox.knobwise(&["run", STUDY]).succeeds().says("planted ");
    assert!(sandbox.show("agreement").iter().all(|row| row["f1"] == 1.0));
    let wrong = ["check", STUDY, "--set", "data.target=irregular"];
    sandbox.knobwise(&wrong).exits(2).says("`dataset-1` has no property `irregular`");
}

//! Cells that fail, and the folder of results.

use crate::support::{STUDY, ran};
use crate::toy;

#[test]
fn a_failed_cell_blocks_only_its_descendants_and_shows_everywhere() {
    let sandbox = toy::with_times(
        "steps:
  data: {stage: load, measurements: times.csv, target: time}
  drawn: {stage: sample, from: data, method: random, sweep: [{size: [10, 20], seed: [0, 1]}, {size: 9999, seed: 0}]}
  forest: {stage: learn, from: drawn, method: random-forest, trees: 3}
  error: {stage: score, from: forest}
  ranking: {stage: rank, from: error, metric: mape, compare: drawn.size}",
    );
    let run = || {
        sandbox
            .knobwise(&["run", STUDY, "error", "ranking", "--json"])
            .exits(1)
            .says("drawn.size=9999")
            .json()
    };
    let first = run();
    assert_eq!(ran(&first), "data 1, drawn 4, forest 4, error 4, ranking 1");
    assert_eq!((&first["failed"], &first["blocked"]), (&1.into(), &2.into()));
    assert!(
        sandbox.read("results/study/error.csv").lines().last().unwrap().contains("blocked: drawn")
    );
    assert!(sandbox.read("results/study/ranking.csv").contains("rests on 4/5 cells"));

    let second = run();
    assert_eq!((&second["ran"], &second["failed"]), (&0.into(), &1.into()));
    sandbox.knobwise(&["show", STUDY, "drawn"]).exits(1).prints("failed: ");
    sandbox.knobwise(&["show", STUDY, "ranking"]).prints("rests on 4/5 cells");

    sandbox.edit(STUDY, "9999", "30");
    assert_eq!(sandbox.ran(&[]), "drawn 1, forest 1, error 1, ranking 1");
    assert!(!sandbox.read("results/study/ranking.csv").contains("status"));
}

#[test]
fn bad_input_is_status_2_from_check_and_run() {
    let sandbox = toy::with_times(toy::TOY_STUDY);
    sandbox.knobwise(&["check", STUDY]).succeeds().prints("27 cells");
    assert!(!sandbox.path(".knobwise").exists());
    sandbox.knobwise(&["show", STUDY, "error"]).exits(2).says("run the study first");
    sandbox.knobwise(&["run", STUDY, "eror"]).exits(2).says("did you mean `error`?");
    sandbox.edit(STUDY, "target: time", "target: tim");
    for command in ["check", "run"] {
        sandbox.knobwise(&[command, STUDY]).exits(2).says("`time`");
    }
}

#[test]
fn only_our_own_result_files_are_replaced() {
    let sandbox = toy::finished();
    sandbox.write("mine/error.csv", "mine").write("mine/notes.txt", "notes");
    sandbox.knobwise(&["run", STUDY, "--out", "mine"]).exits(2).says("not written by knobwise");
    assert_eq!(
        sandbox.files("mine").into_values().collect::<Vec<_>>(),
        [b"mine".to_vec(), b"notes".to_vec()]
    );

    let sound = sandbox.read("results/study/error.csv");
    sandbox.write("results/study/error.csv", "edited").write("results/study/other.csv", "other");
    sandbox.knobwise(&["run", STUDY]).succeeds().says("had been edited");
    let tables = sandbox.tables("results/study");
    assert_eq!((&tables["error.csv"], tables["other.csv"].as_str()), (&sound, "other"));
    assert!(tables.values().any(|content| content == "edited"));
}

#[test]
fn a_space_too_large_to_list_costs_only_its_own_file() {
    let options: Vec<_> = (0..60).map(|number| format!("o{number}")).collect();
    let space = format!("  huge: {{stage: load, model: {{options: [{}]}}}}", options.join(", "));
    let sandbox = toy::with_times(&(toy::TOY_STUDY.to_owned() + &space));
    sandbox.knobwise(&["run", STUDY]).succeeds().says("huge.csv is not written").prints("ranking");
    assert_eq!(
        sandbox.tables("results/study").into_keys().collect::<Vec<_>>(),
        ["error.csv", "ranking.csv"]
    );
}

#[test]
fn a_relative_error_on_a_target_of_0_is_an_error() {
    let sandbox = toy::with_times(toy::TOY_STUDY);
    sandbox.edit("times.csv", "100.5", "0").edit(
        STUDY,
        "from: forest}",
        "from: forest, test: all}",
    );
    sandbox.knobwise(&["run", STUDY]).exits(1).says("the target is 0 in 1 of the 128 test rows");
    sandbox.edit(STUDY, "test: all", "test: all, relative: false").run(&[]);
    let row = &sandbox.show("error")[0];
    assert!(row["mae"].is_f64() && row.get("mape").is_none());
}

#[test]
fn a_coarse_second_measurement_under_a_title_with_commas_is_noticed() {
    let coarse = |line: &str| {
        line.rsplit(',')
            .next()
            .unwrap()
            .parse()
            .map_or("watts".to_owned(), |time: f64| (time / 50.0).round().to_string())
    };
    let table: String =
        toy::times().lines().map(|line| format!("{line},{}\n", coarse(line))).collect();
    let sandbox = toy::with_times(toy::TOY_STUDY);
    sandbox.write("times.csv", "Results, 3 March, host A, night, cold\n".to_owned() + &table);
    sandbox.knobwise(&["check", STUDY]).exits(2).says("`watts` may be a second measurement");
}

#[test]
fn seeds_that_change_nothing_are_pointed_out() {
    let sandbox = toy::many_cells(3);
    sandbox
        .edit(STUDY, "sweep: {method: [random, distance]", "order: fixed, sweep: {method: [solver]")
        .knobwise(&["run", STUDY])
        .succeeds()
        .says("across `drawn.seed` count as one observation");
}

#[test]
fn a_text_that_where_never_meets_is_pointed_out() {
    let sandbox = toy::many_cells(2);
    let typo = "ranking.where=drawn.method != 'distanse'";
    sandbox
        .knobwise(&["run", STUDY, "--set", typo])
        .succeeds()
        .says("`drawn.method` is never `distanse`; did you mean `distance`?");
    sandbox.write("times.csv", "a-b,gc,time\n0,Serial,1\n1,Serial,2\n0,G1,3\n1,G1,4\n");
    let typo = "data.where=gc != 'serial'";
    sandbox
        .knobwise(&["run", STUDY, "data", "--set", typo])
        .succeeds()
        .says("did you mean `Serial`?");
    sandbox
        .knobwise(&["show", STUDY, "data", "--set", typo, "--where", "a-b == 1"])
        .exits(2)
        .says("`a-b` with its backticks");
}

#[test]
fn the_labels_of_a_failed_cell_are_no_observations() {
    let sandbox = toy::with_times(
        "steps:
  data: {stage: load, measurements: times.csv, target: time}
  drawn: {stage: sample, from: data, seed: $size, sweep: {size: [10, 20, 9999]}}
  tree: {stage: learn, from: drawn, method: cart}
  error: {stage: score, from: tree}
  mean: {stage: test, from: error, method: bootstrap, metric: drawn.size}
  points: {stage: plot, from: error, method: scatter, x: drawn.size, y: mape, average: drawn}",
    );
    sandbox.knobwise(&["run", STUDY]).exits(1);
    assert!(sandbox.read("results/study/mean.csv").contains("\n2,15.0,"));
    assert_eq!(sandbox.read("results/study/points.csv").lines().count(), 1 + 2);
}

#[test]
fn failing_fast_starts_no_cell_after_the_first_failure() {
    let sandbox = toy::with_times(
        "steps:
  data: {stage: load, measurements: times.csv, target: time}
  drawn: {stage: sample, from: data, sweep: {size: [10, 9999, 20, 30]}}",
    );
    let fast = sandbox.knobwise(&["run", STUDY, "--fail-fast", "--jobs", "1"]).exits(1);
    fast.says("drawn.size=9999").says("2 ran, 0 cached, 1 failed, 0 blocked, 2 not run");
    assert!(sandbox.read("results/study/drawn.csv").contains("not run"));
    assert_eq!(ran(&sandbox.knobwise(&["run", STUDY, "--json"]).exits(1).json()), "drawn 2");
}

//! `plan`, `why`, `show`, `diff`, `graph` and `run --watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use knobwise_frame::Frame;
use serde_json::json;

use crate::support::{Running, STUDY, ran};
use crate::toy;

#[test]
fn a_plan_names_the_root_cause_and_runs_nothing() {
    let sandbox = toy::finished();
    let plan = || sandbox.knobwise(&["plan", STUDY]).succeeds();
    plan().prints("nothing to run");
    sandbox.edit(STUDY, "trees: 5", "trees: 6");
    let cache = sandbox.files(".knobwise/format-1/packs");
    plan()
        .prints("forest: trees 5 → 6, 4 cells")
        .prints("error: runs where the results of forest change");
    let planned = sandbox.knobwise(&["plan", STUDY, "--json"]).json();
    assert_eq!(
        [&planned["cached"], &planned["will_run"], &planned["depends_on_upstream"]],
        [19, 4, 4]
    );
    assert!(planned["estimated_seconds"].as_f64().unwrap() > 0.0);
    assert_eq!(sandbox.files(".knobwise/format-1/packs"), cache);

    sandbox.edit(STUDY, "[0, 1]", "[0, 1, 2]");
    plan().prints("drawn: new values of drawn.seed, 2 cells");
    sandbox.edit("times.csv", "100.5", "101.5");
    plan().prints("data: times.csv changed, 1 cell");
}

#[test]
fn why_traces_a_number_to_its_file() {
    let sandbox = toy::finished();
    sandbox.run(&["--set", "forest.trees=6"]);
    let cell = "drawn.method == 'distance' and drawn.seed == 1";
    let why = sandbox
        .knobwise(&["why", STUDY, "error", "--where", cell, "--set", "forest.trees=6", "--json"])
        .succeeds()
        .json();
    let lineage = why["lineage"].as_array().unwrap();
    assert_eq!(
        lineage.iter().map(|cell| &cell["step"]).collect::<Vec<_>>(),
        ["error", "forest", "drawn", "data"]
    );
    let reasons: Vec<_> = lineage.iter().map(|cell| &cell["computed"]["reasons"][0]).collect();
    assert_eq!(reasons, ["an input changed", "trees 5 → 6", "not run before", "not run before"]);
    assert_eq!(lineage[2]["labels"], json!({"drawn.method": "distance", "drawn.seed": 1}));
    assert_eq!(
        lineage[3]["files"][0]["digest"],
        knobwise_cache::Digest::of(toy::times().as_bytes()).to_string()
    );

    sandbox
        .knobwise(&["why", STUDY, "ranking"])
        .succeeds()
        .prints("4 cells of agreement")
        .prints("times.csv");
    let worst = sandbox
        .show("error")
        .into_iter()
        .max_by(|one, other| one["mape"].as_f64().partial_cmp(&other["mape"].as_f64()).unwrap())
        .unwrap();
    let why = sandbox.why("error", &format!("mape >= {}", worst["mape"]));
    assert_eq!(why["lineage"][0]["labels"]["drawn.seed"], worst["drawn.seed"]);
}

#[test]
fn every_step_shows_in_every_format() {
    let sandbox = toy::finished();
    for step in
        ["data", "whole", "drawn", "forest", "error", "found", "pairs", "agreement", "ranking"]
    {
        let show = |format| {
            sandbox.command(&["show", STUDY, step, "--format", format]).output().unwrap().stdout
        };
        let table = Frame::from_parquet(&show("parquet")).unwrap();
        assert!(table.rows() > 0, "{step}");
        assert_eq!(table.to_csv(), show("csv"), "{step}");
        assert_eq!(table.to_json(), sandbox.show(step), "{step}");
        let printed = String::from_utf8(show("table")).unwrap();
        assert!(table.names().iter().all(|name| printed.contains(name)), "{printed}");
        assert!(printed.lines().count() >= table.rows() + 2, "{printed}");
    }
    let filtered = sandbox
        .knobwise(&[
            "show",
            STUDY,
            "drawn",
            "--json",
            "--where",
            "drawn.seed == 1 and 2 <= level <= 3",
        ])
        .json();
    let mut expected = sandbox.show("drawn");
    expected.retain(|row| row["drawn.seed"] == 1 && (row["level"] == 2 || row["level"] == 3));
    assert_eq!(filtered, json!(expected));
    sandbox.knobwise(&["show", STUDY, "error", "--where", "map < 3"]).exits(2).says("did you mean");
}

#[test]
fn a_diff_gives_parameters_then_results() {
    let sandbox = toy::finished();
    sandbox.knobwise(&["diff", STUDY]).exits(2).says("needs two");
    let before = sandbox.show("error");
    sandbox.edit(STUDY, "trees: 5", "trees: 6").run(&[]);
    sandbox.knobwise(&["diff", STUDY]).succeeds().prints("forest: trees 5 → 6, 4 cells");
    let diff = sandbox.knobwise(&["diff", STUDY, "1", "-1", "--json"]).json();
    assert_eq!(
        diff["steps"].as_array().unwrap().iter().map(|step| &step["step"]).collect::<Vec<_>>(),
        ["forest", "error"]
    );
    let change = &diff["steps"][1]["examples"][0];
    assert_eq!(
        [&change["before"], &change["after"]],
        [&before[0]["mape"], &sandbox.show("error")[0]["mape"]]
    );
    sandbox.run(&[]);
    sandbox.knobwise(&["diff", STUDY]).prints("results: no change");
}

#[test]
fn the_graph_shows_counts_and_state() {
    let sandbox = toy::finished();
    let graph = |format| {
        sandbox
            .knobwise(&["graph", STUDY, "--set", "forest.trees=6", "--format", format])
            .succeeds()
    };
    graph("dot")
        .prints("\"found\" -> \"pairs\"")
        .prints("4 cells, 0 cached")
        .prints("4 cells, 4 cached");
    graph("mermaid").prints("s0 --> s2");
    let svg = graph("svg").stdout;
    let boxes = roxmltree::Document::parse(&svg)
        .unwrap()
        .descendants()
        .filter(|node| node.has_tag_name("rect"))
        .count();
    assert_eq!(boxes, 9);
}

#[test]
fn watching_reruns_on_each_save_and_outlives_a_bad_one() {
    let sandbox = toy::finished();
    let mut child = Running::start(
        sandbox
            .command(&["run", STUDY, "--watch", "--json"])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped()),
    );
    let mut runs = serde_json::Deserializer::from_reader(child.stdout.take().unwrap()).into_iter();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
    let mut next = || ran(&runs.next().unwrap().unwrap());
    assert_eq!(next(), "");
    sandbox.edit(STUDY, "trees: 5", "tres: 6");
    assert!(messages.any(|line| line.unwrap().contains("did you mean `trees`")));
    sandbox.edit(STUDY, "tres", "trees");
    assert_eq!(next(), "forest 4, error 4");
    sandbox.edit("times.csv", "100.5", "100.50");
    assert_eq!(next(), "data 1");
}

#[test]
fn a_diff_follows_rows_that_move_and_says_when_there_is_more() {
    let rank = "stage: rank, metric: mape, compare: method, method: mean";
    let sandbox = crate::statistics::study("method,mape\na,1\nb,2\nc,3\n", rank);
    sandbox.run(&[]);
    sandbox.write("runs.csv", "method,mape\nb,2\na,2.123456\nd,3\n").run(&[]);
    let diff = |entries| sandbox.knobwise(&["diff", STUDY, "--entries", entries]).succeeds();
    let whole = diff("99").prints("method=a: mean 1 → 2.123\n").prints("method=c: removed");
    let whole = whole.prints("method=d: added").stdout;
    assert!(!whole.contains("method=b: mean") && !whole.contains("and more"), "{whole}");
    diff("1").prints("and more");
    sandbox.write("runs.csv", "method,mape\nd,3\nb,2\na,2.123456\n").run(&[]);
    diff("9").prints("another order");
}

#[test]
fn why_shows_a_rankings_row_and_how_to_list_what_is_behind_it() {
    let sandbox = toy::finished();
    let condition = "drawn.method == 'distance'";
    assert_eq!(sandbox.why("ranking", condition)["row"]["n"], 2);
    let why = sandbox.knobwise(&["why", STUDY, "ranking", "--where", condition]).succeeds();
    why.prints(r#"knobwise show study.yaml agreement --where '`drawn.method` == "distance"'"#);
}

#[test]
fn show_lists_single_runs_each_once() {
    let sandbox = crate::support::Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: {n: [1, 2]}}}
  timed: {stage: measure, from: space, command: [sh, -c, 'echo {n} >> log; echo v=$$(wc -l < log)'], parse: {v: 'v= *(.*)'}, target: v, repeat: 3, sweep: {average: [min, max]}}",
    );
    sandbox.run(&[]);
    let values = |condition| {
        let arguments = ["show", STUDY, "timed", "--runs", "--json", "--where", condition];
        let rows = sandbox.knobwise(&arguments).succeeds().json();
        let values = rows.as_array().unwrap().iter().map(|row| row["v"].as_f64().unwrap() as u8);
        itertools::sorted(values).collect::<Vec<_>>()
    };
    assert_eq!(values("v > 0"), [1, 2, 3, 4, 5, 6]);
    assert_eq!(values("v > 4 and timed.average == 'max'"), [5, 6]);
}

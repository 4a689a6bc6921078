//! A table means what it says, in whatever way people keep it.

use serde_json::json;

use crate::support::{STUDY, Sandbox, repository};

fn study(parameters: &str, file: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:\n  data: {{stage: load, measurements: m, target: time, {parameters}}}\n"
    ));
    sandbox.write("m", file);
    sandbox
}

/// The loaded rows as CSV on one line, and what the run said.
fn load(parameters: &str, file: impl AsRef<[u8]>) -> (String, String) {
    let sandbox = study(parameters, file);
    let said = sandbox.knobwise(&["run", STUDY]).succeeds().stderr;
    (sandbox.read("results/study/data.csv").trim().replace(".0\n", "\n").replace('\n', " "), said)
}

#[track_caller]
fn assert_loads(parameters: &str, file: &str, expected: &str) {
    assert_eq!(load(parameters, file).0.trim_end_matches(".0"), expected);
}

#[track_caller]
fn assert_refused(parameters: &str, file: &str, expected: &str) {
    study(parameters, file).knobwise(&["check", STUDY]).exits(2).says(expected);
}

const RELEASES: &str = "python,time\n3.1,11\n3.9,6\n3.10,3\n";

#[test]
fn labels_that_look_like_numbers_keep_their_spelling() {
    assert_loads("", RELEASES, "python,time 3.1,11 3.10,3 3.9,6");
    assert_loads("", "python,time\n3.9,6\n3.10,3\n", "python,time 3.10,3 3.9,6");
    assert_loads("where: python == '3.10'", RELEASES, "python,time 3.10,3");
    assert_refused("where: python == 3.10", RELEASES, "both `3.1` and `3.10`");
    assert_refused("model: {options: {python: [3.1, 3.9]}}", RELEASES, "found `3.10`");
    assert_refused("model: {options: {python: [pypy, '3.9', '3.10']}}", RELEASES, "found `3.1`");
    let seeds = "n,time\n9007199254740992,1\n9007199254740993,2\n";
    assert_loads("", seeds, "n,time 9007199254740992,1 9007199254740993,2");
    assert_loads("", "level,time\noff,1\n0,2\n2,3\n", "level,time 0,2 2,3 off,1");

    let sandbox = Sandbox::with_study(
        "steps:
  runs: {stage: table, file: m}
  means: {stage: summarize, from: runs, metric: time, by: python, statistics: mean}",
    );
    sandbox.write("m", RELEASES).run(&[]);
    assert_eq!(sandbox.show("runs")[2], json!({"python": "3.10", "time": 3}));
    assert_eq!(sandbox.show("means").len(), 3);
}

#[test]
fn amounts_are_numbers_however_they_are_padded() {
    assert_loads("", "n,time\n2,1.5\n2.0,2.50\n4,2.5\n", "n,time 2,2 4,2.5");
    assert_loads("", "share,time\n0.10,1\n0.50,2\n", "share,time 0.1,1 0.5,2");
    let (rows, said) = load("", "share,time\n0.05,1\n0.5,2\n0.50,3\n");
    assert_eq!(rows, "share,time 0.05,1 0.5,2.5");
    assert!(said.contains("`0.5` and `0.50` are one number"), "{said}");

    let sandbox = Sandbox::with_study(
        "steps:
  runs: {stage: table, file: m}
  means: {stage: summarize, from: runs, metric: y, by: tool, statistics: mean}",
    );
    sandbox.write("m", "tool,y\na,2.5\na,2.50\na,4\n").run(&[]);
    assert_eq!(sandbox.show("means")[0]["mean"], 3.0);
}

#[test]
fn on_and_off_beside_another_word_are_words() {
    let (rows, said) = load("", "cache,time\non,1.5\noff,2\nauto,3\n");
    assert_eq!(rows, "cache,time auto,3 off,2 on,1.5");
    assert!(!said.contains("among numbers"), "{said}");
}

#[test]
fn totals_are_no_configurations() {
    let rows = "x,0,1.5\nx,1,2\ny,0,3\ny,1,4\nz,0,5\nz,1,6.25\n";
    let file = format!("codec,cache,time\n{rows}");
    let expected = load("", &file).0;
    let footers = [
        "Total,3,21.75",
        "Average,,3.63\nMax,1,6.25\nGrand Total:,,21.75",
        ",3,21.75",
        "Totaal,3,21.75",
    ];
    for footer in footers {
        let (rows, said) = load("", format!("{file}{footer}\n"));
        assert_eq!(rows, expected, "{footer}");
        assert!(said.contains("totals or statistics: line 8"), "{said}");
    }
    assert_eq!(load("", file.replace("y,0", "x Total,1,3.5\ny,0")).0, expected);
    assert_refused("", &format!("{file}Total,3,99\n"), "line 8, column `codec`: the last row");
    for value in ["max,1,7.5", "sum,0,2.5\nsum,1,21.75"] {
        assert!(load("", format!("{file}{value}\n")).0.contains(&value.replace('\n', " ")));
    }

    let sandbox = Sandbox::with_study("steps: {runs: {stage: table, file: m}}");
    sandbox.write("m", "n,time\n1,2\n2,5\nTotal,7\n").run(&[]);
    assert_eq!(sandbox.show("runs"), [json!({"n": 1, "time": 2}), json!({"n": 2, "time": 5})]);
}

#[test]
fn an_empty_cell_is_off_where_another_option_explains_it() {
    let trials = "c,degree,gamma,kernel,time\n1,,,linear,1\n9,NA,,linear,2\n1,,auto,rbf,3\n\
        9,,scale,rbf,4\n1,2,auto,poly,5\n9,3,auto,poly,6\n";
    let expected = "c,degree,gamma,kernel,time 1,0,off,linear,1 1,0,auto,rbf,3 1,2,auto,poly,5 \
        9,0,off,linear,2 9,0,scale,rbf,4 9,3,auto,poly,6";
    assert_loads("", trials, expected);
    let linear = "options: [c, degree], where: kernel == 'linear'";
    assert_loads(linear, trials, "c,time 1,1 9,2");
    assert_refused(
        "",
        &format!("{trials}9,,auto,poly,7\n"),
        "line 8, column `degree`: the option has no",
    );
    let as_above = "codec,n,time\nx,1,1\n,2,2\n,4,3\ny,1,4\n,2,5\n,4,6\n";
    assert_refused("", as_above, "write a `model`");
}

#[test]
fn columns_of_one_name_matter_only_where_they_are_used() {
    let file = "a,time,energy,energy,a\n0,2,1.1,1.2,0\n1,4,2.1,2.2,1\n";
    for parameters in ["options: [a]", "ignore: energy", "model: {options: [a]}"] {
        assert_loads(parameters, file, "a,time 0,2 1,4");
    }
    assert_refused("", file, "`energy (column 3)`, `energy (column 4)` may be");
    assert_refused("options: [energy]", file, "two columns are named so");
    assert_loads("options: [e], rename: {energy (column 4): e}", file, "e,time 1.2,2 2.2,4");
}

#[test]
fn a_header_may_look_like_markup_or_lack_most_names() {
    assert_loads("", "<b>fast</b>,time\n0,4\n1,6\n", "<b>fast</b>,time 0,4 1,6");
    for (one, other) in [("1", "2"), ("x", "y")] {
        let file = format!(",,,time\n{one},0,1,2\n{one},1,0,4\n{other},0,0,6\n");
        let sandbox = study("", file);
        sandbox.run(&[]);
        let rows = sandbox.show("data");
        assert_eq!(
            (rows.len(), &rows[0]["column 3"], &rows[0]["time"]),
            (3, &json!(1), &json!(2.0))
        );
    }
    assert_loads("", ",,Results\nfast,n,time\n0,1,4\n1,2,6\n", "fast,n,time 0,1,4 1,2,6");
}

#[test]
fn repetitions_may_differ_in_a_second_measurement() {
    let file = "a,time,kernel_time\n0,2,0.01\n1,4,0.01\n0,3,0.02\n";
    assert_refused(
        "options: [a]",
        file,
        ": kernel_time`; if it was measured too, combine them with `duplicates",
    );
    let precise = "a,time,energy\n0,2,81.37\n1,4,52.91\n0,3,64.02\n";
    assert_loads("options: [a]", precise, "a,time 0,2.5 1,4");
}

#[test]
fn a_workbook_keeps_its_stored_numbers_and_merged_cells() {
    let options = "options: [fast, threads, codec]";
    for (name, parameters) in [("comma-in-text", options), ("merged", "")] {
        let file = std::fs::read(repository(&format!("tests/fixtures/tables/{name}.xlsx")));
        let (rows, _) = load(parameters, file.unwrap());
        assert!(rows.starts_with("fast,threads,codec,time 0,1,x,6.096 "), "{rows}");
        assert_eq!(rows.split(' ').count(), 13);
    }
}

#[test]
fn a_table_fits_the_dimacs_form_of_its_model() {
    let file = "cache,threads,codec,time\n0,1,x,9\n0,2,y,5\n1,4,y,2.5\n";
    let sandbox = study("model: m.dimacs", file);
    sandbox.write("m.yaml", "options: {cache: optional, threads: [1, 2, 4], codec: [x, y]}");
    sandbox.knobwise(&["model", "convert", "m.yaml", "m.dimacs", "--to", "dimacs"]).succeeds();
    sandbox.run(&[]);
    let rows = sandbox.show("data");
    let last = rows.iter().find(|row| row["time"] == 2.5).unwrap();
    assert_eq!((rows.len(), &last["threads_4"], &last["codec_x"]), (3, &json!(1), &json!(0)));
    sandbox.edit("m", "1,4,", "1,3,").knobwise(&["check", STUDY]).exits(2).says("found `3`");
}

#[test]
fn a_formula_keeps_its_negative_values() {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: {x: [1, 2, 3, 4, 5]}}}
  data: {stage: synthesize, from: space, formula: x - 3}",
    );
    sandbox.run(&[]);
    let values: Vec<_> =
        sandbox.show("data").iter().map(|row| row["performance"].clone()).collect();
    assert_eq!(values, [-2.0, -1.0, 0.0, 1.0, 2.0]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_table_that_needs_more_memory_than_there_is_is_refused() {
    let file = format!("a,b,c,time\n{}", "0,0,0,1\n".repeat(12_000_000));
    let sandbox = study("", file);
    let mut capped = std::process::Command::new("sh");
    capped.args(["-c", "ulimit -v 3000000; exec \"$0\" check study.yaml"]);
    capped.arg(env!("CARGO_BIN_EXE_knobwise")).current_dir(sandbox.path(""));
    crate::support::Reply::of(&mut capped).exits(2).says("GB of memory");
}

//! The JSON of benchmarking tools, JSON Lines, and several files as contexts.

use crate::context::{loaded, loading, refused};
use crate::support::{STUDY, Sandbox, repository};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(repository(&format!("tests/fixtures/tools/{name}"))).unwrap()
}

fn reading(name: &str, more: &str) -> Sandbox {
    loading(&format!("measurements: in, {more}"), &[("in", &fixture(name))])
}

fn single_runs(sandbox: &Sandbox) -> usize {
    let shown = sandbox.knobwise(&["show", STUDY, "data", "--runs", "--format", "csv"]);
    shown.succeeds().stdout.lines().count() - 1
}

#[test]
fn hyperfine_gives_commands_as_typed_and_a_failed_run_fails_its_configuration() {
    let sandbox = reading("hyperfine.json", "properties: [time, cpu_time]");
    sandbox
        .knobwise(&["run", STUDY])
        .says("1 configuration failed, the first with `exit status 2`");
    let expected = "command,level,time,cpu_time
pack -{level} a1.txt,1,2.0,1.75
pack -{level} a1.txt,10,5.0,4.5
squeeze --level={level},1,0.5,0.375\n";
    assert_eq!(loaded(&sandbox), expected);
    assert_eq!(single_runs(&sandbox), 7);
}

#[test]
fn google_benchmark_counts_aggregates_only_where_runs_are_left_out() {
    let sandbox = reading("google.json", "properties: [time, measured_bytes]");
    let rows = (sandbox.run(&[]), sandbox.show("data")).1;
    let [copy, sort] = &rows[..] else { panic!("{rows:?}") };
    assert_eq!((&copy["benchmark"], &copy["bytes"]), (&"Copy".into(), &8.into()));
    assert_eq!((&copy["arg2"], &copy["measured_bytes"]), (&0.into(), &8.0.into()));
    assert!((copy["time"].as_f64().unwrap() - 3e-6).abs() < 1e-18);
    assert_eq!(sort["benchmark"], "Sort<std::string>/fast");
    assert_eq!((&sort["time"], &sort["time_sd"]), (&0.25.into(), &0.05.into()));
    assert_eq!(single_runs(&sandbox), 3);
}

#[test]
fn jmh_gives_seconds_for_an_operation_in_every_mode() {
    let sandbox = reading("jmh.json", "properties: [time, gc.time]");
    let expected = "benchmark,jmh_mode,jmh_threads,mode,time,gc.time
app.Maps.get,thrpt,1,\"0,1\",0.000375,0.5
app.Maps.put,avgt,4,all,0.25,
app.Maps.put,sample,4,all,2.5,\n";
    assert_eq!(loaded(&sandbox), expected);
    assert_eq!(single_runs(&sandbox), 8);
}

#[test]
fn pytest_benchmark_keeps_tests_apart_without_their_addresses() {
    let expected = "benchmark,how,python,case,time,time_sd
t.py::test_load,<A object>,off,a0,3.0,
t.py::test_load,<A object>,off,a1,4.0,
t.py::test_sort,<function mine>,3.10,off,0.5,0.3535533905932738
t.py::test_sort,<function mine>,3.9,off,2.0,0.125\n";
    assert_eq!(loaded(&reading("pytest.json", "")), expected);
}

#[test]
fn json_lines_are_a_table_and_a_list_of_numbers_holds_single_runs() {
    let sandbox = reading("runs.jsonl", "target: time, drop: missing");
    let expected =
        "settings.level,settings.cache,python,time\n1,0,3.9,4.0\n1,1,3.10,2.0\n2,1,3.9,5.5\n";
    assert_eq!(loaded(&sandbox), expected);
    assert_eq!(single_runs(&sandbox), 4);
    let rows = fixture("runs.jsonl").trim().replace("\n\n", "\n").replace('\n', ",\n");
    assert_eq!(loaded(sandbox.write("in", format!("[{rows}]"))), expected);
    let strict = reading("runs.jsonl", "target: time");
    strict.knobwise(&["run", STUDY]).says("in, line 4, column `time`: the target is `NaN`");
}

#[test]
fn broken_and_foreign_json_is_refused_with_its_cause() {
    let google = fixture("google.json");
    for (text, cause) in [
        (&google[..900], "the JSON ends too early"),
        (&google.replace("\"ms\"", "\"weeks\""), "in: result 9 has no valid `time_unit`"),
        ("{\"a\": 1}\n{\"a\": oops}", "in, line 2: this is not JSON"),
        ("{\"a\": {\"0\": 1}, \"time\": {\"0\": 2}}", "this JSON is not that of hyperfine"),
        ("[{\"a\": 1}, 2]", "no JSON object"),
        (&format!("warming up\n{google}"), "in, line 2: found JSON below other text"),
        ("# log\n{\"a\": 1, \"time\": 2}\n", "in, line 2: found JSON below other text"),
        ("[]", "found no rows of data"),
        (&"[{\"a\":".repeat(10_000), "recursion limit"),
    ] {
        refused("measurements: in", &[("in", text)], cause);
    }
}

#[test]
fn a_table_may_have_json_in_its_first_column() {
    let table = "settings\ttime\n{\"a\": 1}\t2\n{\"a\": 2}\t3\n";
    let sandbox = loading("measurements: in, target: time", &[("in", table)]);
    assert_eq!(loaded(&sandbox).lines().count(), 3);
}

fn one_command(program: &str, times: [f64; 2], status: i32) -> String {
    let result = |(n, time)| {
        format!(
            r#"{{"command": "{program} {n}", "mean": {time}, "times": [{time}, {time}],
                "exit_codes": [0, {status}], "parameters": {{"n": "{n}"}}}}"#
        )
    };
    format!(r#"{{"results": [{}]}}"#, [(2, times[0]), (4, times[1])].map(result).join(","))
}

#[test]
fn files_are_contexts_in_their_order_even_if_their_commands_differ() {
    let (old, new) = (one_command("old/p", [1.0, 2.0], 0), one_command("new/p", [1.5, 2.0], 0));
    let files = [("old.json", &*old), ("new.json", &*new)];
    let both = "measurements: [old.json, new.json]";
    let sandbox = loading(&format!("{both}, context: {{build: [old, new]}}"), &files);
    assert_eq!(loaded(&sandbox), "n,build,time\n2,old,1.0\n2,new,1.5\n4,old,2.0\n4,new,2.0\n");
    refused(both, &files, "`context: {build: [old, new]}`");
    refused(&format!("{both}, context: commit"), &files, "`context: {commit: [old, new]}`");
    refused(
        &format!("{both}, context: {{build: [a]}}"),
        &files,
        "1 value, but `measurements` has 2",
    );
}

#[test]
fn tables_are_stacked_and_an_error_names_the_file_of_its_row() {
    let files = [("a", "x,time\n1,1\n2,2\n"), ("b", "TIME;y;x\n3,5;1;1\n"), ("c", "x,time\n2,\n")];
    let step = |files| format!("measurements: [{files}], target: time, context: {{v: [{files}]}}");
    assert_eq!(
        loaded(&loading(&step("a, b"), &files)),
        "x,y,v,time\n1,0,a,1.0\n1,1,b,3.5\n2,0,a,2.0\n"
    );
    refused(&step("a, b, c"), &files, "c, line 2, column `time`: the target is empty");
}

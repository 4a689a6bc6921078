//! `measure`, on shell scripts that keep a log of their runs.

use std::process::{Command, Stdio};

use itertools::Itertools;
use serde_json::json;

use crate::support::{STUDY, Sandbox, wait_until};

/// A study of `n` from 1 to 4, whose script gets `n` as its argument.
fn campaign(script: &str, settings: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {{options: {{n: {{first: 1, last: 4, step: 1}}}}}}}}
  measured: {{stage: measure, from: space, command: [sh, job.sh, '{{n}}'], files: job.sh, {settings}}}"
    ));
    sandbox.write("job.sh", format!("echo $1 >> log\n{script}")).write("log", "");
    sandbox
}

/// The runs since the last call.
fn runs(sandbox: &Sandbox) -> Vec<String> {
    let log = sandbox.read("log");
    sandbox.write("log", "");
    log.lines().map(Into::into).collect()
}

/// Whether one of the processes whose ids the script wrote to `pids` still exists.
fn any_is_left(sandbox: &Sandbox) -> bool {
    let exists = |id: &str| {
        let probe =
            Command::new("sh").args(["-c", "kill -0 $0", id]).stderr(Stdio::null()).status();
        probe.unwrap().success()
    };
    let ids = sandbox.read("pids");
    assert!(!ids.is_empty());
    ids.split_whitespace().any(exists)
}

#[test]
fn values_reach_the_program_as_single_arguments() {
    let sandbox = Sandbox::with_study(
        r#"steps:
  space:
    stage: load
    model: {options: [fast, {text: ["; touch x", "$$(touch x) {fast}"]}]}
  measured:
    stage: measure
    from: space
    command: [sh, -c, 'printf "<%s>" "$$@" "$$MODE" >> log; echo >> log', sh, "{text}", "{fast?--fast}"]
    env: {MODE: "{fast?on|off}"}
    repeat: 1"#,
    );
    sandbox.run(&[]);
    let expected = [
        "<$(touch x) {fast}><--fast><on>",
        "<$(touch x) {fast}><off>",
        "<; touch x><--fast><on>",
        "<; touch x><off>",
    ];
    assert_eq!(runs(&sandbox).into_iter().sorted().collect_vec(), expected);
    assert!(!sandbox.path("x").exists());
}

#[test]
fn rounds_are_shuffled_and_only_new_runs_are_made() {
    let sandbox = campaign(
        "echo cost $(($1 * 10))",
        r"repeat: 5, warmup: 0, parse: {cost: 'cost (\d+)'}, target: cost",
    );
    for looking in [&["check", STUDY][..], &["plan", STUDY], &["show", STUDY, "measured"]] {
        sandbox.knobwise(looking);
    }
    sandbox.knobwise(&["plan", STUDY]).succeeds().prints("sh job.sh {n}");
    assert!(runs(&sandbox).is_empty());

    sandbox.run(&[]);
    let log = runs(&sandbox);
    assert!(
        log.len() == 20
            && log.chunks(4).all(|round| round.iter().all_unique())
            && !log.chunks(4).all_equal()
    );
    let row = &sandbox.show("measured")[2];
    assert_eq!(
        [&row["n"], &row["cost"], &row["cost_sd"], &row["output_size"]],
        [&json!(3), &json!(30.0), &json!(0.0), &json!(8.0)]
    );

    let after = |file, from, to| {
        sandbox.edit(file, from, to).run(&[]);
        runs(&sandbox)
    };
    assert!(after(STUDY, "target: cost", "target: cpu_time, timeout: 9m, seed: 3").is_empty());
    assert_eq!(after(STUDY, "last: 4", "last: 5"), ["5"; 5]);
    assert_eq!(after(STUDY, "repeat: 5, warmup: 0", "repeat: 6, warmup: 2").len(), 5 * 3);
    sandbox.knobwise(&["cache", "gc", STUDY]).succeeds();
    assert!(after(STUDY, "repeat: 6, warmup: 2", "repeat: 2").is_empty());
    assert_eq!(after("job.sh", "* 10", "* 11").len(), 10);
    assert_eq!(after(STUDY, "repeat: 2", "repeat: 2, machine: lab").len(), 10);
    sandbox.edit(STUDY, "machine: lab", "machine: 'host:elsewhere'");
    sandbox.knobwise(&["run", STUDY]).exits(1).says("10 runs are missing");
}

#[test]
fn failures_are_recorded_and_stop_nothing_and_the_table_loads() {
    let script = "case $1 in 1) echo oh no >&2; exit 3;; 2) kill -SEGV $$;; 3) echo cost x;; 4) echo cost 7;; esac";
    let sandbox = campaign(script, "repeat: 2, parse: {cost: 'cost (.*)'}, target: cost");
    sandbox.knobwise(&["run", STUDY]).succeeds().says("3 of 4 configurations failed");
    assert_eq!(runs(&sandbox).len(), 5);
    let rows = sandbox.show("measured");
    assert_eq!((&rows[0]["exit_status"], &rows[0]["error_output"]), (&json!(3), &json!("oh no")));
    assert_eq!(rows[1]["failure"], "killed by SIGSEGV");
    assert!(rows[2]["failure"].as_str().unwrap().contains("no finite number"));
    sandbox.run(&["--set", "measured.retries=2"]);
    assert_eq!(runs(&sandbox).len(), 3 * 2);
    sandbox.run(&["--set", "measured.retries=3"]);
    assert_eq!(runs(&sandbox).len(), 3);

    let load = "{stage: load, model: {options: {n: [1, 2, 3, 4]}}, measurements: results/study/measured.csv, target: cost, drop: missing}";
    sandbox
        .write("again.yaml", format!("steps: {{data: {load}}}"))
        .knobwise(&["run", "again.yaml"])
        .succeeds();
    assert_eq!(sandbox.read("results/again/data.csv"), "n,cost,cost_sd\n4,7.0,0.0\n");
}

#[test]
fn a_campaign_that_cannot_work_fails_and_is_tried_again() {
    let sandbox = campaign("test -e ready || { echo not ready >&2; exit 1; }", "repeat: 1");
    sandbox.knobwise(&["run", STUDY]).exits(1).says("every configuration failed").says("not ready");
    sandbox.write("ready", "").run(&[]);
    let refused = |setting, status, message| {
        sandbox.knobwise(&["run", STUDY, "--set", setting]).exits(status).says(message)
    };
    refused(
        "measured.command=no-such-program",
        1,
        "cannot run `no-such-program`: it was not found",
    );
    refused("measured.command=[sh, '{m}']", 1, "unknown name `{m}`");
    refused("measured.command=[sh, '{n']", 2, "never closed");
    refused("measured.files=[]", 1, "names the file `job.sh`; list it under `files`");
    refused("measured.target=cpu", 2, "did you mean `cpu_time`");
}

#[test]
fn the_time_limit_ends_a_program_and_all_that_it_started() {
    let script = "sleep 600 & echo $! >> pids
        if command -v setsid; then setsid sleep 600 & echo $! >> pids; fi
        if [ $1 = 2 ]; then echo $$ >> pids; trap '' TERM; wait; fi";
    let sandbox = campaign(script, "repeat: 1, timeout: 2s");
    sandbox.run(&[]);
    assert_eq!(sandbox.show("measured")[1]["failure"], "stopped at the `timeout` of 2 s");
    assert!(!any_is_left(&sandbox));
}

#[test]
fn a_killed_campaign_leaves_no_process_and_loses_one_run() {
    let sandbox = campaign(
        "if [ ! -e pids ] && [ $(wc -l < log) -eq 3 ]; then sleep 600 & echo $$ $! > ids; mv ids pids; wait; fi",
        "repeat: 1",
    );
    let mut knobwise = sandbox.command(&["run", STUDY]).spawn().unwrap();
    wait_until(|| sandbox.path("pids").exists());
    knobwise.kill().and_then(|()| knobwise.wait()).unwrap();
    wait_until(|| !any_is_left(&sandbox));
    sandbox.run(&[]);
    assert_eq!(runs(&sandbox).len(), 4 + 1);
}

#[test]
fn a_gigabyte_of_output_is_counted_and_its_end_is_parsed() {
    let script =
        "if [ $1 = 1 ]; then dd if=/dev/zero bs=1000000 count=1000; fi; printf '\\nend 5\\n'";
    let sandbox = campaign(script, r"repeat: 1, parse: {end: '^end (\d+)'}");
    sandbox.run(&[]);
    let row = &sandbox.show("measured")[0];
    assert_eq!((&row["output_size"], &row["end"]), (&json!(1_000_000_007.0), &json!(5.0)));
}

#[test]
fn peak_memory_is_the_program_s_own() {
    let sandbox = campaign(
        "if [ $1 = 1 ]; then dd if=/dev/zero of=/dev/null bs=100000000 count=1; fi",
        "repeat: 1",
    );
    sandbox.run(&[]);
    let peaks = sandbox
        .show("measured")
        .iter()
        .map(|row| row["peak_memory"].as_f64().unwrap())
        .collect_vec();
    assert!((1e8..1.2e8).contains(&peaks[0]) && peaks[1] < 8e6, "{peaks:?}");
}

#[test]
fn measurements_do_not_overlap_and_each_run_has_an_empty_folder() {
    let sandbox = campaign(
        r#"mkdir lock "$OUT/new" || exit 1; sleep 0.02; rmdir lock"#,
        "repeat: 2, env: {OUT: '{scratch}'}, sweep: {machine: [a, b, c]}",
    );
    sandbox.run(&["--jobs", "4"]);
    assert_eq!(runs(&sandbox).len(), 24);
    assert!(sandbox.show("measured").iter().all(|row| row["wall_time"].as_f64().unwrap() >= 0.02));
}

#[test]
fn a_script_can_wait_for_its_daemon_to_be_gone() {
    let script =
        "id=$(sleep 0.05 > /dev/null 2>&1 & echo $!)\nwhile kill -0 $id; do sleep 0.02; done";
    let sandbox = campaign(script, "repeat: 1, timeout: 60");
    sandbox.run(&[]);
    assert!(sandbox.show("measured").iter().all(|row| row["failure"].is_null()));
}

#[test]
fn numbers_reach_the_program_as_they_are_written() {
    let sandbox = campaign("echo $2 $3 $4 >> words", "repeat: 1, sweep: {v: [3.1, 3.10]}");
    sandbox.edit(STUDY, "'{n}']", "'{n}', $v, +2, True]").run(&[]);
    let words = sandbox.read("words");
    assert_eq!(words.lines().sorted().dedup().collect_vec(), ["3.1 +2 True", "3.10 +2 True"]);
    assert_eq!(sandbox.show("measured")[4]["measured.v"], "3.10");
}

#[test]
fn an_archive_keeps_each_machine_and_replaces_no_measurement() {
    let sandbox = campaign("", "repeat: 1, sweep: [{seed: 1}, {machine: lab}]");
    sandbox.run(&[]);
    sandbox.knobwise(&["cache", "export", STUDY, "a.tar.gz"]).succeeds();
    sandbox.knobwise(&["cache", "import", "a.tar.gz", "copy"]).succeeds();
    let copy = sandbox.knobwise(&["show", "copy/study.yaml", "measured", "--json"]).succeeds();
    assert_eq!(copy.json(), json!(sandbox.show("measured")));

    sandbox.run(&["--cache", "own"]);
    let import = sandbox.knobwise(&["cache", "import", "a.tar.gz", "again", "--cache", "own"]);
    import.exits(2).says("would replace");
}

//! `optimize` on programs.

use std::process::Stdio;

use itertools::Itertools;

use crate::support::{Running, STUDY, Sandbox, number, wait_until};

/// The script gets `a` and `b`, and prints the cost. It is least at 7 and 2.
fn search(script: &str, parameters: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {{options: {{a: {{first: 1, last: 12}}, b: [1, 2, 3, 4]}}}}}}
  trials:
    stage: optimize
    from: space
    budget: 20
    minimize: cost
    measure: {{command: [sh, job.sh, '{{a}}', '{{b}}'], files: job.sh, parse: {{cost: '(.+)'}}, repeat: 1}}
    {}",
        parameters.replace(", ", "\n    ").replace("; ", ", ")
    ));
    let cost = "cost=$((10 + ($1 - 7) * ($1 - 7) + 3 * ($2 - 2) * ($2 - 2)))";
    sandbox
        .write("job.sh", format!("echo $@ >> log\n{cost}\n{script}\necho $cost"))
        .write("log", "");
    sandbox
}

/// The runs since the last call.
fn runs(sandbox: &Sandbox) -> Vec<String> {
    let log = sandbox.read("log");
    sandbox.write("log", "");
    log.lines().map(Into::into).collect()
}

#[test]
fn the_winner_is_measured_afresh_beside_the_baseline_and_can_be_pasted() {
    let sandbox = search("", "baseline: {a: 4}, confirm: 3");
    sandbox.knobwise(&["plan", STUDY]).succeeds().prints("makes 26 runs");
    let run = sandbox.knobwise(&["run", STUDY]).succeeds();
    let run = run.says("the baseline is taken to have b=1;");
    run.prints("is a=7 b=2").prints("a 4 → 7, b 1 → 2").prints("54.55% better than the baseline");
    let log = runs(&sandbox);
    assert!(log[0] == "4 1" && log[..20].iter().all_unique());
    assert!(log[20..].chunks(2).map(|round| round.iter().sorted().join(", ")).eq(["4 1, 7 2"; 3]));
    assert_eq!(sandbox.read("results/study/trials.sh"), "sh job.sh 7 2\n");

    sandbox.edit(STUDY, "budget: 20", "budget: 23").run(&[]);
    assert_eq!(runs(&sandbox).len(), 3);
}

#[test]
fn a_lucky_trial_is_no_gain() {
    // Only its very first run is cheap.
    let sandbox =
        search("cost=10; if [ $1 != 4 ] && mkdir lucky; then cost=1; fi", "baseline: {a: 4; b: 1}");
    let run = sandbox.knobwise(&["run", STUDY]).succeeds();
    assert!(!run.stdout.contains("better than the baseline"), "{}", run.stdout);
    assert!(
        sandbox
            .show("trials")
            .iter()
            .all(|row| row["gain_low"].as_f64().is_none_or(|low| low <= 0.0))
    );
}

#[test]
fn a_kill_loses_one_run_and_the_same_sequence_goes_on() {
    let whole = search("", "confirm: 0");
    whole.run(&[]);
    let sandbox =
        search("if [ $(wc -l < log) = 14 ] && mkdir stuck; then sleep 600; fi", "confirm: 0");
    let mut run = Running::start(sandbox.command(&["run", STUDY]).stderr(Stdio::null()));
    wait_until(|| sandbox.path("stuck").exists());
    run.kill().and_then(|()| run.wait()).unwrap();
    sandbox.run(&[]);
    let log = runs(&sandbox);
    assert_eq!((log.len(), log.into_iter().dedup().collect()), (21, runs(&whole)));
}

#[test]
fn failures_are_trials_and_a_search_in_which_all_fail_is_tried_again() {
    let sandbox =
        search("test -e ready -a $1 -le 8 || { echo no room >&2; exit 3; }", "confirm: 0");
    sandbox.knobwise(&["run", STUDY]).exits(1).says("every trial failed").says("no room");
    sandbox.write("ready", "").run(&[]);
    let trials = sandbox.show("trials");
    let failed = trials.iter().filter(|row| row["failure"] == "exit status 3").collect_vec();
    assert!((1..7).contains(&failed.len()) && failed.iter().all(|row| row["cost"].is_null()));
    assert_eq!(number(&trials[19], "best"), 10.0);
}

#[test]
fn contexts_are_combined_by_their_geometric_mean_or_their_worst() {
    let sandbox = search("cost=$((cost * $3))", "confirm: 0");
    sandbox.edit(STUDY, "'{b}'],", "'{b}', '{load}'], context: {load: [1, 4]},").run(&[]);
    assert_eq!(runs(&sandbox).len(), 40);
    assert!((number(&sandbox.show("trials")[19], "best") - 20.0).abs() < 1e-9);
    sandbox.edit(STUDY, "confirm: 0", "confirm: 0\n    combine: worst").run(&[]);
    assert_eq!(number(&sandbox.show("trials")[19], "best"), 40.0);
}

#[test]
fn earlier_measurements_are_a_warm_start_and_are_not_made_again() {
    let sandbox = search("", "confirm: 0");
    let earlier = "  few: {stage: sample, from: space, size: 15}
  known: {stage: measure, from: few, command: [sh, job.sh, '{a}', '{b}'], files: job.sh, parse: {cost: '(.+)'}, repeat: 1}
  trials:";
    sandbox.edit(STUDY, "from: space", "from: known").edit(STUDY, "budget: 20", "budget: 6");
    sandbox.edit(STUDY, "  trials:", earlier).run(&[]);
    assert_eq!(runs(&sandbox).iter().unique().count(), 21);
    assert_eq!(number(&sandbox.show("trials")[5], "best"), 10.0);
}

#[test]
fn a_space_too_large_to_list_yields_only_valid_trials() {
    let names = (0..30).map(|option| format!("o{option}")).collect_vec();
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {{options: [{}], constraints: [o0 + o1 + o2 == 1, o3 <= o4]}}}}
  trials:
    stage: optimize
    from: space
    budget: 40
    maximize: sum
    confirm: 0
    measure: {{command: [sh, -c, 'echo $$((1 + 9 * {{o1}} + 5 * {{o3}} - {{o4}}))'], parse: {{sum: '(.+)'}}, repeat: 1}}",
        names.join(", ")
    ));
    sandbox.run(&[]);
    let trials = sandbox.show("trials");
    for row in &trials {
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|option| number(row, &names[option]));
        assert!(a + b + c == 1.0 && d <= e, "{row}");
    }
    assert_eq!((trials.len(), number(&trials[39], "best")), (40, 14.0));
}

#[test]
fn an_archive_of_a_search_needs_no_run() {
    let sandbox = search("", "confirm: 2");
    sandbox.run(&[]);
    sandbox.knobwise(&["cache", "export", STUDY, "a.tar.gz"]).succeeds();
    sandbox.knobwise(&["cache", "import", "a.tar.gz", "copy"]).succeeds();
    sandbox
        .knobwise(&[
            "run",
            "copy/study.yaml",
            "--set",
            "trials.budget=12",
            "--set",
            "trials.confirm=0",
        ])
        .succeeds();
    assert!(!sandbox.path("copy/log").exists());
}

#[test]
fn ranges_and_conditional_options_are_searched_and_shown_as_the_program_got_them() {
    let sandbox = Sandbox::with_study(
        r#"steps:
  space:
    stage: load
    model:
      options:
        rate: {low: 1e-5, high: 1, log: true}
        mode: [plain, wal]
        pages: {low: 100, high: 100000, when: mode == "wal"}
  trials:
    stage: optimize
    from: space
    budget: 40
    minimize: cost
    baseline: {rate: 0.5, mode: plain}
    confirm: 0
    measure: {command: [awk, -f, cost.awk, "{rate}", "{pages}"], files: cost.awk, parse: {cost: '(.+)'}, repeat: 1}"#,
    );
    let cost = "1 + (log(ARGV[1] / 0.003)) ^ 2 + (ARGC == 3 ? (ARGV[2] / 30000 - 1) ^ 2 : 2)";
    sandbox
        .write("cost.awk", format!("BEGIN {{ print ARGV[1], ARGV[2] >> \"log\"; print {cost} }}"))
        .run(&[]);
    let trials = sandbox.show("trials");
    for (row, line) in trials.iter().zip_eq(runs(&sandbox)) {
        let (rate, pages) = line.split_once(' ').unwrap();
        assert_eq!(
            (row["rate"].as_f64(), row["pages"].as_i64()),
            (rate.parse().ok(), pages.parse().ok())
        );
        assert_eq!(row["mode"] == "wal", !pages.is_empty());
    }
    assert!(number(&trials[39], "best") < 1.05);
}

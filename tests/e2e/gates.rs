//! `expect`, and status 3.

use itertools::Itertools;
use knobwise::{Settings, Status, Study};

use crate::compare::{releases, runs, slower};
use crate::support::{STUDY, Sandbox, ran};

const GATED: &str = "  changes: {stage: compare, from: data}
  where: {stage: discover, from: changes}
  gate: {stage: expect, from: where, that: change < 5}
";
const RULE: &str = "where cache == 1 and level >= 7";
const MARKDOWN: &str = "results/study/gate.md";

fn regressed() -> Sandbox {
    releases(&runs(&["a", "b"], 0, slower), GATED)
}

#[test]
fn a_regression_fails_the_gate_again_from_the_cache_until_it_is_mended() {
    let sandbox = regressed();
    sandbox.knobwise(&["run", STUDY]).exits(3).prints(RULE).says("gate failed");
    let again = sandbox.knobwise(&["run", STUDY, "gate", "--json"]).exits(3).json();
    assert_eq!((ran(&again).as_str(), &again["statements"][0]["unmet"]), ("", &true.into()));
    let markdown = sandbox.read(MARKDOWN);
    assert!(markdown.contains("has failed") && markdown.contains(RULE), "{markdown}");
    assert_eq!(sandbox.show("gate"), sandbox.show("where"));

    sandbox.write("runs.csv", runs(&["a", "b"], 0, |_, _, _, _| 1.0));
    sandbox.knobwise(&["run", STUDY]).succeeds().prints("passed");
    assert!(sandbox.read(MARKDOWN).contains("has passed") && sandbox.show("gate").is_empty());
}

#[test]
fn a_misspelt_column_is_an_error_even_in_empty_tables() {
    let sandbox = releases(&runs(&["a", "b"], 0, |_, _, _, _| 1.0), GATED);
    sandbox.edit(STUDY, "from: changes}", "from: changes, sweep: {depth: [1, 2]}}").run(&[]);
    let reply = sandbox.edit(STUDY, "change < 5", "chnage < 5").knobwise(&["run", STUDY]);
    assert!([1, 2].contains(&reply.says("did you mean `change`?").status));
}

#[test]
fn any_table_can_be_gated_and_an_empty_entry_breaks_a_comparison() {
    let sandbox = Sandbox::with_study(
        "steps:
  sizes: {stage: table, file: sizes.csv}
  gate: {stage: expect, from: sizes, that: size < 10}",
    );
    sandbox.write("sizes.csv", "name,size\nsmall,1\nlarge,10\nunknown,\n");
    sandbox.knobwise(&["run", STUDY]).exits(3).prints("large").says("broken in 2 of 3 rows");
    assert_eq!(sandbox.read("results/study/gate.csv"), "name,size\nlarge,10\nunknown,\n");
}

#[test]
fn a_gate_never_passes_on_missing_cells_even_behind_a_summary() {
    let sandbox = Sandbox::with_study(
        "steps:
  sizes: {stage: table, sweep: {file: [a.csv, b.csv]}}
  mean: {stage: summarize, from: sizes, metric: size, statistics: mean}
  near: {stage: expect, from: sizes, that: not size > 10}
  far: {stage: expect, from: mean, that: not mean > 10}",
    );
    sandbox.write("a.csv", "name,size\nx,1\n").write("b.csv", "name,size\ny,2\n").run(&[]);
    sandbox.write("b.csv", "name,size\ny,2\nz,3,4\n");
    let reply = sandbox.knobwise(&["run", STUDY]).exits(1);
    assert_eq!(reply.stderr.matches("the gate cannot pass").count(), 2, "{}", reply.stderr);
    assert!(!sandbox.path("results/study/far.md").exists());
}

#[test]
fn a_gate_never_passes_on_releases_that_share_no_configuration() {
    let sandbox = releases("release,n,time,time_sd\na,1,5,1\nb,2,6,1\n", GATED);
    sandbox.knobwise(&["run", STUDY]).exits(1).says("no configuration has a value in both");
}

#[test]
fn the_plain_run_after_the_shards_checks_the_gate() {
    let sandbox = regressed();
    for shard in ["1/2", "2/2"] {
        let reply = sandbox.knobwise(&["run", STUDY, "--shard", shard]);
        reply.succeeds().says("a shard does not check `gate`");
    }
    assert_eq!(ran(&sandbox.knobwise(&["run", STUDY, "--json"]).exits(3).json()), "gate 1");
}

#[test]
fn the_library_tells_of_a_failed_gate() {
    let sandbox = regressed();
    let study = Study::open(sandbox.path(STUDY), &Settings::default()).unwrap();
    let summary = study.run().unwrap();
    assert_eq!(summary.status, Status::Unmet);
    let gate = summary.statements.iter().find(|statement| statement.is_unmet).unwrap();
    assert!(gate.step == "gate" && gate.lines[1].contains(RULE), "{gate:?}");
    assert_eq!(study.table("gate").unwrap().rows(), 1);
}

/// The script gets the build and `n`, and prints a cost.
fn two_builds(script: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {{options: {{n: [1, 2, 3, 4]}}}}}}
  data:
    stage: measure
    from: space
    command: [sh, job.sh, '{{build}}', '{{n}}']
    files: job.sh
    context: {{build: [old, new]}}
    parse: {{cost: '(\\d+)'}}
    target: cost
{GATED}"
    ));
    sandbox.write("job.sh", script);
    sandbox
}

#[test]
fn a_configuration_that_newly_fails_fails_the_gate() {
    let sandbox = two_builds("case $1$2 in new2 | old3 | new3 | old4) exit 1; esac; echo 10");
    sandbox.knobwise(&["run", STUDY]).exits(3).prints("build old → new: now fails with n=2");
    assert_eq!(sandbox.show("changes")[0]["newly_failing"], 1);
    sandbox.write("job.sh", "[ $1 = old ] && echo 10");
    sandbox.knobwise(&["run", STUDY]).exits(3).prints("now fails with n=4");
    sandbox.write("job.sh", "[ $1$2 != old2 ] && echo 10").run(&[]);

    let sandbox = releases("release,n,time,time_sd\na,1,5,1\na,2,5,1\nb,1,5,1\nb,2,,\n", GATED);
    sandbox.edit(STUDY, "target: time", "target: time, drop: missing");
    sandbox.knobwise(&["run", STUDY]).exits(3).prints("now fails with n=2");
}

#[test]
fn builds_run_back_to_back_so_that_a_drift_neither_fails_the_gate_nor_hides_a_regression() {
    // Each run costs more than the one before it.
    let drifting = "echo $2 $1 >> log; cost=$((200 + 5 * $(wc -l < log)))";
    let sandbox = two_builds(&format!("{drifting}; echo $cost"));
    sandbox.run(&[]);
    let log = sandbox.read("log");
    let pairs = log.lines().tuples::<(_, _)>().collect_vec();
    assert!(pairs.len() == 12 && pairs.iter().all(|(a, b)| a[..1] == b[..1]), "{log}");
    assert_eq!(pairs.iter().map(|(first, _)| &first[2..]).unique().count(), 2, "{log}");

    let slow = "case $1$2 in new3 | new4) cost=$((cost * 6 / 5)); esac";
    let sandbox = two_builds(&format!("{drifting}; {slow}; echo $cost"));
    sandbox.knobwise(&["run", STUDY]).exits(3).prints("where n >= 3");
}

#[test]
fn a_campaign_that_could_not_tell_noise_is_refused_before_it_starts() {
    let sandbox = two_builds("echo ran > log; echo 10");
    sandbox.edit(STUDY, "target: cost", "target: cost\n    repeat: 1");
    sandbox.knobwise(&["run", STUDY]).exits(2).says("give a `threshold`");
    assert!(!sandbox.path("log").exists());
}

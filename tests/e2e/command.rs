//! Outside programs as methods.

use serde_json::json;

use crate::support::{STUDY, Sandbox};

fn with_script(steps: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {{options: [-fast, {{n: [1, 2, 4, 8]}}]}}}}
  data: {{stage: synthesize, from: space, formula: '10 * n + `-fast`', target: time}}
{steps}"
    ));
    sandbox.write("job.sh", script);
    sandbox
}

const JOB: &str =
    "stage: command, from: data, files: job.sh, command: [sh, job.sh, '{input}', '{output}']";

#[test]
fn a_transform_is_keyed_on_its_files_and_exchanges_either_format() {
    let sandbox = with_script(
        &format!("  top: {{{JOB}, method: table}}"),
        r#"head -n 2 "$1" | tee seen > "$2""#,
    );
    sandbox.run(&[]);
    assert_eq!(sandbox.read("seen"), "-fast,n,time\n0,1,10.0\n");
    assert_eq!(sandbox.show("top"), [json!({"-fast": 0, "n": 1, "time": 10.0})]);
    assert_eq!(sandbox.ran(&[]), "");
    sandbox.write("job.sh", r#"head -c 4 "$1" > seen; cp "$1" "$2""#).edit(
        STUDY,
        "table}",
        "table, format: parquet}",
    );
    assert_eq!(sandbox.ran(&[]), "top 1");
    assert_eq!((sandbox.read("seen"), sandbox.show("top")), ("PAR1".into(), sandbox.show("data")));
}

#[test]
fn a_program_that_fails_gets_a_clear_error() {
    let sandbox = with_script(&format!("  top: {{{JOB}, method: table, timeout: 2}}"), "");
    let cases = [
        ("echo broken >&2; exit 4", "exit status 4"),
        ("true", "wrote no table"),
        ("sleep 600", "`timeout` of 2 s"),
        (r#"printf 'a,b,c\n1,2,3\n1,2\n' > "$2""#, "`{output}`, line 3"),
    ];
    for (script, message) in cases {
        sandbox.write("job.sh", script).knobwise(&["run", STUDY]).exits(1).says(message);
    }
    sandbox
        .edit(STUDY, ", '{output}'", "")
        .knobwise(&["check", STUDY])
        .exits(2)
        .says("never gets the file `{output}`");
}

#[test]
fn the_rules_of_a_discoverer_are_matched_like_ours() {
    let steps = format!(
        "  found: {{{JOB}, method: discoverer}}\n  pairs: {{stage: match, from: [found, found]}}"
    );
    let sandbox = with_script(&steps, r#"printf 'rule\nn > 3\nn > 0\n' > "$2""#);
    sandbox.knobwise(&["run", STUDY]).succeeds().says("left out the rule n > 0");
    let found = sandbox.show("found");
    assert_eq!(
        (found.len(), &found[0]["rule"], &found[0]["mean"]),
        (1, &json!("n >= 4"), &json!(60.5))
    );
    assert_eq!(sandbox.show("pairs")[0]["f1"], 1.0);
    sandbox.write("job.sh", r#"echo rule > "$2""#).run(&[]);
    assert!(sandbox.show("found").is_empty());
    sandbox
        .write("job.sh", r#"printf 'rule\nn != 2\n' > "$2""#)
        .knobwise(&["run", STUDY])
        .exits(1)
        .says("no interval");
}

#[test]
fn the_predictions_of_a_learner_are_scored_like_ours() {
    let steps = "  drawn: {stage: sample, from: data, method: random, size: 3}
  model: {stage: command, method: learner, from: drawn, files: job.sh, command: [sh, job.sh, '{train}', '{test}', '{output}']}
  error: {stage: score, from: model}
  all: {stage: predict, from: model}";
    let script = r#"cat "$1" "$2" > seen; awk -F, '{print NR == 1 ? "prediction" : 10 * $2 + $1 + 2}' "$2" > "$3""#;
    let sandbox = with_script(steps, script);
    sandbox.run(&[]);
    let seen = sandbox.read("seen");
    assert!(seen.starts_with("-fast,n,time\n") && seen.lines().nth(4) == Some("-fast,n"), "{seen}");
    let error = &sandbox.show("error")[0];
    assert_eq!((&error["mae"], &error["test_rows"]), (&json!(2.0), &json!(5)));
    std::fs::remove_file(sandbox.path("seen")).unwrap();
    assert_eq!(sandbox.show("all").len(), 8);
    assert_eq!(sandbox.ran(&["--set", "error.test=all"]), "error 1");
    assert!(!sandbox.path("seen").exists());
    sandbox.write("job.sh", r#"printf 'prediction\n1\n' > "$3""#);
    sandbox.knobwise(&["run", STUDY]).exits(1).says("wrote 1 predictions for the 8 rows");
}

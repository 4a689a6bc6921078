//! `sample` with `method: file` and `method: command`.

use itertools::Itertools;
use serde_json::json;

use crate::support::{STUDY, Sandbox, ran};

fn study(steps: &str) -> Sandbox {
    Sandbox::with_study(&format!(
        "steps:
  space:
    stage: load
    model: {{options: [cache, log, {{threads: [1, 2, 4]}}], constraints: [cache => threads > 1]}}
  data: {{stage: synthesize, from: space, formula: 10 * threads + cache + 2 * log, target: time}}
{steps}"
    ))
}

fn times(sandbox: &Sandbox, step: &str) -> Vec<u32> {
    sandbox.show(step).iter().map(|row| row["time"].as_f64().unwrap() as u32).sorted().collect()
}

const FILE: &str = "  drawn: {stage: sample, from: data, method: file, file: theirs}";
const FIRST_ROWS: &str = r#"head -n $(($2 + 1)) "$1" | tee seen > "$3""#;

#[test]
fn every_form_of_a_file_gives_the_same_sample() {
    let sandbox = study(FILE);
    for file in [
        "cache,log,threads\n1,0,4\n0,1,1\n",
        "root;threads;log;cache;time\r\n1;1;1;0;99\r\n1;4;0;1;99\r\n1;4;0;1;98\r\n",
        "cache,log,threads_1,threads_2,threads_4\n1,0,0,0,1\n0,1,1,0,0\n",
        "prefix \"root%;%cache%;%threads;4%;%\" -c \"-t 4\" postfix \n\nprefix \"root%;%log%;%threads;1%;%\" postfix \n",
        "run \"root%;%cache%;%threads%;%threads_4%;%\"\nrun \"root%;%log%;%threads%;%threads_1%;%\"",
    ] {
        sandbox.write("theirs", file).run(&[]);
        assert_eq!(times(&sandbox, "drawn"), [12, 41], "{file}");
    }
}

#[test]
fn a_file_is_checked_against_the_model() {
    let sandbox = study(FILE);
    for (file, message) in [
        ("cache,log,threads\n0,0,1\n1,0,1\n", "theirs, line 3: the row breaks the model's rule"),
        ("cache,log,threads\n0,0,3\n", "line 2, column `threads`: found `3`"),
        ("cache,logs,threads\n0,0,1\n", "if `logs` is meant, `rename` it"),
        ("cache,log,threads\n", "theirs: found no"),
        ("p \"root%;%fast%;%threads;1%;%\"\n", "`fast` is no option of the model"),
        ("p \"root%;%threads;1%;%\"\np \"root%;%lo", "theirs, line 2: found no configuration"),
    ] {
        sandbox.write("theirs", file).knobwise(&["run", STUDY]).exits(1).says(message);
    }
    sandbox.write("theirs", "cache,logs,threads\n0,0,1\n1,0,1\n0,0,1\n");
    let reply = sandbox
        .edit(STUDY, "file: theirs", "file: theirs, rename: {logs: log}, drop: invalid")
        .knobwise(&["run", STUDY]);
    reply.succeeds().says("dropped 1 of 3 rows").says("dropped 1 repeated configuration");
    assert_eq!(times(&sandbox, "drawn"), [10]);
}

#[test]
fn a_file_may_set_some_options_and_values_of_a_range() {
    let sandbox = study(
        "  knobs: {stage: sample, from: data, method: file, file: theirs, options: [cache, threads]}
  logs: {stage: sample, from: data, method: all, options: log}
  joined: {stage: cartesian-join, from: [knobs, logs]}
  wide: {stage: load, model: {options: {rate: {low: 0.0, high: 1.0}}}}
  rates: {stage: sample, from: wide, method: file, file: rates.csv}",
    );
    sandbox.write("theirs", "cache,threads\n1,2\n").write("rates.csv", "rate\n0.25000000012\n");
    sandbox.knobwise(&["run", STUDY]).succeeds().says("rounded `rate`");
    assert_eq!(times(&sandbox, "joined"), [21, 23]);
    assert_eq!(sandbox.show("rates"), [json!({"rate": 0.25})]);
    sandbox.write("theirs", "cache,threads\n1,2\n1,1\n").write("rates.csv", "rate\n1.5\n");
    let reply = sandbox.knobwise(&["run", STUDY]).exits(1);
    reply.says("line 3: no valid configuration has these values").says("found `1.5`");
}

#[test]
fn their_configurations_are_taken_in_every_context() {
    let sandbox = Sandbox::with_study(
        "steps:
  data: {stage: load, measurements: runs.csv, context: input, target: time}
  listed: {stage: sample, from: data, method: file, file: theirs}
  chosen: {stage: sample, from: data, method: command, size: 1, files: job.sh, command: [sh, job.sh, '{candidates}', '{size}', '{output}']}",
    );
    sandbox.write("runs.csv", "input,level,time\na,1,10\na,2,20\nb,1,11\nb,2,21\n");
    sandbox.write("theirs", "level\n2\n").write("job.sh", FIRST_ROWS).run(&[]);
    assert_eq!(times(&sandbox, "listed"), [20, 21]);
    assert_eq!(sandbox.read("seen"), "level\n1\n");
    assert_eq!(times(&sandbox, "chosen"), [10, 11]);
}

#[test]
fn a_command_gets_candidates_that_it_can_hand_back_in_any_encoding() {
    let sandbox = study(
        "  coded: {stage: encode, from: data, encoding: one-hot}
  drawn: {stage: sample, from: coded, method: command, size: 30%, files: job.sh, command: [sh, job.sh, '{candidates}', '{size}', '{output}']}",
    );
    sandbox.write("job.sh", FIRST_ROWS).run(&[]);
    assert!(sandbox.read("seen").starts_with("cache,log,threads,threads_1,threads_2,threads_4\n"));
    let drawn = times(&sandbox, "drawn");
    assert_eq!(drawn.len(), 3);
    sandbox.edit(STUDY, "one-hot", "scaled").run(&[]);
    assert!(sandbox.read("seen").starts_with("cache,log,threads\n"));
    assert_eq!(times(&sandbox, "drawn"), drawn);

    let run = |script| sandbox.write("job.sh", script).knobwise(&["run", STUDY]);
    run(r#"cp "$1" "$3""#).exits(1).says("wrote 10 configurations, but `size` is 3");
    run(r#"head -n 2 "$1" > "$3""#).succeeds().says("gave 1 of the 3 configurations");
    run(r#"printf 'cache,log,threads\n1,0,1\n' > "$3""#).exits(1).says("line 2: the row breaks");
    sandbox.edit(STUDY, "size: 30%, ", "").knobwise(&["check", STUDY]).exits(2).says("no `size`");
}

#[test]
fn they_share_a_sweep_with_ours_and_travel_in_an_archive() {
    let author = study(
        "  drawn:
    stage: sample
    from: data
    sweep:
      - {method: distance, choice: solver, size: 4}
      - {method: file, file: theirs.csv}
      - {method: command, size: 4, files: [[job.sh]], command: [[sh, job.sh, '{candidates}', '{size}', '{output}']]}
  model: {stage: learn, from: drawn, method: cart}
  error: {stage: score, from: model}",
    );
    author.write("job.sh", FIRST_ROWS).write("theirs.csv", "cache,log,threads\n1,0,4\n0,1,1\n");
    author.run(&[]);
    let sizes = author.show("error").iter().map(|row| row["train_rows"].clone()).collect_vec();
    assert_eq!(sizes, [4, 2, 4]);

    author.knobwise(&["cache", "export", STUDY, "a.tgz"]).succeeds();
    let (reader, archive) = (Sandbox::new(), author.path("a.tgz").display().to_string());
    reader.knobwise(&["cache", "import", &archive]).succeeds();
    assert_eq!(ran(&reader.run(&[])), "");
    assert_eq!(reader.show("drawn"), author.show("drawn"));
    assert_eq!(reader.read("theirs.csv"), author.read("theirs.csv"));
}

#[test]
fn samplers_are_compared_at_the_sizes_of_each_t_in_one_step() {
    let sandbox = study(
        "  wise: {stage: sample, from: data, method: t-option-wise, sweep: {t: [1, 2]}}
  drawn: {stage: sample, from: data, sweep: [{method: t-option-wise, t: '${wise.t}'}, {method: random, size: {as: wise}}]}",
    );
    sandbox.run(&[]);
    let sizes = |step| sandbox.show(step).iter().counts_by(|row| row["wise.t"].as_u64().unwrap());
    assert_eq!(sizes("drawn"), sizes("wise").into_iter().map(|(t, rows)| (t, 2 * rows)).collect());
}

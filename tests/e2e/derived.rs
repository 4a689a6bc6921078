//! What `derive` and `join` compute, and how steps stack with files.

use std::process::Command;

use crate::statistics::study;
use crate::support::{Reply, STUDY, Sandbox, repository};

const TIMES: &str = "system,release,time\nx,2,4\nx,1,2\ny,1,\nx,3,6\ny,2,5\n";

fn derived(settings: &str) -> String {
    let sandbox = study(TIMES, &format!("stage: derive, {settings}"));
    sandbox.run(&[]);
    sandbox.read("results/study/out.csv")
}

#[test]
fn formulas_see_their_group_and_the_columns_before_them() {
    let columns = "z: (time - mean(time)) / sd(time), above: z > 0, place: rank(-time), \
                   gain: time - previous(time), kind: 'if(empty(time), \"lost\", system)'";
    assert_eq!(
        derived(&format!("within: system, along: release, columns: {{{columns}}}")),
        "system,release,time,z,above,place,gain,kind\nx,2,4,0.0,false,2.0,2,x\n\
         x,1,2,-1.0,false,3.0,,x\ny,1,,,false,,,lost\nx,3,6,1.0,true,1.0,2,x\ny,2,5,,false,1.0,,y\n"
    );
}

#[test]
fn where_comes_first_and_a_column_can_be_replaced() {
    assert_eq!(
        derived("where: release > 1, columns: {time: time / max(time), n: count(system)}"),
        format!("system,release,time,n\nx,2,{},3\nx,3,1.0,3\ny,2,{},3\n", 4.0 / 6.0, 5.0 / 6.0)
    );
    assert_eq!(derived("where: release > 9, columns: {a: mean(time)}"), "system,release,time,a\n");
}

#[test]
fn a_slip_in_a_formula_is_named() {
    for (settings, status, expected) in [
        ("columns: {a: maen(time)}", 2, "did you mean `mean`"),
        ("columns: {a: 'quantile(time, 90)'}", 2, "a number from 0 to 1"),
        ("where: time > mean(time)", 2, "only the columns of a `derive` step"),
        ("within: system", 2, "would change nothing"),
        ("columns: {a: tme + 1}", 1, "did you mean `time`"),
        ("columns: {a: mean(system)}", 1, "`system` holds text"),
        ("within: sistem, columns: {a: 1}", 1, "did you mean `system`"),
    ] {
        let sandbox = study(TIMES, &format!("stage: derive, {settings}"));
        sandbox.knobwise(&["run", STUDY]).exits(status).says(expected);
    }
}

fn with_published(csv: &str, settings: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  ours: {{stage: table, file: ours.csv}}
  theirs: {{stage: table, file: theirs.csv, rename: {{program: system}}}}
  out: {{stage: join, from: [ours, theirs], {settings}}}"
    ));
    sandbox.write("ours.csv", "system,time\nx,1\n,2\ny,3\nx,4\n").write("theirs.csv", csv);
    sandbox
}

#[test]
fn a_join_keeps_the_first_order_and_says_what_has_no_partner() {
    let joined = |how: &str| {
        let csv = "program,time\nz,7\nx,8\n,9\n";
        let sandbox = with_published(csv, &format!("on: system, how: {how}"));
        let reply = sandbox.knobwise(&["run", STUDY]).succeeds();
        reply.says("1 of 4 rows of `ours` have no partner");
        sandbox.read("results/study/out.csv")
    };
    assert_eq!(joined("inner"), "system,time,theirs.time\nx,1,8\n,2,9\nx,4,8\n");
    assert_eq!(joined("left"), "system,time,theirs.time\nx,1,8\n,2,9\ny,3,\nx,4,8\n");
    assert_eq!(joined("outer"), "system,time,theirs.time\nx,1,8\n,2,9\ny,3,\nx,4,8\nz,,7\n");
}

#[test]
fn a_join_that_cannot_be_meant_is_refused() {
    let refusal = |csv: &str, settings| with_published(csv, settings).knobwise(&["run", STUDY]);
    refusal("program,a\nX,1\n", "on: system").exits(1).says("`theirs` has `X`");
    refusal("program,a\nx,1\n", "on: time").exits(1).says("`theirs` has no column `time`");
    refusal("programme,a\nx,1\n", "on: system").exits(2).says("did you mean `programme`");
    refusal("program,system\nx,1\n", "on: system").exits(2).says("two columns would be named");
    let many = "program,a\n".to_owned() + &"x,1\n".repeat(5000);
    let sandbox = with_published(&many, "on: system");
    sandbox.write("ours.csv", many.replace("program", "system"));
    sandbox.knobwise(&["run", STUDY]).exits(1).says("would have 25000000 rows");
    study(TIMES, "stage: join, on: system").knobwise(&["run", STUDY]).exits(1).says("two tables");
}

#[test]
fn a_file_stacks_below_a_step_and_its_rows_are_counted_like_a_files() {
    let sandbox = Sandbox::with_study(
        "steps:
  data: {stage: synthesize, system: dataset-1}
  drawn: {stage: sample, from: data, size: 20, sweep: {method: [random, distance], seed: [0, 1, 2]}}
  model: {stage: learn, from: drawn, method: cart}
  error: {stage: score, from: model}
  theirs: {stage: table, file: theirs.csv, rename: {strategy: drawn.method, seed: drawn.seed}}
  ranking: {stage: rank, from: [error, theirs], metric: mape, compare: drawn.method}",
    );
    let rows = (0..8).map(|row| format!("theirs,{},{},{row}.5\n", row / 4, row % 4));
    sandbox.write(
        "theirs.csv",
        "strategy,seed,learner_seed,mape\n".to_owned() + &rows.collect::<String>(),
    );
    sandbox.run(&[]);
    let ranking = sandbox.read("results/study/ranking.csv");
    for start in ["\nrandom,3,", "\ndistance,3,", "\ntheirs,2,4.0,"] {
        assert!(ranking.contains(start), "{ranking}");
    }
}

#[test]
#[ignore = "needs Python with pandas and pyarrow"]
fn derive_and_join_agree_with_pandas() {
    let (sandbox, script) = (Sandbox::new(), repository("tests/fixtures/tables/derived.py"));
    let mut python = Command::new("python3");
    python.arg(script).arg(env!("CARGO_BIN_EXE_knobwise")).current_dir(sandbox.path(""));
    Reply::of(&mut python).succeeds().prints("tables agree");
}

#[test]
fn along_puts_sizes_and_releases_in_rising_order() {
    let previous = |labels: [&str; 3]| {
        let [low, middle, high] = labels;
        let csv = format!("at,x\n{high},3\n{low},1\n,4\n{middle},2\n");
        study(&csv, "stage: derive, along: at, columns: {before: previous(x)}")
    };
    for labels in [
        ["2.25%", "2.5%", "10%"],
        ["2n", "5n", "10n"],
        ["0.25", "0.5", "auto"],
        ["-10", "1e-3", "off"],
        ["3.9", "3.10", "next"],
        ["16 KB", "512 KB", "1024 KB"],
        ["2024-02-10", "2024-11-03", "2025-01-01"],
        ["3.1", "3.9", "3.10"],
        ["v2", "v10", "w1"],
    ] {
        let sandbox = previous(labels);
        sandbox.run(&[]);
        let before = sandbox.show("out").into_iter().map(|row| row["before"].as_i64());
        assert_eq!(Vec::from_iter(before), [Some(2), None, Some(3), Some(1)], "{labels:?}");
    }
    let mixed = previous(["512KB", "1MB", "16MB"]);
    mixed.knobwise(&["run", STUDY]).exits(1).says("`1MB` and `512KB`, which differ in their unit");
}

#[test]
fn a_release_that_was_read_as_a_number_is_not_taken_for_another() {
    for (step, expected) in [
        ("stage: join, on: py", "py,y,ours.y\n3.10,2,2\n"),
        (
            "stage: summarize, by: py, metric: y, statistics: mean",
            "py,mean\n3.10,2.0\n3.20,3.0\n3.1,1.0\n",
        ),
    ] {
        let sandbox = Sandbox::with_study(&format!(
            "steps:
  ours: {{stage: table, file: ours.csv}}
  theirs: {{stage: table, file: theirs.csv}}
  out: {{from: [theirs, ours], {step}}}"
        ));
        sandbox.write("ours.csv", "py,y\n3.1,1\n3.10,2\n");
        sandbox.write("theirs.csv", "py,y\n3.10,2\n3.20,3\n");
        sandbox.knobwise(&["run", STUDY]).exits(1).says("under `text` in the `table` step");
        sandbox.run(&["--set", "theirs.text=py"]);
        assert_eq!(sandbox.read("results/study/out.csv"), expected);
    }
}

#[test]
fn numbers_meet_their_other_spellings_in_a_column_of_text() {
    for (numbers, texts) in
        [(["0.00001", "1.0"], ["0.00001", "1"]), (["True", "False"], ["True", "FALSE"])]
    {
        let sandbox = Sandbox::with_study(
            "steps:
  numbers: {stage: table, file: numbers.csv}
  texts: {stage: table, file: texts.csv}
  joined: {stage: join, from: [numbers, texts], on: rate}
  stacked: {stage: summarize, from: [numbers, texts], by: rate}",
        );
        sandbox.write("numbers.csv", format!("rate,x\n{},1\n{},2\n", numbers[0], numbers[1]));
        let [first, second] = texts;
        sandbox.write("texts.csv", format!("rate,y\nauto,3\n{second},4\n{first},5\n"));
        sandbox.run(&[]);
        let result = |step| sandbox.read(&format!("results/study/{step}.csv"));
        assert_eq!(result("joined"), format!("rate,x,y\n{first},1,5\n{second},2,4\n"));
        assert_eq!(result("stacked"), format!("rate,rows\n{first},2\n{second},2\nauto,1\n"));
    }
}

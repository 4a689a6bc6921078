//! Ranges, log scales and `when`, from the model to the advice.

use itertools::Itertools;

use crate::support::{STUDY, Sandbox, number};

const MODEL: &str = "
options:
  ratio: {low: 0.0, high: 1.0}
  rate: {low: 1e-5, high: 1, log: true}
  journal: [delete, wal]
  checkpoint: {low: 100, high: 10000, when: journal == 'wal'}
  sync: {when: journal == 'wal'}
";

/// A study of `steps` after `data`, a table whose values have more digits than drawn ones.
fn measured(steps: &str, time: fn(f64, Option<f64>) -> f64) -> Sandbox {
    let data = "data: {stage: load, model: model.yaml, measurements: times.csv, target: time}";
    let sandbox = Sandbox::with_study(&format!("steps:\n  {data}\n  {}", steps.trim()));
    let line = |row: u32| {
        let [ratio, rate, checkpoint] =
            [2.0f64, 3.0, 5.0].map(|prime| (f64::from(row) * prime.sqrt()).fract());
        let (rate, checkpoint) = (10f64.powf(-5.0 * rate), (100.0 + 9900.0 * checkpoint).round());
        match row % 3 {
            0 => format!("{ratio},{rate},delete,,,{}", time(rate, None)),
            sync => format!(
                "{ratio},{rate},wal,{checkpoint},{},{}",
                sync - 1,
                time(rate, Some(checkpoint))
            ),
        }
    };
    let lines = (1..=300).map(line).join("\n");
    sandbox
        .write("times.csv", format!("ratio,rate,journal,checkpoint,sync,time\n{lines}\n"))
        .write("model.yaml", MODEL);
    sandbox
}

#[test]
fn the_table_shows_what_the_program_received() {
    let sandbox = Sandbox::with_study(
        r#"
steps:
  space: {stage: load, model: model.yaml}
  drawn: {stage: sample, from: space, size: 12}
  measured:
    stage: measure
    from: drawn
    repeat: 1
    templates: {settings: settings.conf}
    command: [sh, -c, 'echo "$$@" $$(cat "$$0") >> "$$LOG"', "{settings}", "{ratio}", "{rate}", "{journal}", "-c={checkpoint}", "{sync?on|off}"]
    env: {LOG: "log.txt"}
"#,
    );
    sandbox.edit(STUDY, "\"log.txt\"", &format!("{:?}", sandbox.path("log.txt")));
    sandbox.write("model.yaml", MODEL).write("settings.conf", "start\nevery={checkpoint}\n");
    sandbox
        .knobwise(&["check", STUDY])
        .succeeds()
        .prints("`rate` (0.00001 to 1, continuous, log scale)");
    sandbox.run(&[]);
    let expected = |line: &str| match line.split(',').collect_array().unwrap() {
        [ratio, rate, "delete", "", ""] => format!("{ratio} {rate} delete off start"),
        [ratio, rate, journal, every, sync] => {
            let sync = if sync == "1" { "on" } else { "off" };
            format!("{ratio} {rate} {journal} -c={every} {sync} start every={every}")
        }
    };
    let table = sandbox.knobwise(&["show", STUDY, "drawn", "--format", "csv"]).succeeds();
    let expected = table.stdout.lines().skip(1).map(expected).sorted().collect_vec();
    assert_eq!(sandbox.read("log.txt").lines().sorted().dedup().collect_vec(), expected);
    assert!(
        ["delete", "wal"].iter().all(|journal| expected.iter().any(|line| line.contains(journal)))
    );
}

#[test]
fn a_table_may_hold_any_value_of_a_range_and_none_outside() {
    let sandbox = measured("", |_, _| 1.0);
    sandbox.run(&[]);
    let rows = sandbox.show("data");
    assert!(rows.iter().any(|row| number(row, "ratio") == 2f64.sqrt().fract()));
    assert_eq!(
        rows.iter().filter(|row| row["checkpoint"].is_null() && row["sync"].is_null()).count(),
        100
    );
    for (row, fault) in [
        ("1.5,0.1,delete,,", "0 to 1, continuous"),
        ("0.5,0.1,wal,100.5,1", "100 to 10000, whole"),
        ("0.5,0.1,wal,,1", "`checkpoint` must have a value"),
        ("0.5,0.1,delete,200,", "`checkpoint` must be empty"),
    ] {
        sandbox.write("times.csv", format!("ratio,rate,journal,checkpoint,sync,time\n{row},3\n"));
        sandbox.knobwise(&["run", STUDY]).says(fault);
    }
}

#[test]
fn learners_take_the_logarithm_and_no_number_for_an_inactive_option() {
    let steps = "
  drawn: {stage: sample, from: data, size: 60}
  model: {stage: learn, from: drawn, sweep: {method: [ridge, influence-model, auto, random-forest]}}
  error: {stage: score, from: model}
  matter: {stage: explain, from: model}
  best: {stage: recommend, from: model}";
    let sandbox = measured(steps, |rate, checkpoint| {
        100.0 + 8.0 * rate.log10() + checkpoint.map_or(30.0, |every| every / 500.0)
    });
    sandbox.edit(STUDY, "target: time", "target: time, space: measured").run(&[]);
    for row in sandbox.show("error") {
        assert!(
            number(&row, "mape") < if row["model.method"] == "random-forest" { 8.0 } else { 2.0 },
            "{row}"
        );
    }
    assert!(
        sandbox.show("matter").iter().all(|row| MODEL.contains(row["option"].as_str().unwrap()))
    );

    sandbox
        .edit(STUDY, ", space: measured", "")
        .edit(STUDY, "from: drawn", "from: data")
        .edit(STUDY, "matter:", "# matter:")
        .edit(STUDY, "[ridge, influence-model, auto, random-forest]", "[influence-model]")
        .run(&[]);
    let best = &sandbox.show("best")[0];
    assert!(number(best, "rate") < 2e-5 && number(best, "checkpoint") < 500.0, "{best}");
}

#[test]
fn a_discovered_rule_selects_the_same_rows_of_the_table() {
    let low_or_inactive: fn(f64, Option<f64>) -> f64 = |rate, checkpoint| {
        rate + if checkpoint.is_none_or(|every| every < 1500.0) { 90.0 } else { 10.0 }
    };
    let small_rate: fn(f64, Option<f64>) -> f64 =
        |rate, _| rate + if rate < 1e-4 { 90.0 } else { 10.0 };
    for time in [low_or_inactive, small_rate] {
        let sandbox = measured("found: {stage: discover, from: data}", time);
        sandbox.run(&[]);
        let found = sandbox.show("found");
        assert!(!found.is_empty());
        for subgroup in found {
            let rule = subgroup["rule"].as_str().unwrap();
            let rows = sandbox
                .knobwise(&["show", STUDY, "data", "--format", "json", "--where", rule])
                .succeeds()
                .json();
            assert_eq!(rows.as_array().unwrap().len() as f64, number(&subgroup, "size"), "{rule}");
        }
    }
}

#[test]
fn many_wide_ranges_are_not_listed() {
    let options = (0..60).map(|at| format!("x{at}x: {{first: 1, last: 100000}}")).join(", ");
    let sandbox = Sandbox::with_study(&format!(
        "steps:\n  space: {{stage: load, model: {{options: {{{options}}}}}}}\n  drawn: {{stage: sample, from: space, size: 5}}"
    ));
    sandbox.run(&[]);
    assert_eq!(sandbox.show("drawn").len(), 5);
    sandbox.knobwise(&["check", STUDY]).succeeds().prints("`x0x` (1 to 100000, whole)");
}

//! `optimize` on a table of measurements, and its `score`.

use itertools::{Itertools, iproduct};
use serde_json::Value;

use crate::support::{STUDY, Sandbox, number};

/// Least at `codec` b, `level` 6 and `fast` on. `size` falls as `level` rises.
fn time(codec: &str, level: i32, fast: i32) -> f64 {
    f64::from((10 + (level - 6).pow(2)) * (3 - fast) * if codec == "b" { 1 } else { 2 })
}

fn table(time_of: impl Fn(&str, i32, i32) -> String) -> String {
    let row = |(codec, level, fast)| {
        format!("{codec},{level},{fast},{},{}\n", time_of(codec, level, fast), 100 - level)
    };
    "codec,level,fast,time,size\n".to_owned()
        + &iproduct!(["a", "b", "c", "d"], 1..=20, 0..2).map(row).join("")
}

fn replay(goals: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  data: {{stage: load, measurements: runs.csv, target: time, properties: size, drop: missing}}
  trials: {{stage: optimize, from: data, budget: 25, {goals}}}
  scored: {{stage: score, from: trials}}"
    ));
    sandbox.write("runs.csv", table(|codec, level, fast| time(codec, level, fast).to_string()));
    sandbox
}

fn configurations(trials: &[Value]) -> Vec<String> {
    trials.iter().map(|row| format!("{} {} {}", row["codec"], row["level"], row["fast"])).collect()
}

#[test]
fn it_finds_the_optimum_without_a_repeat_and_a_higher_budget_continues() {
    let sandbox = replay("minimize: time");
    sandbox.run(&[]);
    let (trials, scores) = (sandbox.show("trials"), sandbox.show("scored"));
    assert!(configurations(&trials).iter().all_unique());
    assert_eq!((number(&trials[24], "best"), number(&scores[24], "regret")), (20.0, 0.0));
    assert_eq!(number(&scores[0], "regret"), 100.0 * (number(&trials[0], "time") - 20.0) / 20.0);
    assert_eq!(
        sandbox.why("trials", "trial == 2")["row"]["reason"],
        "least like the earlier trials"
    );

    assert!(sandbox.read("results/study/report.html").contains("best time so far"));

    sandbox.edit(STUDY, "budget: 25", "budget: 200");
    sandbox.knobwise(&["run", STUDY]).succeeds().says("no configuration was left after 160 trials");
    assert_eq!(configurations(&sandbox.show("trials"))[..25], configurations(&trials));
}

#[test]
fn an_untried_row_changes_no_trial() {
    let sandbox = replay("minimize: time");
    sandbox.run(&[]);
    let trials = sandbox.show("trials");
    let tried = configurations(&trials);
    let changed =
        table(|codec, level, fast| match tried.contains(&format!("\"{codec}\" {level} {fast}")) {
            true => time(codec, level, fast).to_string(),
            false if level % 2 == 0 => String::new(),
            false => (0.5 + f64::from(level)).to_string(),
        });
    sandbox.write("runs.csv", changed).run(&[]);
    assert_eq!(sandbox.show("trials"), trials);
    assert!(number(&sandbox.show("scored")[24], "regret") > 0.0);
}

#[test]
fn limits_on_options_are_never_tried_and_those_on_properties_never_win() {
    let sandbox = replay(
        "minimize: time, subject_to: size < 90 and codec != 'a', baseline: {codec: a, level: 12}",
    );
    sandbox.run(&[]);
    let trials = sandbox.show("trials");
    assert!(configurations(&trials)[0] == "\"a\" 12 0" && trials[0]["best"].is_null());
    assert!(trials[1..].iter().all(|row| row["codec"] != "a"));
    let winner = trials.iter().filter(|row| row["winner"] == true).exactly_one().unwrap();
    assert_eq!(configurations(std::slice::from_ref(winner)), ["\"b\" 11 1"]);
}

#[test]
fn several_objectives_give_a_front_and_its_share_of_the_true_hypervolume() {
    let sandbox = replay("minimize: [time, size]");
    sandbox.run(&[]);
    let trials = sandbox.show("trials");
    let point = |row: &Value| (number(row, "time"), number(row, "size"));
    for row in &trials {
        let beats = |other: (f64, f64)| {
            other.0 <= point(row).0 && other.1 <= point(row).1 && other != point(row)
        };
        assert_eq!(row["on_front"], !trials.iter().map(point).any(beats));
    }
    let shares = sandbox.show("scored").iter().map(|row| number(row, "hypervolume")).collect_vec();
    assert!(sandbox.read("results/study/report.html").contains("on the front"));
    assert!(shares.is_sorted() && (0.95..=1.0).contains(&shares[24]), "{shares:?}");
}

#[test]
fn maximizing_finds_the_greatest_and_the_trials_are_data() {
    let sandbox = replay("maximize: time");
    let more = "\n  model: {stage: learn, from: trials, method: cart}\n  scored:";
    sandbox.edit(STUDY, "\n  scored:", more).run(&[]);
    assert_eq!(number(&sandbox.show("trials")[24], "best"), time("a", 20, 0));
    assert_eq!(sandbox.show("model")[0]["train_rows"], 25);
}

#[test]
fn a_search_that_cannot_work_is_refused_with_its_cure() {
    for (goals, message) in [
        ("seed: 1", "name a property under `minimize`"),
        ("minimize: tme", "did you mean `time`?"),
        ("minimize: time, subject_to: sze < 3", "did you mean `size`?"),
        ("minimize: time, baseline: {level: 99}", "`baseline`"),
    ] {
        replay(goals).knobwise(&["check", STUDY]).exits(2).says(message);
    }
}

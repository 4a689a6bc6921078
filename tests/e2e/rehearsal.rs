//! Errors behind an outside command are found before the command runs.

use crate::support::{STUDY, Sandbox};

/// A study whose step `m` measures `x` from 1 to 9, and leaves the file `ran` if it does.
fn behind_measure(steps: &str) -> Sandbox {
    Sandbox::with_study(&format!(
        "steps:
  s: {{stage: load, model: {{options: {{x: {{first: 1, last: 9}}}}}}}}
  m: {{stage: measure, from: s, command: [sh, -c, 'touch ran; echo v=$$1; [ $$1 != 9 ]', sh, '{{x}}'], parse: {{v: 'v=(.*)'}}, target: v, repeat: 2}}
  {steps}"
    ))
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, message: &str) {
    for command in ["check", "run"] {
        sandbox.knobwise(&[command, STUDY]).exits(2).says(message);
    }
    assert!(!sandbox.path("ran").exists() && !sandbox.path("results").exists());
}

#[test]
fn what_would_fail_on_any_measurements_is_refused_before_the_first() {
    let tree = "l: {stage: learn, from: m, method: cart}\n  ";
    for (steps, message) in [
        (format!("{tree}a: {{stage: recommend, from: l, better: lower, where: y < 10}}"), "`y`"),
        (format!("{tree}a: {{stage: recommend, from: l, better: lower, method: next}}"), "`cart`"),
        (
            format!("{tree}a: {{stage: recommend, from: l, better: lower, where: x > 100}}"),
            "`x > 100`",
        ),
        ("a: {stage: summarize, from: m, metric: v, where: x == 10}".into(), "leaves no row"),
        ("a: {stage: summarize, from: m, metric: vv, where: v > 500}".into(), "`vv`"),
        ("a: {stage: sample, from: m, size: 10}".into(), "more than the 9"),
        ("a: {stage: summarize, from: m, metric: cpu_tme}".into(), "`cpu_time`?"),
        ("a: {stage: summarize, from: m, metric: v, where: wal_time > 1}".into(), "`wall_time`?"),
        ("a: {stage: plot, from: m, method: scatter, x: xx, y: v}".into(), "`xx`"),
        ("a: {stage: encode, from: m, encoding: {y: one-hot}}".into(), "`y`"),
    ] {
        assert_refused(&behind_measure(&steps), message);
    }
}

#[test]
fn what_fails_only_on_some_measurements_is_not_refused() {
    for steps in [
        "a: {stage: summarize, from: m, metric: v, where: peak_memory > 1000 and wall_time < 0.99}",
        "a: {stage: plot, from: m, method: scatter, x: x, y: v, where: v == 3 or v == 4}",
        "a: {stage: summarize, from: m, metric: exit_status}",
    ] {
        let sandbox = behind_measure(steps);
        sandbox.knobwise(&["check", STUDY]).succeeds();
        assert!(!sandbox.path("ran").exists());
        sandbox.run(&[]);
    }
}

#[test]
fn the_steps_before_a_refused_one_can_be_run_and_get_real_values() {
    let sandbox = behind_measure("a: {stage: sample, from: m, size: 10}");
    sandbox.knobwise(&["run", STUDY]).exits(2);
    assert_eq!(sandbox.ran(&["m"]), "s 1, m 1");
    assert_eq!(sandbox.show("m")[2]["v"], 3.0);
}

#[test]
fn outside_learners_and_discoverers_are_rehearsed_too() {
    let data = "steps:
  s: {stage: load, model: {options: {x: {first: 1, last: 9}}}}
  d: {stage: synthesize, from: s, formula: x, target: time}
  few: {stage: sample, from: d, size: 5}";
    let learner = "
  l: {stage: command, method: learner, from: few, command: [touch, ran, '{train}', '{test}', '{output}']}
  a: {stage: recommend, from: l, where: y > 1}";
    let discoverer = "
  r: {stage: command, method: discoverer, from: d, command: [touch, ran, '{input}', '{output}']}
  a: {stage: summarize, from: r, metric: rule}";
    assert_refused(&Sandbox::with_study(&format!("{data}{learner}")), "`y`");
    assert_refused(&Sandbox::with_study(&format!("{data}{discoverer}")), "`rule`");
}

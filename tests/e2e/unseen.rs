//! Models know what they have not seen: failures, time limits, and values outside their sample.

use serde_json::Value;

use crate::support::{STUDY, Sandbox, number, shared};

fn values(rows: &[Value], column: &str) -> Vec<f64> {
    rows.iter().map(|row| number(row, column)).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn what_crashed_is_never_recommended_and_is_marked_in_a_prediction() {
    let sandbox = Sandbox::with_study(
        r#"steps:
  space: {stage: load, model: {options: {threads: [1, 2, 4, 8, 16], cache: optional, log: optional}}}
  timed:
    stage: measure
    from: space
    command: [sh, prog.sh, "{threads}", "{cache}", "{log}"]
    files: [prog.sh]
    parse: {ms: 'ms=([0-9]+)'}
    target: ms
    repeat: 1
  model: {stage: learn, from: timed}
  best: {stage: recommend, from: model, count: 20}
  next: {stage: recommend, from: model, method: next}
  all: {stage: predict, from: model}
"#,
    );
    sandbox.write(
        "prog.sh",
        "[ $1$2 = 161 ] && exit 1\necho ms=$((100 + 1600 / $1 - 50 * $2 + 10 * $3))\n",
    );
    sandbox.run(&[]);
    let best = sandbox.show("best");
    assert_eq!(["threads", "cache", "log"].map(|name| number(&best[0], name)), [16.0, 0.0, 0.0]);
    assert_eq!((best.len(), sandbox.show("next").len()), (18, 0));
    for row in sandbox.show("all") {
        assert_eq!(row["failed"], row["threads"] == 16 && row["cache"] == 1);
    }
    sandbox.edit(STUDY, "repeat: 1", "repeat: 1\n    space: measured").run(&[]);
    assert_eq!((sandbox.show("best"), sandbox.show("all").len()), (best, 18));
}

#[test]
fn what_resembles_a_failure_is_recommended_last() {
    let sandbox = Sandbox::with_study(
        r#"steps:
  space: {stage: load, model: {options: {n: {first: 1, last: 12}, risky: optional}}}
  drawn: {stage: sample, from: space, size: 16}
  timed: {stage: measure, from: drawn, command: [sh, -c, '[ $$2 = 0 ] && echo $$1', sh, "{n}", "{risky}"], parse: {ms: '(\d+)'}, target: ms, repeat: 1}
  model: {stage: learn, from: timed}
  listed: {stage: recommend, from: model, count: 2, sweep: {method: [best, next]}}
"#,
    );
    sandbox.run(&[]);
    assert_eq!(values(&sandbox.show("listed"), "risky"), [0.0; 4]);
}

#[test]
fn a_time_out_is_a_lower_bound() {
    let sandbox = Sandbox::with_study(
        r#"steps:
  space: {stage: load, model: {options: {level: [1, 2, 3], slow: optional}}}
  drawn: {stage: sample, from: space, method: solver, order: fixed, size: 5}
  timed: {stage: measure, from: drawn, command: [sh, -c, '[ $$1 = 0 ] || sleep 30', sh, "{slow}", "{level}"], timeout: 1s, repeat: 1}
  model: {stage: learn, from: timed}
  all: {stage: predict, from: model, interval: 0.9}
  best: {stage: recommend, from: model, count: 3}
"#,
    );
    sandbox.run(&[]);
    // `level` is idle, so its variants may be left out.
    let slow = values(&sandbox.show("best"), "slow");
    assert!(!slow.is_empty() && !slow.contains(&1.0), "{slow:?}");
    let all = sandbox.show("all");
    assert_eq!(all.iter().filter(|row| row["failed"] == true).count(), 2);
    for row in all.iter().filter(|row| row["slow"] == 1) {
        let least = if row["failed"] == true { 1.0 } else { 0.2 };
        assert!(number(row, "wall_time") >= least && row["high"].is_null(), "{row}");
    }
}

#[test]
fn only_a_cost_is_taken_to_be_better_when_lower() {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: {threads: [1, 2, 4, 8, 16], cache: optional}}}
  data: {stage: synthesize, from: space, target: throughput, formula: 100 * threads + 50 * cache}
  model: {stage: learn, from: data}
  best: {stage: recommend, from: model, count: 1}
",
    );
    sandbox.knobwise(&["run", STUDY]).exits(1).says("set `better: lower` or `better: higher`");
    sandbox.edit(STUDY, "throughput", "latency").run(&[]);
    assert_eq!(values(&sandbox.show("best"), "latency"), [100.0]);
    sandbox
        .edit(STUDY, "latency", "throughput")
        .edit(STUDY, "count: 1", "count: 1, better: higher")
        .run(&[]);
    assert_eq!(values(&sandbox.show("best"), "throughput"), [1650.0]);
}

#[test]
fn check_refuses_a_recommendation_that_would_fail_after_the_measuring() {
    for (params, message) in [
        ("better: lower, where: output_size < 10", "a condition on the options"),
        ("count: 1", "set `better"),
    ] {
        let sandbox = Sandbox::with_study(&format!(
            r#"steps:
  space: {{stage: load, model: {{options: {{x: {{first: 1, last: 9}}}}}}}}
  timed: {{stage: measure, from: space, command: [echo, "{{x}}"], parse: {{rate: '(\d)'}}, target: rate}}
  model: {{stage: learn, from: timed}}
  best: {{stage: recommend, from: model, {params}}}
"#
        ));
        sandbox.knobwise(&["check", STUDY]).exits(2).says(message);
    }
}

#[test]
fn rows_beyond_the_measured_range_are_marked_have_no_interval_and_are_measured_next() {
    let sandbox = Sandbox::with_study(
        "steps:
  data: {stage: load, model: {options: {threads: [1, 2, 3, 4, 6, 8, 16, 128]}}, measurements: m.csv, target: time}
  model: {stage: learn, from: data}
  all: {stage: predict, from: model, interval: 0.9}
  best: {stage: recommend, from: model, better: higher, count: 1}
  next: {stage: recommend, from: model, method: next, goal: accuracy, count: 1}
",
    );
    sandbox.write("m.csv", "threads,time\n1,10\n2,20\n4,40\n6,60\n8,80\n");
    sandbox.knobwise(&["run", STUDY]).succeeds().says("marked `unseen`");
    for row in sandbox.show("all") {
        let truth = 10.0 * number(&row, "threads");
        assert_eq!(row["unseen"], truth > 80.0);
        if truth > 80.0 {
            assert!(row["low"].is_null() && row["high"].is_null());
        } else {
            assert!((number(&row, "low")..=number(&row, "high")).contains(&truth));
        }
    }
    assert_eq!(values(&sandbox.show("best"), "threads"), [8.0]);
    assert_eq!(sandbox.show("next")[0]["unseen"], true);
}

#[test]
fn intervals_from_a_clustered_sample_allow_for_what_it_cannot_show() {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: [a, b, c, d, e, f, g, h]}}
  data: {stage: synthesize, from: space, formula: 100 + 2*a + 3*b + c + 4*d + e + 2*f + 9*a*b + 8*c*d + 9*e*g + 7*f*h}
  drawn: {stage: sample, from: data, sweep: [{method: option-wise}, {method: solver, order: fixed, size: 20}]}
  model: {stage: learn, from: drawn}
  error: {stage: score, from: model, interval: 0.9}
",
    );
    sandbox.run(&[]);
    let errors = sandbox.show("error");
    assert_eq!(values(&errors, "interval_rows"), [247.0, 12.0]);
    assert!(values(&errors, "coverage").iter().all(|&share| share >= 0.8), "{errors:?}");
}

#[test]
fn a_clear_trend_is_followed_beyond_the_measured_range() {
    let sandbox = Sandbox::with_study(
        "steps:
  data: {stage: load, model: {options: {threads: [1, 2, 3, 4, 6, 8, 16], cache: optional}}, measurements: m.csv, target: time}
  model: {stage: learn, from: data}
  all: {stage: predict, from: model}
",
    );
    let rows = [1, 2, 3, 4, 6, 8].map(|count| format!("{count},0,{count}0\n{count},1,{count}1\n"));
    sandbox.write("m.csv", format!("threads,cache,time\n{}", rows.concat())).run(&[]);
    for row in sandbox.show("all").iter().filter(|row| row["threads"] == 16) {
        assert!((150.0..170.0).contains(&number(row, "time")), "{row}");
    }
}

#[test]
fn few_rows_of_a_steep_target_give_no_wild_prediction() {
    let sandbox = Sandbox::with_study(
        "steps:
  data: {stage: load, measurements: m.csv, target: latency}
  drawn: {stage: sample, from: data, size: 30, sweep: {seed: {first: 0, last: 9}}}
  model: {stage: learn, from: drawn}
  error: {stage: score, from: model}
",
    );
    let mut table = "pending,splitters,counters,latency\n".to_owned();
    for row in 0..6 * 6 * 21 {
        let (pending, splitters, counters) =
            (10f64.powi(row / 126), row / 21 % 6 + 1, row % 21 + 1);
        let latency =
            2.0 + pending.min(1e4) / f64::from(splitters) * (1.0 + 0.01 * f64::from(row * 7 % 11));
        table += &format!("{pending},{splitters},{counters},{latency}\n");
    }
    sandbox.write("m.csv", table).run(&[]);
    let r2 = values(&sandbox.show("error"), "r2");
    assert!(r2.iter().all(|&r2| r2 > 0.0), "{r2:?}");
}

#[test]
#[ignore = "needs ../shared"]
fn intervals_hold_for_each_sampler_on_the_published_systems() {
    let samplers = [
        "method: random, size: 40, sweep: {seed: [0, 1, 2, 3, 4]}",
        "method: distance, size: 40, sweep: {seed: [0, 1, 2, 3, 4]}",
        "method: solver, size: 40, order: fixed",
        "method: solver, size: 60, order: fixed",
        "method: solver, size: 100, order: fixed",
        "method: solver, size: 60, sweep: {seed: [0, 1, 2]}",
        "method: option-wise, ties: first",
        "method: t-option-wise, ties: first",
        "method: option-wise, sweep: {seed: [0, 1, 2]}",
    ];
    for system in ["BerkeleyDBC", "Dune", "LLVM", "lrzip", "x264"] {
        let folder = shared("data/distance-based").join(system);
        for (sampler, input) in
            samplers.iter().flat_map(|sampler| [(sampler, "data"), (sampler, "numeric")])
        {
            let sandbox = Sandbox::with_study(&format!(
                "steps:
  data: {{stage: load, model: {0}/FeatureModel.xml, measurements: {0}/measurements.xml, target: Performance, space: measured}}
  numeric: {{stage: encode, from: data, encoding: numeric}}
  drawn: {{stage: sample, from: {input}, {sampler}}}
  model: {{stage: learn, from: drawn}}
  error: {{stage: score, from: model, interval: 0.9}}
",
                folder.display()
            ));
            sandbox.run(&[]);
            let mut errors = sandbox.show("error");
            errors.retain(|row| row["interval_rows"] != 0);
            // Every row outside BerkeleyDBC's first 40 solutions has a value that they lack.
            assert_eq!(
                errors.is_empty(),
                system == "BerkeleyDBC" && sampler.contains("solver, size: 40")
            );
            assert!(
                errors.is_empty() || mean(&values(&errors, "coverage")) >= 0.8,
                "{system}, {input}, {sampler}"
            );
        }
    }
}

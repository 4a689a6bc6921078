//! Counts, analyses and samples of models that no decision diagram holds.

use std::collections::BTreeSet;

use crate::support::{Sandbox, number};

const PAIRS: usize = 101;
const STRIDES: [usize; 5] = [1, 7, 19, 30, 44];

/// Each mode ties every `x` to another `y`, so no one order of the options suits all modes.
fn crossed() -> String {
    let names = |prefix| (0..PAIRS).map(move |at| format!("{prefix}{at}z"));
    let options: Vec<_> = names("x").chain(names("y")).collect();
    let ties = STRIDES.iter().enumerate().flat_map(|(mode, stride)| {
        (0..PAIRS).map(move |at| {
            format!("mode == 'm{mode}' and x{at}z => y{}z", (at * stride + mode) % PAIRS)
        })
    });
    let ties: Vec<_> = ties.collect();
    format!(
        "options: [{{mode: [m0, m1, m2, m3, m4]}}, {}]\nconstraints: {ties:?}",
        options.join(", ")
    )
}

#[test]
fn a_model_too_tangled_for_a_diagram_is_counted_and_sampled() {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: crossed.yaml}
  uniform: {stage: sample, from: space, size: 300}
  others: {stage: sample, from: space, size: 20, sweep: {method: [distance, diversified-distance, latin-hypercube, solver]}}
  some: {stage: sample, from: space, method: all, options: [mode, x0z, y0z]}",
    );
    sandbox.write("crossed.yaml", crossed());
    let count = sandbox.knobwise(&["model", "count", "crossed.yaml"]).succeeds().stdout;
    assert_eq!(
        count.trim(),
        (knobwise_space::BigUint::from(3u32).pow(PAIRS as u32) * 5u32).to_string()
    );

    sandbox.run(&[]);
    let (uniform, others) = (sandbox.show("uniform"), sandbox.show("others"));
    assert_eq!((uniform.len(), others.len(), sandbox.show("some").len()), (300, 80, 19));
    for row in uniform.iter().chain(&others) {
        let mode: usize = row["mode"].as_str().unwrap()[1..].parse().unwrap();
        for at in 0..PAIRS {
            let tied = format!("y{}z", (at * STRIDES[mode] + mode) % PAIRS);
            assert!(number(row, &format!("x{at}z")) <= number(row, &tied), "{row}");
        }
    }
    let modes: BTreeSet<_> = uniform.iter().map(|row| row["mode"].to_string()).collect();
    let on = |row| (0..PAIRS).map(|at| number(row, &format!("x{at}z"))).sum::<f64>();
    let share = uniform.iter().map(on).sum::<f64>() / (300 * PAIRS) as f64;
    assert!(modes.len() == 5 && (share - 1.0 / 3.0).abs() < 0.015, "{share}");
}

#[test]
fn info_names_what_the_rules_decide_or_the_rules_that_conflict() {
    let info = |constraints: &str, flags: &[&str]| {
        let model = format!("options: [a, b, c, d]\nconstraints: [{constraints}]");
        let reply =
            Sandbox::new().write("m", model).knobwise(&[&["model", "info", "m"], flags].concat());
        reply.succeeds().stdout.clone()
    };
    assert_eq!(
        info("a, a => not b", &[]),
        "options: 4\nconfigurations: 4\ndead: 1\n  b\ncore: 1\n  a\nfalsely optional: 1\n  a\n"
    );
    assert_eq!(
        info("a, c or d, not a", &[]),
        "options: 4\nconfigurations: 0\nconflict: 2 rules\n  the constraint `a` must hold\n  \
         the constraint `not a` must hold\n"
    );
    let json: serde_json::Value =
        serde_json::from_str(&info("a => b, b => c", &["--json"])).unwrap();
    assert_eq!((&json["count"], &json["shares"]["a"]), (&"8".into(), &0.25.into()));
}

//! Dead, core and falsely optional options, and conflicts.

use itertools::Itertools;
use knobwise_numeric::Random;
use knobwise_space::{Analysis, FeatureModel};

fn analyse(model: &str) -> Analysis {
    FeatureModel::read(model.as_bytes()).unwrap().analyse().unwrap()
}

#[test]
fn options_and_values_that_the_rules_decide_are_named() {
    let model = "options:
  base: mandatory
  free: optional
  needed: optional
  never: optional
  log: {options: {file: optional, colour: optional}}
  threads: [1, 2, 4]
  codec: [x, y]
  RANGE
constraints: [base => needed, never => not base, log => file, threads > 1, codec == 'y']";
    for (range, count) in [("", Some(12u32)), ("rate: {low: 0.0, high: 1.0}", None)] {
        let found = analyse(&model.replace("RANGE", range));
        assert_eq!(found.count.ok(), count.map(Into::into));
        assert_eq!(found.dead, ["never", "threads = 1", "codec = x"]);
        assert_eq!(found.core, ["base", "needed", "codec = y"]);
        assert_eq!(found.falsely_optional, ["needed", "file"]);
        assert_eq!(found.shares.contains(&("colour".into(), 1.0 / 3.0)), count.is_some());
    }
    let plain = analyse("options: {a: optional, b: {or: [c, d]}, n: [1, 2]}");
    assert!([plain.dead, plain.core, plain.falsely_optional, plain.conflict].concat().is_empty());
}

#[test]
fn a_conflict_has_no_solution_and_no_needless_rule() {
    let model = |rules: &[String]| format!("options: [a, b, c, d, e, f]\nconstraints: {rules:?}");
    let count = |rules: &[String]| FeatureModel::read(model(rules).as_bytes()).unwrap().count();
    let mut conflicts = 0;
    for seed in 0..60 {
        let mut random = Random::new(seed, "conflict");
        let mut literal = || {
            format!("{}{}", ["", "not "][random.below(2)], char::from(b'a' + random.below(6) as u8))
        };
        let rules = (0..16).map(|_| format!("{} or {}", literal(), literal())).collect_vec();
        let quoted = |rule: &String| rule.split('`').nth(1).unwrap().to_owned();
        let conflict = analyse(&model(&rules)).conflict.iter().map(quoted).collect_vec();
        assert_eq!(conflict.is_empty(), count(&rules).unwrap() > 0u32.into());
        if !conflict.is_empty() {
            conflicts += 1;
            assert_eq!(count(&conflict).unwrap(), 0u32.into());
            for fewer in conflict.iter().cloned().combinations(conflict.len() - 1) {
                assert!(count(&fewer).unwrap() > 0u32.into(), "seed {seed}");
            }
        }
    }
    assert!((10..60).contains(&conflicts));
}

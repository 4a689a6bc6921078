//! The files of ConfigSpace.

use itertools::Itertools;
use knobwise_space::FeatureModel;

use crate::{shown, space};

#[test]
fn conditions_and_forbidden_clauses_are_kept() {
    let json = r#"{"name": null, "hyperparameters": [
        {"type": "categorical", "name": "kernel", "choices": ["rbf", "poly"], "weights": null},
        {"type": "ordinal", "name": "size", "sequence": ["s", "m", "l"]},
        {"type": "uniform_int", "name": "degree", "lower": 2, "upper": 3, "log": false},
        {"type": "categorical", "name": "fast", "choices": [true, false]}],
      "conditions": [{"type": "EQ", "child": "degree", "parent": "kernel", "value": "poly"},
        {"type": "GT", "child": "fast", "parent": "size", "value": "m"}],
      "forbiddens": [{"type": "EQUALS", "name": "fast", "value": false},
        {"type": "AND", "clauses": [{"type": "IN", "name": "size", "values": ["s", "m"]},
          {"type": "CLAUSE_GT", "name": "degree", "value": 2}]}]}"#;
    let space = space(json);
    let rows = shown(&space, &space.enumerate().unwrap())
        .iter()
        .map(|row| row.replace(' ', "/"))
        .sorted()
        .join(" ");
    assert_eq!(rows, "poly/l/2/1 poly/l/3/1 poly/m/2/ poly/s/2/ rbf/l//1 rbf/m// rbf/s//");
}

#[test]
fn yaml_has_ranges_and_unknown_types_are_refused() {
    let yaml = "hyperparameters:\n- {type: uniform_float, name: rate, lower: 1.0e-05, upper: 1, log: true}\n";
    assert_eq!(space(yaml).options()[0].describe(), "0.00001 to 1, continuous, log scale");
    let error = FeatureModel::read(yaml.replace("uniform_float", "odd").as_bytes()).unwrap_err();
    assert!(error.to_string().contains("`odd`"));
}

//! Findings speak of an option as its users do, however its model spells it.

use std::fmt::Write;

use itertools::{Itertools, iproduct};

use crate::support::{STUDY, Sandbox, number};

const SIZES: [u32; 5] = [8, 64, 128, 256, 512];

/// `pool` is one switch for each value. Large pools are slow, and so are two of the five codecs.
fn study(steps: &str) -> Sandbox {
    let mut table = SIZES.map(|size| format!("pool_{size},")).concat() + "codec,a,b,c,time\n";
    for (pool, codec, rest) in iproduct!(SIZES, ["br", "gz", "lz", "xz", "zs"], 0..8) {
        let switches = SIZES.map(|size| u8::from(size == pool)).iter().join(",");
        let time = match (pool >= 256, ["gz", "xz"].contains(&codec)) {
            (true, true) => 900,
            _ => 100,
        };
        writeln!(table, "{switches},{codec},{},{},{},{time}", rest & 1, rest >> 1 & 1, rest >> 2)
            .unwrap();
    }
    let sandbox = Sandbox::with_study(&format!(
        "steps:\n  data: {{stage: load, measurements: table.csv, target: time}}\n{steps}"
    ));
    sandbox.write("table.csv", table);
    sandbox
}

#[test]
fn a_rule_bounds_a_number_and_lists_texts_unless_one_hot_is_asked_for() {
    let sandbox = study(
        "  found: {stage: discover, from: data}
  numbers: {stage: encode, from: data, encoding: numeric}
  switches: {stage: encode, from: data, encoding: one-hot}
  spelled: {stage: discover, from: switches}
  pairs: {stage: match, from: [spelled, found]}",
    );
    sandbox.run(&[]);
    let (first, rule) = (&sandbox.show("found")[0], r#"pool >= 256 and codec in ["gz", "xz"]"#);
    assert_eq!((first["rule"].as_str(), number(first, "conditions")), (Some(rule), 2.0));
    let selected = sandbox.knobwise(&["show", STUDY, "numbers", "--json", "--where", rule]);
    assert_eq!(selected.json().as_array().unwrap().len() as f64, number(first, "size"));
    assert!(sandbox.show("spelled")[0]["rule"].as_str().unwrap().contains("pool_"));
}

#[test]
fn recommendations_and_shapley_values_have_one_column_for_a_number() {
    let sandbox = study(
        "  model: {stage: learn, from: data, method: cart}
  worst: {stage: recommend, from: model, better: higher, count: 1}
  shares: {stage: explain, from: model, method: shap, per: configuration}",
    );
    sandbox.run(&[]);
    assert!(number(&sandbox.show("worst")[0], "pool") >= 256.0);
    for row in sandbox.show("shares") {
        assert!(row.get("pool_8").is_none() && SIZES.contains(&(number(&row, "pool") as u32)));
    }
}

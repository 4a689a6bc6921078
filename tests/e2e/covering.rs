//! Covering arrays that extend measurements, and the `score` of a sample.

use crate::support::{STUDY, Sandbox, number};

fn sandbox(steps: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {{options: {{cache: optional, level: [1, 2, 3], codec: [x, y, z]}}}}}}
  old: {{stage: load, measurements: old.csv, target: time}}
  {}",
        steps.trim()
    ));
    sandbox.write("old.csv", "codec,level,cache,time\nx,1,0,5\ny,2,1,6\nz,3,1,7\nz,9,0,8\n");
    sandbox
}

#[test]
fn an_array_extends_measurements_from_another_table() {
    let sandbox = sandbox(
        "
  more: {stage: sample, from: [space, old], method: covering}
  alone: {stage: score, from: more}
  together: {stage: score, from: [more, old]}
  nothing: {stage: sample, from: [space, old, more], method: covering}",
    );
    sandbox
        .knobwise(&["run", STUDY])
        .succeeds()
        .says("1 of the 4 given rows are no valid configuration")
        .says("cover every combination already");
    assert_eq!((sandbox.show("more").len(), sandbox.show("nothing").len()), (6, 0));
    assert!(number(&sandbox.show("alone")[0], "coverage") < 1.0);
    let together = &sandbox.show("together")[0];
    assert_eq!(["coverage", "covered"].map(|column| number(together, column)), [1.0, 21.0]);
}

#[test]
fn a_size_covers_more_than_chance_does() {
    let sandbox = sandbox(
        "
  drawn: {stage: sample, from: space, size: 6, sweep: {method: [covering, random]}}
  pairs: {stage: score, from: drawn}",
    );
    sandbox.knobwise(&["run", STUDY]).succeeds().says("18 of the 21 satisfiable combinations");
    let pairs = sandbox.show("pairs");
    assert_eq!(number(&pairs[0], "covered"), 18.0);
    assert!(number(&pairs[1], "covered") < 18.0);
}

#[test]
fn data_without_measurements_cannot_be_extended() {
    let sandbox = sandbox(
        "
  bare: {stage: load, model: {options: [cache]}}
  more: {stage: sample, from: [space, bare], method: covering}",
    );
    sandbox.knobwise(&["run", STUDY]).exits(1).says("nothing has been measured");
}

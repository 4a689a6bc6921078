//! A small system, and a study of it that is quick to run.

use crate::support::Sandbox;

pub const TOY_STUDY: &str = "\
params: {share: 50%}
steps:
  data: {stage: load, measurements: times.csv, target: time}
  whole: {stage: discover, from: data, method: search, subgroups: 2}
  drawn:
    stage: sample
    from: data
    size: $share
    sweep:
      method: [random, distance]
      seed: [0, 1]
  forest: {stage: learn, from: drawn, method: random-forest, trees: 5}
  error: {stage: score, from: forest}
  found: {stage: discover, from: drawn, method: search, subgroups: 2}
  pairs: {stage: match, from: [found, whole]}
  agreement: {stage: score, from: pairs, threshold: 0.9}
  ranking: {stage: rank, from: agreement, metric: f1, compare: drawn.method}
";

/// 128 configurations. The first takes 100.5.
pub fn times() -> String {
    let row = |number: u32| {
        let [fast, safe, log, cache] = [0, 1, 2, 3].map(|bit| number >> bit & 1);
        let level = 1 + (number >> 4);
        let time = 100 * level + 400 * safe * log - 30 * fast + 7 * cache + number * 37 % 11;
        format!("{fast},{safe},{log},{cache},{level},{time}.5\n")
    };
    "fast,safe,log,cache,level,time\n".to_owned() + &(0..128).map(row).collect::<String>()
}

pub fn with_times(study: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(study);
    sandbox.write("times.csv", times());
    sandbox
}

/// The toy study, already run.
pub fn finished() -> Sandbox {
    let sandbox = with_times(TOY_STUDY);
    sandbox.run(&[]);
    sandbox
}

/// Many cheap cells, for tests that need a run to be under way.
pub fn many_cells(seeds: usize) -> Sandbox {
    with_times(&format!(
        "steps:
  data: {{stage: load, measurements: times.csv, target: time}}
  drawn: {{stage: sample, from: data, size: 30, sweep: {{method: [random, distance], seed: {{first: 1, last: {seeds}}}}}}}
  forest: {{stage: learn, from: drawn, method: random-forest, trees: 20}}
  error: {{stage: score, from: forest}}
  ranking: {{stage: rank, from: error, metric: mape, compare: drawn.method}}"
    ))
}

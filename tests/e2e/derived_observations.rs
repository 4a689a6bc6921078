//! Rows that pass through `derive` or `join` count as often as they were observed, and no more.

use itertools::Itertools;

use crate::support::{STUDY, Sandbox, number};

/// Four samples of `random` and one of `solver`, each with three seeds of the learner.
const ERRORS: &str = "steps:
  data: {stage: synthesize, system: dataset-1, noise: 0.1}
  drawn: {stage: sample, from: data, size: 15, sweep: [{method: random, seed: &seeds [0, 1, 2, 3]}, {method: solver, order: fixed, seed: *seeds}]}
  model: {stage: learn, from: drawn, method: random-forest, trees: 3, sweep: {seed: [0, 1, 2]}}
  error: {stage: score, from: model}
  theirs: {stage: table, file: theirs.csv}
  several: {stage: table, file: several.csv}
";

fn with_errors(steps: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!("{ERRORS}{steps}"));
    let row = |(method, run)| format!("{method},{run},{}\n", 1e-3 * f64::from(run + 1));
    let several = ["random", "solver"].into_iter().cartesian_product(0..5).map(row);
    sandbox
        .write("theirs.csv", "drawn.method,published,family\nrandom,10.5,a\nsolver,20.5,b\n")
        .write(
            "several.csv",
            "drawn.method,run,published\n".to_owned() + &several.collect::<String>(),
        );
    sandbox
}

/// The column `n` of a ranking, ascending.
#[track_caller]
fn counts(sandbox: &Sandbox, from: &str, metric: &str, compare: &str) -> Vec<f64> {
    let study = sandbox.read(STUDY);
    let ranking =
        format!("stage: rank, from: {from}, metric: {metric}, compare: {compare}, better: lower");
    sandbox.write(STUDY, format!("{study}\n  ranking: {{{ranking}}}")).run(&["ranking"]);
    let counts = sandbox.show("ranking").into_iter().map(|row| number(&row, "n"));
    sandbox.write(STUDY, study);
    counts.sorted_by(f64::total_cmp).collect()
}

#[test]
fn copies_and_shared_draws_stay_what_they_are() {
    let sandbox = with_errors(
        "  z: {stage: derive, from: error, columns: {z: (mape - mean(mape)) / sd(mape), odd: mape + drawn.seed}}
  twice: {stage: derive, from: z, where: mape > 0, columns: {double: 2 * z}}
  other: {stage: derive, from: error, columns: {z: mape}}
  means: {stage: derive, from: error, within: drawn.method, columns: {m: mean(mape), rest: mape - m}}",
    );
    for (from, metric, expected) in [
        ("error", "mape", [1.0, 4.0]),
        ("z", "z", [1.0, 4.0]),
        ("z", "odd", [1.0, 4.0]),
        ("twice", "double", [1.0, 4.0]),
        ("[z, other, error]", "mape", [1.0, 4.0]),
        ("means", "m", [1.0, 1.0]),
        ("means", "rest", [1.0, 4.0]),
    ] {
        assert_eq!(counts(&sandbox, from, metric, "drawn.method"), expected, "{metric} of {from}");
    }
}

#[test]
fn a_join_multiplies_no_observation() {
    let sandbox = with_errors(
        "  looked_up: {stage: join, from: [error, theirs], on: drawn.method}
  reversed: {stage: join, from: [theirs, error], on: drawn.method}
  crossed: {stage: join, from: [error, several], on: drawn.method}
  gaps: {stage: derive, from: looked_up, columns: {gap: mape - published}}
  crossed_gaps: {stage: derive, from: crossed, where: drawn.method == 'random', columns: {gap: mape - published}}
  files: {stage: join, from: [theirs, several], on: drawn.method}
  summary: {stage: summarize, from: crossed, metric: [mape, published], by: drawn.method, statistics: count}",
    );
    for (from, metric, compare, expected) in [
        ("looked_up", "mape", "family", &[1.0, 4.0][..]),
        ("looked_up", "published", "drawn.method", &[1.0, 1.0]),
        ("reversed", "mape", "drawn.method", &[1.0, 4.0]),
        ("crossed", "mape", "drawn.method", &[1.0, 4.0]),
        ("crossed", "published", "drawn.method", &[5.0, 5.0]),
        ("gaps", "gap", "drawn.method", &[1.0, 4.0]),
        ("crossed_gaps", "gap", "drawn.method", &[4.0]),
        ("files", "published", "drawn.method", &[1.0, 1.0]),
    ] {
        assert_eq!(counts(&sandbox, from, metric, compare), expected, "{metric} of {from}");
    }
    sandbox.run(&["summary"]);
    let expected = "drawn.method,mape,published\nrandom,12,5\nsolver,3,5\n";
    assert_eq!(sandbox.read("results/study/summary.csv"), expected);
}

#[test]
fn a_setting_makes_no_observations_of_a_mean_or_a_looked_up_number() {
    let sandbox = Sandbox::with_study(
        "steps:
  runs: {stage: table, file: runs.csv}
  theirs: {stage: table, file: theirs.csv}
  both: {stage: join, from: [runs, theirs], on: method}
  new: {stage: derive, from: both, within: method, columns: {each: mean(time) / size, scaled: published * size, own: time / size}}
  small: {stage: derive, from: new, where: size == 2}",
    );
    let row = |row: u32| format!("m{},{},{}.5\n", row / 6, 2 + row / 3 % 2, row * row);
    sandbox.write("runs.csv", "method,size,time\n".to_owned() + &(0..12).map(row).join(""));
    sandbox.write("theirs.csv", "method,published\nm0,1.5\nm1,2.5\n");
    for (metric, expected) in [("each", 1.0), ("scaled", 1.0), ("own", 3.0)] {
        assert_eq!(counts(&sandbox, "small", metric, "method"), [expected; 2], "{metric}");
    }
}

#[test]
fn single_runs_stay_single() {
    let sandbox = Sandbox::with_study(
        "steps:
  data: {stage: load, measurements: runs.csv, target: time}
  rates: {stage: derive, from: data, columns: {rate: 1 / time}}",
    );
    sandbox.write("runs.csv", "fast,time\n0,5.1\n0,5.2\n0,5.4\n1,2.1\n1,2.3\n");
    assert_eq!(counts(&sandbox, "rates", "rate", "fast"), [2.0, 3.0]);
}

#[test]
fn group_means_and_joined_rows_find_nothing_in_noise() {
    let mut random = knobwise_numeric::Random::new(0, "noise");
    let mut runs = "trial,method,seed,time\n".to_owned();
    for ((trial, method), seed) in (0..200).cartesian_product(["a", "b"]).cartesian_product(0..6) {
        runs += &format!("{trial},{method},{seed},{}\n", 1.0 + random.unit());
    }
    let test = "stage: test, compare: method, within: trial, correction: none";
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  runs: {{stage: table, file: runs.csv}}
  loads: {{stage: table, file: loads.csv}}
  both: {{stage: join, from: [runs, loads], on: method}}
  costs: {{stage: derive, from: both, within: [trial, method], columns: {{cost: time * load, typical: median(time)}}}}
  of_time: {{{test}, from: both, metric: time}}
  of_cost: {{{test}, from: costs, metric: cost}}
  of_typical: {{{test}, from: costs, metric: typical}}"
    ));
    let loads = ["a", "b"]
        .into_iter()
        .cartesian_product(0..8)
        .map(|(method, it)| format!("{method},1.0{it}1\n"));
    sandbox
        .write("runs.csv", runs)
        .write("loads.csv", "method,load\n".to_owned() + &loads.collect::<String>());
    sandbox.run(&[]);
    for step in ["of_time", "of_cost", "of_typical"] {
        let findings = sandbox.show(step).iter().filter(|row| row["significant"] == true).count();
        assert!(findings <= 14, "{findings} of 200 in {step}");
    }
}

#[test]
fn failed_cells_and_lost_rows_reach_the_published_table() {
    let sandbox = Sandbox::with_study(
        "steps:
  runs: {stage: table, file: '${method}-${system}.csv', sweep: {system: [x, y, z], method: [a, b]}}
  sizes: {stage: table, file: sizes.csv}
  both: {stage: join, from: [runs, sizes], on: runs.system}
  named: {stage: derive, from: both, columns: {name: 'if(runs.method == \"a\", \"A\", \"B\")', low: mape < 3}}
  ranking: {stage: rank, from: named, metric: mape, compare: name}
  share: {stage: summarize, from: named, metric: low, by: name, statistics: count, small_print: false}",
    );
    for (file, mape) in
        [("a-x", "2"), ("b-x", "1"), ("a-y", ""), ("b-y", "90"), ("a-z", "4"), ("b-z", "4")]
    {
        sandbox.write(&format!("{file}.csv"), format!("mape\n{mape}"));
    }
    sandbox.write("sizes.csv", "runs.system,size\nx,1\ny,2\n");
    sandbox.knobwise(&["run", STUDY]).exits(1);
    let ranking = sandbox.read("results/study/ranking.md");
    for expected in
        ["| B | 1 | 1 | 1 |", "Rests on 5/6 cells", "2 of 6 rows of runs have no partner"]
    {
        assert!(ranking.contains(expected), "{ranking}");
    }
    let share = sandbox.read("results/study/share.md");
    assert!(share.ends_with("| A | 1 |\n| B | 2 |\n\nRests on 5/6 cells.\n"), "{share}");
    assert!(sandbox.read("results/study/ranking.csv").contains("partial: rests on"));
}

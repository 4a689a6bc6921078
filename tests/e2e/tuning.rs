//! `tune`, per cell and pooled, and that nothing outside a sample leaks into what is learnt.

use serde_json::Value;

use crate::learning::study;
use crate::support::{STUDY, Sandbox, number};

#[test]
fn learn_takes_the_best_candidate_and_the_smaller_of_equals() {
    let sandbox = study(
        "  tuned: {stage: tune, from: drawn, grid: {max_depth: [none, 1, 40, 30], trees: 10}}
  model: {stage: learn, from: [drawn, tuned]}
  error: {stage: score, from: model}
  by_hand: {stage: learn, from: drawn, method: random-forest, max_depth: 30, trees: 10}
  same: {stage: score, from: by_hand}
",
    );
    sandbox.run(&[]);
    let chosen: Vec<Value> =
        sandbox.show("tuned").into_iter().filter(|row| row["chosen"] == true).collect();
    assert_eq!((chosen.len(), &chosen[0]["max_depth"]), (1, &"30".into()));
    let error = &sandbox.show("error")[0];
    assert_eq!(
        (&error["mape"], &error["tuning"]),
        (&sandbox.show("same")[0]["mape"], &"per-cell".into())
    );

    sandbox.edit(
        STUDY,
        "from: [drawn, tuned]",
        "from: [drawn, tuned], method: random-forest, trees: 5",
    );
    sandbox.knobwise(&["run", STUDY]).exits(1).says("`trees` is set here, but also tuned");
}

#[test]
fn every_usual_grid_runs_and_a_random_search_stays_in_its_ranges() {
    let sandbox = study(
        "  usual:
    stage: tune
    from: drawn
    sweep: {method: [random-forest, cart, gradient-boosting, influence-model, ridge, lasso, knn, svr, kernel-ridge, extra-trees, elastic-net]}
  model: {stage: learn, from: [drawn, usual]}
  random:
    stage: tune
    from: drawn
    method: kernel-ridge
    draws: 12
    grid: {alpha: {low: 0.001, high: 1, log: true}, kernel: polynomial, degree: {low: 1, high: 3}}
",
    );
    sandbox.run(&[]);
    assert!(sandbox.show("model").iter().all(|row| row["method"] == row["usual.method"]));
    let drawn = sandbox.show("random");
    assert_eq!(drawn.len(), 12);
    assert!(drawn.iter().all(|row| (0.001..=1.0).contains(&number(row, "alpha"))
        && (1.0..=3.0).contains(&number(row, "degree"))));

    sandbox.edit(STUDY, "    draws: 12\n", "");
    sandbox.knobwise(&["check", STUDY]).exits(2).says("set `draws`");
    sandbox.edit(STUDY, "{alpha:", "{alhpa:");
    sandbox.knobwise(&["check", STUDY]).exits(2).says("`alpha`");
}

#[test]
fn pooling_averages_in_the_given_order_and_is_labelled() {
    let sandbox = study(
        "  many:
    stage: sample
    from: data
    sweep: [{size: 20, seed: [0, 1, 2]}, {size: 40}]
  coded: {stage: encode, from: many, sweep: {encoding: [numeric, one-hot]}}
  searched: {stage: tune, from: coded, method: knn, grid: {neighbors: [1, 9]}}
  tuned: {stage: tune, from: searched, within: coded.encoding, average: many.seed}
  model: {stage: learn, from: [coded, tuned]}
  error: {stage: score, from: model}
",
    );
    sandbox.run(&[]);
    let (searched, pooled) = (sandbox.show("searched"), sandbox.show("tuned"));
    assert_eq!(pooled.len(), 4);
    for row in pooled {
        let alike = |other: &&Value| {
            ["coded.encoding", "neighbors"].iter().all(|key| other[key] == row[key])
        };
        let errors: Vec<f64> =
            searched.iter().filter(alike).map(|row| number(row, "mape")).collect();
        let expected = (errors[..3].iter().sum::<f64>() / 3.0 + errors[3]) / 2.0;
        assert!((number(&row, "mape") - expected).abs() < 1e-12);
    }
    let errors = sandbox.show("error");
    assert!(errors.len() == 8 && errors.iter().all(|row| row["tuning"] == "pooled"));
}

/// Table 4.5 of the thesis on encodings. Pooled tuning and `summarize` average with the same code.
#[test]
fn the_worked_example_of_pooling_gives_its_published_mean() {
    let samples = [
        ("random 5,15,OFAT,", [21, 23]),
        ("random 5,22,OFAT,", [27, 25]),
        ("random 7,48,OFAT,", [31, 33]),
        ("random 7,75,OFAT,", [37, 35]),
        ("OW,,OFAT,", [10, 32]),
        ("random 5,15,random,67", [41, 45]),
        ("random 5,22,random,67", [43, 49]),
        ("random 5,15,random,81", [47, 43]),
        ("random 5,22,random,81", [46, 42]),
        ("random 5,15,random,59", [48, 40]),
        ("random 5,22,random,59", [47, 41]),
    ];
    let mut table = String::from("binary,binary_seed,numeric,numeric_seed,forest_seed,error\n");
    for (sample, [first, second]) in samples {
        table += &format!("{sample},32,0.{first}\n{sample},43,0.{second}\n");
    }
    let sandbox = Sandbox::with_study(
        "steps:
  errors: {stage: table, file: errors.csv}
  samples:
    stage: summarize
    from: errors
    metric: error
    statistics: mean
    by: [binary, numeric]
    average: [forest_seed, binary_seed, numeric_seed]
  pooled: {stage: summarize, from: samples, metric: mean, statistics: mean}
",
    );
    sandbox.write("errors.csv", table).run(&[]);
    // The table's last pair, 0.47 and 0.41, is printed with a mean of 0.45.
    let misprint = 0.01 / 2.0 / 3.0 / 4.0;
    assert!((number(&sandbox.show("pooled")[0], "mean") + misprint - 0.30875).abs() < 1e-12);
}

#[test]
fn targets_outside_the_sample_change_no_model_tuning_or_recommendation() {
    let sandbox = Sandbox::with_study(
        "steps:
  data: {stage: load, measurements: runs.csv, target: time}
  drawn: {stage: sample, from: data, size: 45}
  tuned: {stage: tune, from: drawn, sweep: {method: [random-forest, svr, influence-model]}}
  classic: {stage: learn, from: [drawn, tuned]}
  best: {stage: recommend, from: classic}
  shares: {stage: explain, from: classic, test: sample}
  automatic: {stage: learn, from: drawn}
  all: {stage: predict, from: automatic, interval: 0.9}
  next: {stage: recommend, from: automatic, method: next}
  error: {stage: score, from: classic}
",
    );
    let write = |time: &dyn Fn(i64, i64, i64) -> i64| {
        let rows = (0..120)
            .map(|row| (row % 2, row / 2 % 6, row / 12))
            .map(|(a, m, n)| format!("{a},{m},{n},{}\n", time(a, m, n)));
        sandbox.write("runs.csv", format!("a,m,n,time\n{}", rows.collect::<String>())).run(&[]);
        ["tuned", "classic", "best", "shares", "automatic", "all", "next", "error"]
            .map(|step| sandbox.show(step))
    };
    let honest = |a, m, n| 20 + 30 * a + m * n + (7 * m + 3 * n) % 5;
    let [before @ .., error_before] = write(&honest);
    let drawn = sandbox.show("drawn");
    let is_drawn =
        |a, m, n| drawn.iter().any(|row| row["a"] == a && row["m"] == m && row["n"] == n);
    let [after @ .., error_after] =
        write(&|a, m, n| if is_drawn(a, m, n) { honest(a, m, n) } else { -1 - m });
    assert_eq!(before, after);
    assert_ne!(error_before, error_after);
}

#[test]
fn settings_that_were_tuned_on_test_rows_are_refused() {
    let sandbox = study(
        "  tuned: {stage: tune, from: data, grid: {trees: 2, max_features: {low: 0.2, high: 1.0}}, draws: 2}
  model: {stage: learn, from: [drawn, tuned]}",
    );
    sandbox.knobwise(&["run", STUDY]).exits(1).says("tuned on 72 rows outside this sample");
    sandbox.edit(STUDY, "tune, from: data", "tune, from: drawn").run(&[]);
}

#[test]
fn pooling_leaves_out_the_cells_that_where_excludes() {
    let sandbox = study(
        "  tuned: {stage: tune, from: drawn, sweep: {method: [knn, cart]}}
  pool: {stage: tune, from: tuned, where: 'tuned.method == \"cart\"'}",
    );
    sandbox.run(&[]);
    assert!(sandbox.show("pool").iter().all(|row| !row["max_depth"].is_null()));
}

#[test]
fn tuning_on_all_rows_finds_the_least_test_error_and_says_so() {
    let sandbox = study(
        "  searched: {stage: tune, from: drawn, test: all, grid: {max_depth: [1, 2, none], trees: 10}}
  pooled: {stage: tune, from: searched}
  model: {stage: learn, from: [drawn, pooled]}
  error: {stage: score, from: model, test: all}
  each: {stage: learn, from: drawn, method: random-forest, trees: 10, sweep: {max_depth: [1, 2, none]}}
  each_error: {stage: score, from: each, test: all}
",
    );
    sandbox.knobwise(&["run", STUDY]).succeeds().says("its error is too good");
    let errors = |step| Vec::from_iter(sandbox.show(step).iter().map(|row| number(row, "mape")));
    assert_eq!(errors("searched"), errors("each_error"));
    assert_eq!(errors("error"), [errors("each_error").into_iter().fold(f64::MAX, f64::min)]);
    assert_eq!(sandbox.show("error")[0]["tuning"], "on-test-rows");
}

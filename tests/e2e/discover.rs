//! `discover`, `match` and the score of a match.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::{STUDY, Sandbox, number, repository, shared};

/// 480 configurations. Those with `cache == 0 and level >= 6` are slow; the rest is noise.
fn with_table(steps: &str) -> Sandbox {
    let mut table = String::from("cache,level,log level,mode,threads,time\n");
    for row in 0..480 {
        let (cache, level, log, threads) = (row % 2, row / 2 % 8 + 1, row / 16 % 2, row / 96 + 1);
        let mode = ["fast", "safe", "small"][row / 32 % 3];
        let noise = (row as u64)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(23)
            .wrapping_mul(0xD6E8_FEB8_6659_FD93)
            >> 54;
        let time = noise + if cache == 0 && level >= 6 { 5000 } else { 1000 };
        writeln!(table, "{cache},{level},{log},{mode},{threads},{time}").unwrap();
    }
    let sandbox = Sandbox::with_study(&format!(
        "steps:\n  data: {{stage: load, measurements: table.csv, target: time}}\n{steps}"
    ));
    sandbox.write("table.csv", table);
    sandbox
}

fn assert_selects_its_rows(sandbox: &Sandbox, row: &Value) {
    let rule = row["rule"].as_str().unwrap();
    let reply = sandbox.knobwise(&["show", STUDY, "data", "--json", "--where", rule]).succeeds();
    let times: Vec<f64> =
        reply.json().as_array().unwrap().iter().map(|it| number(it, "time")).collect();
    assert_eq!(times.len() as f64, number(row, "size"), "{rule}");
    assert!((times.iter().sum::<f64>() / times.len() as f64 - number(row, "mean")).abs() < 1e-9);
    assert!(
        (number(row, "wkl") - number(row, "kl") * number(row, "share").powf(0.3)).abs() < 1e-12
    );
}

#[test]
fn every_method_finds_the_slow_corner_and_its_rules_select_the_rows_counted() {
    let sandbox = with_table(
        "  found:
    stage: discover
    from: data
    sweep:
      - {method: syflow}
      - {method: search, quality: [kl, mean-shift, mann-whitney], width: [8, all]}
",
    );
    sandbox.run(&[]);
    let rows = sandbox.show("found");
    let slow = rows.iter().filter(|row| row["rule"] == "cache == 0 and level >= 6");
    assert_eq!(slow.count(), 7, "{rows:#?}");
    rows.iter().for_each(|row| assert_selects_its_rows(&sandbox, row));
}

#[test]
fn a_rule_on_a_text_option_speaks_of_its_values() {
    let sandbox = with_table("  found: {stage: discover, from: data, subgroups: 2}\n");
    let table = sandbox.read("table.csv");
    let slower = |line: &str| format!("{line}{}\n", if line.contains("safe") { "00" } else { "" });
    sandbox.write("table.csv", table.lines().map(slower).collect::<String>());
    sandbox.run(&[]);
    let rows = sandbox.show("found");
    assert!(
        rows.iter().any(|row| row["rule"].as_str().unwrap().contains("mode == \"safe\"")),
        "{rows:#?}"
    );
    rows.iter().for_each(|row| assert_selects_its_rows(&sandbox, row));
}

#[test]
fn direction_and_resamples_are_honoured() {
    let sandbox = with_table(
        "  found: {stage: discover, from: data, quality: mean-shift, subgroups: 1, resamples: 10, sweep: {direction: [higher, lower]}}\n",
    );
    sandbox.run(&[]);
    let [higher, lower] = &sandbox.show("found")[..] else { panic!("one subgroup each") };
    assert!(number(higher, "mean") > number(higher, "table_mean"));
    assert!(number(lower, "mean") < number(lower, "table_mean"));
    assert_eq!(number(higher, "stability"), 1.0);
    sandbox.edit(STUDY, "mean-shift", "kl");
    sandbox.knobwise(&["check", STUDY]).exits(2).says("the quality `kl` has no direction");
}

const MATCHED: &str = "  reference: {stage: discover, from: data, subgroups: 1}
  drawn: {stage: sample, from: data, method: random, sweep: {size: [1, 50%]}}
  found: {stage: discover, from: drawn, subgroups: 2}
  pairs: {stage: match, from: [found, reference]}
  agreement: {stage: score, from: pairs, threshold: 0.9}
";

#[test]
fn a_run_that_finds_nothing_says_why_and_scores_zero() {
    let sandbox = with_table(MATCHED);
    sandbox
        .knobwise(&["run", STUDY])
        .succeeds()
        .says("no subgroups: the table has fewer than two rows");
    let columns = ["recovered", "f1", "precision", "delta_wkl", "compared_rows"];
    let scores: Vec<_> =
        sandbox.show("agreement").iter().map(|row| columns.map(|it| row[it].clone())).collect();
    assert_eq!(json!(scores), json!([[0, 0.0, null, null, 1], [1, 1.0, 1.0, 0.0, 240]]));
    assert_eq!(sandbox.edit(STUDY, "threshold: 0.9", "threshold: 0.8").ran(&[]), "agreement 2");
    sandbox.edit(STUDY, "[found, reference]", "[found, reference], rows: all").run(&[]);
    assert_eq!(sandbox.show("agreement")[1]["compared_rows"], 480);
}

#[test]
fn rules_of_different_encodings_are_compared_by_their_rows() {
    let sandbox = with_table(
        "  reference: {stage: discover, from: data, subgroups: 1}
  recoded: {stage: encode, from: data, sweep: {encoding: [scaled, one-hot]}}
  found: {stage: discover, from: recoded, subgroups: 1, depth: 6}
  pairs: {stage: match, from: [found, reference]}
",
    );
    sandbox.run(&[]);
    assert!(sandbox.show("found").iter().all(|row| row["rule"] != "cache == 0 and level >= 6"));
    assert_eq!(
        sandbox.show("pairs").iter().map(|row| number(row, "f1")).collect::<Vec<_>>(),
        [1.0; 2]
    );
}

#[test]
fn references_from_other_data_need_the_same_options() {
    let sandbox = with_table(
        "  other: {stage: load, measurements: other.csv, target: time}
  reference: {stage: discover, from: other, subgroups: 1}
  found: {stage: discover, from: data, subgroups: 1}
  pairs: {stage: match, from: [found, reference]}
",
    );
    sandbox.write(
        "other.csv",
        sandbox.read("table.csv").replace('\n', "0\n").replace("time0", "time"),
    );
    sandbox.run(&[]);
    assert_eq!(sandbox.show("pairs")[0]["f1"], 1.0);
    sandbox.edit("other.csv", "threads", "workers");
    sandbox.knobwise(&["run", STUDY]).exits(1).says("the references are from other data");
}

#[test]
fn planted_subgroups_serve_as_references() {
    let sandbox = with_table(
        "  planted: {stage: synthesize, from: data, method: planted, sweep: {seed: [0, 1, 2]}}
  found: {stage: discover, from: planted}
  pairs: {stage: match, from: [found, planted]}
  agreement: {stage: score, from: pairs}
",
    );
    sandbox.run(&[]);
    assert_eq!(
        sandbox.show("agreement").iter().map(|row| number(row, "f1")).collect::<Vec<_>>(),
        [1.0; 3]
    );
    sandbox.edit(STUDY, "[found, planted]", "[found, data]");
    sandbox.knobwise(&["run", STUDY]).exits(1).says("data without planted subgroups");
}

#[test]
fn subgroups_of_a_prediction_span_the_space_and_count_their_measured_rows() {
    let sandbox = with_table(
        "  reference: {stage: discover, from: data, subgroups: 1}
  drawn: {stage: sample, from: data, method: random, size: 60}
  model: {stage: learn, from: drawn, method: cart, max_depth: 2}
  predicted: {stage: predict, from: model}
  found: {stage: discover, from: predicted, subgroups: 2, quality: mean-shift}
  pairs: {stage: match, from: [found, reference], assignment: optimal}
  agreement: {stage: score, from: pairs}
",
    );
    sandbox.run(&[]);
    let found = &sandbox.show("found")[0];
    assert_eq!((&found["rule"], &found["size"]), (&json!("cache == 0 and level >= 6"), &json!(90)));
    let is_member = |row: &&Value| row["cache"] == 0 && number(row, "level") >= 6.0;
    assert_eq!(found["measured_rows"], sandbox.show("drawn").iter().filter(is_member).count());
    let agreement = &sandbox.show("agreement")[0];
    assert_eq!((&agreement["recovered"], &agreement["compared_rows"]), (&json!(1), &json!(60)));
}

/// A ready study, or one like it, on the published measurements.
fn on_shared_data(study: &str) -> Sandbox {
    let root = shared("data/distance-based");
    Sandbox::with_study(&study.replace("root: data/distance-based", &format!("root: {root:?}")))
}

fn ready_study(name: &str) -> String {
    std::fs::read_to_string(repository("specs/studies").join(name)).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn syflow_matches_the_reference_program_in_quality_and_divergence() {
    let study = "params: {root: data/distance-based}
steps:
  data:
    stage: load
    sweep: {system: [x264, LLVM, BerkeleyDBC, Dune]}
    model: $root/$system/FeatureModel.xml
    measurements: $root/$system/measurements.xml
    target: Performance
  whole: {stage: encode, from: data, encoding: numeric}
  found: {stage: discover, from: whole, method: syflow, sweep: {seed: {first: 0, last: 4}}}
";
    let sandbox = on_shared_data(study);
    sandbox.run(&[]);
    let ours = sandbox.show("found");
    let theirs = std::fs::read_to_string(shared("expected/syflow-reference-runs.csv")).unwrap();
    let theirs: Vec<Vec<&str>> =
        theirs.lines().skip(1).map(|line| line.split(',').collect()).collect();
    for system in ["x264", "LLVM", "BerkeleyDBC", "Dune"] {
        let ours: Vec<_> = ours.iter().filter(|row| row["data.system"] == system).collect();
        let theirs: Vec<[f64; 3]> = theirs
            .iter()
            .filter(|row| row[0] == system)
            .map(|row| [4, 5, 6].map(|at| row[at].parse().unwrap()))
            .collect();
        let our_mean = ours.iter().map(|row| number(row, "wkl")).sum::<f64>() / ours.len() as f64;
        let their_mean = theirs.iter().map(|[_, _, wkl]| wkl).sum::<f64>() / theirs.len() as f64;
        assert!(our_mean >= 0.9 * their_mean, "{system}: {our_mean} against {their_mean}");
        let is_theirs = |row: &&&Value| {
            theirs.iter().any(|&[size, kl, _]| {
                size == number(row, "size") && (kl - number(row, "kl")).abs() < 1e-3
            })
        };
        assert!(3 * ours.iter().filter(is_theirs).count() > ours.len(), "{system}: {ours:#?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn both_methods_find_planted_subgroups_in_real_systems() {
    let sandbox = on_shared_data(&ready_study("planted-subgroups.yaml"));
    sandbox.run(&[]);
    let table = sandbox.show("f1");
    for (method, least) in [("search", 0.99), ("syflow", 0.8)] {
        let pooled =
            table.iter().find(|row| row["found.method"] == method && row["data.system"] == "all");
        assert!(number(pooled.unwrap(), "mean") >= least, "{table:#?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_thesis_study_has_the_thesis_design() {
    let sandbox = on_shared_data(&ready_study("sampling-and-subgroups.yaml"));
    sandbox.knobwise(&["check", STUDY]).succeeds().prints(&(7 * 1508).to_string());
    sandbox.edit(STUDY, "last_seed: 99", "last_seed: 1").edit(STUDY, "last: 120", "last: 101");
    sandbox.edit(STUDY, "last_reference_seed: 4", "last_reference_seed: 0");
    sandbox.edit(STUDY, "5%, 10%, 20%, 50%]", "20%]").run(&[]);
    let sizes: Vec<_> = sandbox.show("sample_sizes").iter().map(|row| number(row, "1%")).collect();
    assert_eq!(sizes, [11.0, 10.0, 25.0, 23.0, 1935.0, 2160.0, 686.0]);
}

#[test]
#[ignore = "needs ../shared"]
fn search_on_a_prediction_recovers_more_than_syflow() {
    let sandbox = on_shared_data(&ready_study("subgroup-methods.yaml"));
    sandbox.edit(STUDY, "last_seed: 4", "last_seed: 0").edit(STUDY, "1%, 5%, 10%, 20%, 50%", "5%");
    sandbox.run(&[]);
    let pooled = sandbox.show("recovered").pop().unwrap();
    assert!(number(&pooled, "search_on_prediction") > number(&pooled, "syflow") + 1.0, "{pooled}");
}

#[test]
fn averaging_subgroups_goes_by_their_place_and_not_by_their_rule() {
    let sandbox = with_table(
        "  rich: {stage: synthesize, from: data, method: random}
  drawn: {stage: sample, from: rich, size: 90, sweep: {method: [random], seed: [1, 2, 3]}}
  found: {stage: discover, from: drawn, subgroups: 2}
  a: {stage: rank, from: found, metric: wkl, compare: drawn.method, average: drawn.seed}
  b: {stage: rank, from: found, metric: wkl, compare: drawn.method, average: subgroup}",
    );
    sandbox.run(&[]);
    assert_eq!(["a", "b"].map(|step| number(&sandbox.show(step)[0], "n")), [2.0, 3.0]);
}

#[test]
fn a_figure_tells_predicted_rows_from_measured_ones_and_needs_no_subgroup() {
    let sandbox = with_table(
        "  drawn: {stage: sample, from: data, size: 60}
  model: {stage: learn, from: drawn, method: cart}
  filled: {stage: predict, from: model}
  found: {stage: discover, from: filled, subgroups: 1}
  figure: {stage: plot, from: found, method: subgroups}
  flat: {stage: synthesize, from: data, formula: 1}
  none: {stage: discover, from: flat}
  bare: {stage: plot, from: none, method: subgroups}",
    );
    sandbox.run(&[]);
    let size = &sandbox.show("found")[0]["size"];
    assert!(sandbox.read("results/study/figure.csv").contains(&format!("({size} of 480 rows;")));
    assert!(sandbox.read("results/study/bare.svg").contains("No subgroup was found."));
}

//! `learn`, `score`, `predict`, `explain`, `recommend` and `timings`.

use serde_json::Value;

use crate::support::{STUDY, Sandbox, number, repository, shared};

const METHODS: &str = "[auto, gaussian-process, random-forest, cart, gradient-boosting, influence-model, ridge, lasso, knn, svr, kernel-ridge, extra-trees, elastic-net]";

/// 96 configurations with a known formula, a sample of 24, and `steps`.
pub fn study(steps: &str) -> Sandbox {
    Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {{options: [a, b, c, idle, {{n: [1, 2, 4, 8, 16, 32]}}]}}}}
  data: {{stage: synthesize, from: space, formula: 50 + 40*a + 30*a*b - 8*c + 0.5*n}}
  drawn: {{stage: sample, from: data, size: 24}}
{steps}"
    ))
}

#[test]
fn every_learner_beats_the_mean_and_a_rebuilt_model_scores_the_same() {
    let sandbox = study(&format!(
        "  model: {{stage: learn, from: drawn, sweep: {{method: {METHODS}}}}}\n  error: {{stage: score, from: model}}\n"
    ));
    sandbox.run(&["model"]);
    assert_eq!(sandbox.ran(&[]), "error 13");
    for row in sandbox.show("error") {
        assert!(number(&row, "r2") > 0.3, "{row}");
        assert_eq!((number(&row, "train_rows"), number(&row, "test_rows")), (24.0, 72.0));
    }
    sandbox.run(&["--cache", "cold", "--out", "at-once"]);
    assert_eq!(sandbox.read("at-once/error.csv"), sandbox.read("results/study/error.csv"));
}

#[test]
fn a_grid_point_is_cached_alone_and_gives_the_same_bytes_as_alone() {
    let sandbox = study(
        "  model:
    stage: learn
    from: drawn
    method: random-forest
    sweep: {max_depth: [2, none, 3], trees: [20, 7], max_features: [sqrt, 1.0]}
  error: {stage: score, from: model}
",
    );
    sandbox.run(&[]);
    let together = sandbox.show("error");
    sandbox.edit(STUDY, "[2, none, 3], trees: [20, 7]", "[3], trees: [7]");
    assert_eq!(sandbox.ran(&[]), "");
    std::fs::remove_dir_all(sandbox.path(".knobwise")).unwrap();
    sandbox.run(&[]);
    let errors = |rows: &[Value]| rows.iter().map(|row| number(row, "mape")).collect::<Vec<_>>();
    let point = |row: &&Value| row["model.max_depth"] == "3" && row["model.trees"] == 7;
    assert_eq!(
        errors(&sandbox.show("error")),
        errors(&together.iter().filter(point).cloned().collect::<Vec<_>>())
    );
}

#[test]
fn an_influence_model_shows_its_formula() {
    let sandbox = study("  model: {stage: learn, from: data, method: influence-model}\n");
    sandbox.run(&[]);
    let formula = sandbox.show("model")[0]["model"].as_str().unwrap().to_owned();
    for term in ["50 + 40 * a", "+ 30 * a * b", "- 8 * c", "+ 0.5 * n"] {
        assert!(formula.contains(term), "{formula}");
    }
}

#[test]
fn the_kernel_learners_have_the_defaults_of_scikit_learn() {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: [a, b, {n: [1, 2, 3]}]}}
  data: {stage: synthesize, from: space, formula: 3 + 2*a + a*b*n + 0.5*n*n}
  model: {stage: learn, from: data, standardize: false, sweep: {method: [svr, kernel-ridge], kernel: [rbf, polynomial]}}
  error: {stage: score, from: model, test: all}
",
    );
    sandbox.run(&[]);
    // Of `SVR(kernel=…)` and `KernelRidge(alpha=0.1, kernel=…)` in scikit-learn 1.9.
    let (errors, theirs) = (sandbox.show("error"), [1.42465, 0.41714, 0.39296, 0.10654]);
    for (index, theirs) in theirs.into_iter().enumerate() {
        assert!((number(&errors[index], "rmse") - theirs).abs() < 2e-4, "{}", errors[index]);
    }
}

#[test]
fn a_prediction_is_measured_exactly_where_sampled() {
    let sandbox = study(
        "  model: {stage: learn, from: drawn}\n  all: {stage: predict, from: model, interval: 0.9}\n",
    );
    sandbox.run(&[]);
    let (predicted, data) = (sandbox.show("all"), sandbox.show("data"));
    assert_eq!(predicted.iter().filter(|row| row["measured"] == true).count(), 24);
    assert_eq!(predicted.len(), data.len());
    for (row, truth) in predicted.iter().zip(&data) {
        let (value, truth) = (number(row, "performance"), number(truth, "performance"));
        assert_eq!(value == truth, row["measured"] == true);
        assert!(number(row, "low") <= value && value <= number(row, "high"));
        assert!((value / truth - 1.0).abs() < 0.1, "{row}");
    }
}

#[test]
fn explanations_find_the_options_of_the_formula_in_either_encoding() {
    let sandbox = study(
        "  coded: {stage: encode, from: data, sweep: {encoding: [numeric, one-hot]}}
  model: {stage: learn, from: coded, method: gradient-boosting}
  shuffled: {stage: explain, from: model, test: all}
  shares: {stage: explain, from: model, method: shap}
  pairs: {stage: explain, from: model, method: interactions}
  each: {stage: explain, from: model, method: shap, per: configuration, rows: 7}
",
    );
    sandbox.run(&[]);
    for step in ["shuffled", "shares"] {
        for rows in sandbox.show(step).chunks(5) {
            assert_eq!((&rows[0]["option"], &rows[4]["option"]), (&"a".into(), &"idle".into()));
        }
    }
    for rows in sandbox.show("pairs").chunks(10) {
        assert_eq!((&rows[0]["option"], &rows[0]["other"]), (&"a".into(), &"b".into()));
        assert!((number(&rows[0], "importance") - 7.5).abs() < 0.2);
    }
    for row in sandbox.show("each") {
        let parts = ["base", "shap.a", "shap.b", "shap.c", "shap.idle", "shap.n"]
            .map(|name| number(&row, name));
        assert!((parts.iter().sum::<f64>() - number(&row, "predicted")).abs() < 1e-9);
    }
}

#[test]
fn recommendations_obey_their_condition() {
    let sandbox = study(
        "  model: {stage: learn, from: drawn}
  best: {stage: recommend, from: model, better: lower, where: a == 1 and n >= 8, count: 2}
  next: {stage: recommend, from: model, method: next, better: higher, sweep: {goal: [optimum, accuracy]}}
",
    );
    sandbox.run(&[]);
    let best = sandbox.show("best");
    let settings = |row| ["a", "b", "c", "n"].map(|name| number(row, name));
    assert_eq!(
        [settings(&best[0]), settings(&best[1])],
        [[1.0, 0.0, 1.0, 8.0], [1.0, 0.0, 1.0, 16.0]]
    );
    let next = sandbox.show("next");
    assert!(next.len() == 10 && next.iter().all(|row| row["measured"] == false));
    assert_eq!(["a", "b"].map(|name| number(&next[0], name)), [1.0, 1.0]);
}

#[test]
fn the_best_of_a_space_too_large_to_list_is_found_by_search() {
    let names: Vec<String> = (b'a'..=b'z')
        .flat_map(|letter| ["p", "q"].map(|kind| format!("{kind}{}", letter as char)))
        .collect();
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  data: {{stage: load, model: {{options: [{}]}}, measurements: runs.csv}}
  model: {{stage: learn, from: data, method: ridge, alpha: 1e-9}}
  best: {{stage: recommend, from: model, better: lower, count: 1, where: pa == 1}}
",
        names.join(", ")
    ));
    // One option is on in each row. Every `p` costs 1, and every `q` saves 1.
    let mut table = format!("{},performance\n{}100\n", names.join(","), "0,".repeat(52));
    for on in 0..52 {
        table += &format!("{}1,{}{}\n", "0,".repeat(on), "0,".repeat(51 - on), [101, 99][on % 2]);
    }
    sandbox.write("runs.csv", table);
    sandbox.knobwise(&["run", STUDY]).succeeds().says("local search");
    assert!((number(&sandbox.show("best")[0], "performance") - 75.0).abs() < 1e-4);
}

#[test]
fn timings_add_up_can_be_ranked_and_rerun_nothing_upstream() {
    let sandbox = study(
        "  model: {stage: learn, from: drawn, method: random-forest, sweep: {trees: [1, 2], seed: [0, 1]}}\n",
    );
    sandbox.run(&[]);
    let more = "  cost: {stage: timings, from: model}\n  ranking: {stage: rank, from: cost, metric: cycle_time, compare: model.trees}\n";
    sandbox.write(STUDY, sandbox.read(STUDY) + more);
    assert_eq!(sandbox.ran(&[]), "cost 4, ranking 1");
    assert_eq!(sandbox.ran(&[]), "");
    for row in sandbox.show("cost") {
        let [sampling, learning] =
            ["sampling_duration", "learning_duration"].map(|name| number(&row, name));
        assert!(sampling > 0.0 && learning > 0.0);
        assert_eq!(number(&row, "cycle_time"), (sampling + learning) / 24.0);
    }
}

#[test]
fn the_default_learner_has_shapley_values_and_interactions() {
    let sandbox = study(
        "  model: {stage: learn, from: data}
  shares: {stage: explain, from: model, method: shap, per: configuration}
  pairs: {stage: explain, from: model, method: interactions}",
    );
    sandbox.run(&[]);
    for row in sandbox.show("shares") {
        let share = |option: &str| number(&row, &format!("shap.{option}"));
        let sum: f64 = ["a", "b", "c", "idle", "n"].map(share).iter().sum();
        assert!((number(&row, "base") + sum - number(&row, "predicted")).abs() < 1e-6, "{row}");
        assert!((share("c") - (4.0 - 8.0 * number(&row, "c"))).abs() < 0.2, "{row}");
        assert!(share("idle").abs() < 0.1, "{row}");
    }
    let pairs = sandbox.show("pairs");
    let mut strongest = ["option", "other"].map(|column| pairs[0][column].as_str().unwrap());
    strongest.sort_unstable();
    assert_eq!(strongest, ["a", "b"]);
    let [first, second] = [0, 1].map(|place| number(&pairs[place], "importance"));
    assert!((first - 30.0 / 4.0).abs() < 0.2 && second < 0.5, "{pairs:#?}");
}

#[test]
fn what_cannot_be_done_is_said_with_its_cure() {
    let failing = |steps: &str, message: &str| {
        drop(study(steps).knobwise(&["run", STUDY]).exits(1).says(message))
    };
    let cart = "  model: {stage: learn, from: drawn, method: cart}\n";
    failing(
        &format!("{cart}  x: {{stage: score, from: model, interval: 0.9}}"),
        "learn with `auto`",
    );
    failing("  model: {stage: learn, from: space}", "nothing has been measured");
    let signed = "  signed: {stage: synthesize, from: space, formula: a - b, clamp: false}\n";
    failing(
        &format!("{signed}  model: {{stage: learn, from: signed, method: ridge, transform: log}}"),
        "needs a positive target",
    );
    let scored = format!(
        "{signed}  model: {{stage: learn, from: signed, method: cart}}\n  x: {{stage: score, from: model, sweep: {{test: [rest, all]}}}}"
    );
    study(&scored)
        .knobwise(&["run", STUDY])
        .exits(1)
        .says("none is left to test on")
        .says("the target is 0 in 48 of the 96 test rows");
}

#[test]
#[ignore = "needs ../shared"]
fn the_study_of_encodings_has_the_option_counts_of_the_thesis() {
    let sandbox = Sandbox::with_study(
        &std::fs::read_to_string(repository("specs/studies/encodings.yaml")).unwrap(),
    );
    let text =
        sandbox.read(STUDY).replace("root: data", &format!("root: {}", shared("data").display()));
    sandbox.write("scikit-learn/learn.py", "");
    // One row of each system in each encoding shows its columns.
    sandbox.write(STUDY, text + "  one: {stage: sample, from: space, size: 1}\n");
    sandbox.run(&["one"]);
    let rows = sandbox.show("one");
    let counts = [
        ("7z", 10, 3, 33),
        ("brotli", 0, 2, 29),
        ("Dune", 8, 3, 23),
        ("HSMGP", 11, 3, 21),
        ("JavaGC", 5, 6, 33),
        ("lrzip", 6, 3, 20),
        ("MySQL", 8, 3, 12),
        ("OpenVPN", 18, 1, 5),
        ("PostgreSQL", 5, 3, 12),
        ("VP8", 9, 4, 17),
        ("VP9", 11, 3, 13),
        ("dataset-1", 3, 3, 21),
        ("dataset-2", 0, 3, 82),
        ("dataset-3", 5, 1, 12),
        ("dataset-4", 7, 1, 4),
        ("dataset-5", 7, 1, 6),
        ("dataset-6", 11, 2, 14),
    ];
    for (name, binary, numeric, one_hot) in counts {
        let options = |encoding: &str| {
            let row = rows
                .iter()
                .find(|row| row["data.name"] == name && row["space.encoding"] == encoding)
                .unwrap();
            let columns = row.as_object().unwrap().iter();
            columns
                .filter(|(column, value)| {
                    !column.contains('.') && *column != "root" && !value.is_null()
                })
                .count()
                - 1
        };
        assert_eq!(
            (options("numeric"), options("one-hot")),
            (binary + numeric, binary + one_hot),
            "{name}"
        );
    }
}

#[test]
fn a_count_of_1_is_not_labelled_like_the_share() {
    let sandbox = study(
        "  tree: {stage: learn, from: drawn, method: cart, sweep: {max_features: [1, 0.5]}}
  svr: {stage: learn, from: drawn, method: svr, sweep: {gamma: [1, 0.5]}}",
    );
    sandbox.run(&[]);
    assert_eq!(sandbox.show("tree")[0]["tree.max_features"], "1");
    assert_eq!(sandbox.show("svr")[0]["svr.gamma"], 1.0);
}

#[test]
fn timings_find_the_sampling_behind_a_measured_and_encoded_sample() {
    let sandbox = study(
        "  measured: {stage: measure, from: drawn, command: 'true', repeat: 1}
  scaled: {stage: encode, from: measured, encoding: scaled}
  tree: {stage: learn, from: scaled, method: cart}
  cost: {stage: timings, from: tree}",
    );
    sandbox.run(&[]);
    assert!(number(&sandbox.show("cost")[0], "sampling_duration") > 0.0);
}

#[test]
fn the_intervals_of_a_constant_target_hold_it() {
    let sandbox = study(
        "  model: {stage: learn, from: drawn}\n  error: {stage: score, from: model, interval: 0.9}\n",
    );
    sandbox.run(&["--set", "data.formula=3 + 0 * a"]);
    assert!(sandbox.read("results/study/error.csv").contains(",24,72,1.0,"));
}

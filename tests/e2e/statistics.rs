//! `rank`, `summarize` and `test`, on tables small enough to work out by hand.

use serde_json::{Value, json};

use crate::support::{STUDY, Sandbox, shared};

/// Three methods on two systems, with five seeds each. `b` is as good as `a` on `y` alone.
pub fn runs() -> String {
    let mut csv = "system,method,seed,mape,recovered\n".to_owned();
    for (system, means) in [("x", [1.0, 5.0, 9.0]), ("y", [2.0, 2.0, 9.0])] {
        for (method, mean) in ["a", "b", "c"].into_iter().zip(means) {
            for (seed, recovered) in [0, 1, 1, 3, 3].into_iter().enumerate() {
                let mape = mean + (seed as f64 - 2.0) / 4.0;
                csv += &format!("{system},{method},{seed},{mape:?},{recovered}\n");
            }
        }
    }
    csv
}

/// A study that reads `csv` and has one more step, `out`, with these settings.
pub fn study(csv: &str, settings: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:\n  runs: {{stage: table, file: runs.csv}}\n  out: {{from: runs, {settings}}}\n"
    ));
    sandbox.write("runs.csv", csv);
    sandbox
}

fn table(csv: &str, settings: &str) -> String {
    let sandbox = study(csv, settings);
    sandbox.run(&[]);
    sandbox.read("results/study/out.csv")
}

fn rows(csv: &str, settings: &str) -> Vec<Value> {
    let sandbox = study(csv, settings);
    sandbox.run(&[]);
    sandbox.show("out")
}

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-9, "{found} is not {expected}");
}

pub const RANK: &str = "stage: rank, metric: mape, compare: method, within: system";

#[test]
fn a_ranking_has_groups_fractional_ranks_and_scores() {
    let sandbox = study(&runs(), RANK);
    sandbox.run(&[]);
    let (a, b) = (2.5 / 12.0, 3.5 / 12.0);
    let expected = format!(
        "system,method,n,mean,group,rank,score\nx,a,5,1.0,1,1.0,{a}\nx,b,5,5.0,2,2.0,{b}\nx,c,5,9.0,3,3.0,0.5\n\
         y,a,5,2.0,1,1.5,{a}\ny,b,5,2.0,1,1.5,{b}\ny,c,5,9.0,2,3.0,0.5\n"
    );
    assert_eq!(sandbox.read("results/study/out.csv"), expected);
    let markdown = sandbox.read("results/study/out.md");
    assert!(markdown.contains("| **y** | **b** |") && markdown.contains("| x | b |"), "{markdown}");
    assert!(sandbox.read("results/study/out.tex").contains("Rests on 1/1 cells."));
}

#[test]
fn higher_can_be_better_and_an_unknown_metric_must_say() {
    let ranked = rows(&runs(), &format!("{RANK}, better: higher, method: scott-knott-esd"));
    assert_eq!([&ranked[0]["method"], &ranked[0]["group"]], [&json!("c"), &json!(1)]);
    let sandbox = study(&runs(), "stage: rank, metric: seed, compare: method");
    sandbox.knobwise(&["check", STUDY]).exits(2).says("add `better: lower`");
}

#[test]
fn averaging_follows_the_order_given() {
    // The mean of the means of `p` and `q` is 6; the mean of all rows is 4.
    let csv = "method,design,seed,mape,rows\na,p,0,1,7\na,p,1,2,8\na,p,2,3,9\na,q,0,10,5\n";
    let mean = |average: &str| {
        let ranked =
            rows(csv, &format!("stage: rank, metric: mape, compare: method, average: {average}"));
        (ranked[0]["n"].as_u64().unwrap(), ranked[0]["mean"].as_f64().unwrap())
    };
    assert_eq!(mean("[]"), (4, 4.0));
    assert_eq!(mean("seed"), (2, 6.0));
    assert_eq!(mean("[seed, design]"), (1, 6.0));
    assert_eq!(mean("[design, seed]"), (1, 3.5));
    // Here the seeds alone tell the rows apart, and the designs must still stay separate.
    let sandbox =
        study(&csv.replace("q,0", "q,3"), "stage: summarize, metric: mape, average: seed");
    sandbox.knobwise(&["run", STUDY]).succeeds().says("each combination of `method`, `design`");
    assert_eq!(sandbox.show("out")[0]["mean"], 6.0);
    let sandbox = study(csv, "stage: rank, metric: mape, compare: method, average: sed");
    sandbox.knobwise(&["run", STUDY]).exits(1).says("did you mean `seed`");
}

#[test]
fn a_missing_treatment_does_not_improve_its_score() {
    let sandbox =
        study(&runs(), &format!("{RANK}, where: 'not (system == \"y\" and method == \"c\")'"));
    sandbox.knobwise(&["run", STUDY]).succeeds().says("the scores rest on the other 1 of 2");
    assert_near(&sandbox.show("out")[2]["score"], 0.5);
}

#[test]
fn tables_and_figures_count_the_cells_that_failed() {
    let sandbox = Sandbox::with_study(
        "steps:
  runs: {stage: table, file: $name.csv, sweep: {name: [a, b, c]}}
  out: {stage: rank, from: runs, metric: mape, compare: runs.name}
  others: {stage: summarize, from: runs, metric: mape, where: 'runs.name != \"c\" and mape > 0'}
  figure: {stage: plot, from: out, method: bar, x: runs.name, y: mean}",
    );
    sandbox.write("a.csv", "mape\n1\n2\n").write("b.csv", "mape\n7\n8\n").write("c.csv", "");
    sandbox.knobwise(&["run", STUDY]).exits(1);
    assert!(sandbox.read("results/study/out.csv").contains("\nc,0,,,,,"));
    for (file, cells) in [("out.md", "2/3"), ("figure.svg", "2/3"), ("others.tex", "2/2")] {
        assert!(sandbox.read(&format!("results/study/{file}")).contains(cells), "{file}");
    }
}

#[test]
fn a_summary_can_be_long_wide_or_pooled() {
    let summary = |more: &str| table(&runs(), &format!("stage: summarize, by: system, {more}"));
    assert_eq!(summary(""), "system,rows\nx,15\ny,15\n");
    assert_eq!(
        summary("metric: mape, statistics: [count, min, q1, median, max], where: system == \"x\""),
        "system,count,min,q1,median,max\nx,15,0.5,1.375,5.0,9.5\n"
    );
    assert_eq!(
        summary("metric: mape, statistics: mean, across: method, total: system"),
        "system,a,b,c\nx,1.0,5.0,9.0\ny,2.0,2.0,9.0\nall,1.5,3.5,9.0\n"
    );
    assert!(
        summary("metric: [mape, seed], statistics: [rows, min, interval]")
            .starts_with("system,rows,mape_min,mape_low,mape_high,seed_min,seed_low,seed_high\n")
    );
}

#[test]
fn shares_and_progression_list_every_count() {
    assert_eq!(
        table(&runs(), "stage: summarize, metric: recovered, statistics: [shares, progression]"),
        "share_0,share_1,share_2,share_3,0→1,1→2,2→3\n20.0,40.0,0.0,40.0,80.0,50.0,100.0\n"
    );
}

const TEST: &str = "stage: test, metric: mape, compare: method, within: system";

#[test]
fn pairs_are_corrected_as_one_family() {
    let pairs = rows(&runs(), TEST);
    assert_eq!(pairs.len(), 6);
    // Two of the 252 orderings of five and five values are this far apart.
    assert_near(&pairs[0]["p"], 2.0 / 252.0);
    assert_near(&pairs[0]["p_adjusted"], 6.0 * 2.0 / 252.0);
    let verdict = |row: &Value| {
        json!([row["first"], row["second"], row["significant"], row["a12"], row["magnitude"]])
    };
    assert_eq!(verdict(&pairs[0]), json!(["a", "b", true, 0.0, "large"]));
    assert_eq!(verdict(&pairs[3]), json!(["a", "b", false, 0.5, "negligible"]));

    let effects = rows(&runs(), &format!("{TEST}, method: cliffs-delta, against: a"));
    assert_eq!(
        (effects.len(), &effects[0]["second"], &effects[0]["cliffs_delta"]),
        (4, &json!("a"), &json!(1.0))
    );
}

#[test]
fn paired_tests_match_rows_by_their_columns_and_not_by_order() {
    // `b` is 1 above `a` for every seed that both have.
    let csv = "method,seed,mape\na,0,10\na,1,20\na,2,30\na,3,40\nb,2,31\nb,1,21\nb,0,11\n";
    let sandbox = study(
        csv,
        "stage: test, metric: mape, compare: method, sweep: {method: [wilcoxon, friedman]}",
    );
    sandbox.knobwise(&["run", STUDY]).succeeds().says("paired by `seed`, but 1 lack a partner");
    let tests = sandbox.show("out");
    assert_near(&tests[0]["p"], 0.25);
    assert_near(&tests[1]["statistic"], 3.0);

    let sandbox =
        study(&runs(), "stage: test, method: wilcoxon, metric: mape, compare: method, pair: seed");
    sandbox.knobwise(&["run", STUDY]).exits(1).says("several observations for one partner");
}

#[test]
fn every_other_test_gives_a_result_or_a_reason() {
    assert_near(&rows(&runs(), &format!("{TEST}, method: kruskal-wallis"))[0]["statistic"], 12.5);
    assert_near(&rows(&runs(), &format!("{TEST}, method: levene"))[0]["p"], 1.0);
    assert_near(
        &rows(&runs(), &format!("{TEST}, method: spearman, with: seed"))[0]["p"],
        2.0 / 120.0,
    );
    let interval = &rows(&runs(), &format!("{TEST}, method: bootstrap"))[0];
    let [low, high] = ["low", "high"].map(|end| interval[end].as_f64().unwrap());
    assert!(0.5 < low && low < 1.0 && 1.0 < high && high < 1.5, "{interval}");
    for method in ["levene", "bootstrap"] {
        let single = &rows(&runs(), &format!("{TEST}, method: {method}, where: seed == 0"))[0];
        assert!(single["note"].as_str().unwrap().contains("observation"), "{single}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn scott_knott_groups_equal_those_of_the_r_package() {
    let read = |name| std::fs::read_to_string(shared(name)).unwrap();
    let settings = "stage: rank, method: scott-knott, metric: value, better: lower, compare: treatment, within: case";
    let ranked = table(&read("expected/scott-knott-observations.csv"), settings);
    let line = |line: &str| [0, 1, 4].map(|field| line.split(',').nth(field).unwrap()).join(",");
    let mut found: Vec<String> = ranked.lines().map(line).collect();
    let mut expected: Vec<String> =
        read("expected/scott-knott-groups.csv").lines().map(Into::into).collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn a_seed_pairs_observations_whatever_columns_stand_before_it() {
    let row = |at: usize| {
        let (side, seed) = (at / 8, at % 8);
        format!("m{side},{},{seed},{}\n", (seed + 3 * side) % 8, 10 * seed + side * (seed + 1))
    };
    let csv = "method,iterations,seed,mape\n".to_owned() + &(0..16).map(row).collect::<String>();
    let test = "stage: test, method: wilcoxon, metric: mape, compare: method";
    assert_eq!(table(&csv, test), table(&csv, &format!("{test}, pair: seed")));
}

#[test]
fn exported_tables_carry_their_notes_and_a_label_may_be_named_like_a_result() {
    let sandbox = study("n,mape\n1,2\n2,3\n2,\n", "stage: rank, metric: mape, compare: n");
    sandbox.run(&[]);
    assert!(sandbox.read("results/study/out.csv").starts_with("n_,n,mean"));
    for file in ["results/study/out.md", "results/study/out.tex"] {
        let text = sandbox.read(file);
        assert!(text.contains("1 of 3 rows have no") && text.contains("one observation"), "{text}");
    }
}

#[test]
fn a_table_for_a_paper_has_means_with_deviations_and_space_between_blocks() {
    let sandbox =
        study(&runs(), "stage: summarize, metric: mape, by: [system, method], statistics: mean-sd");
    sandbox.run(&[]);
    let latex = sandbox.read("results/study/out.tex");
    assert!(
        latex.contains("x & c & 9.00 \\ensuremath{\\pm} 0.40 \\\\\n\\addlinespace\ny"),
        "{latex}"
    );
    assert_eq!(latex.matches("addlinespace").count(), 1);
}

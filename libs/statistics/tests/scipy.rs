//! Every statistic against SciPy, on the cases that `cases/make.py` writes.

use knobwise_statistics::*;
use serde_json::Value;

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|value| value.as_f64().unwrap()).collect()
}

fn compute(case: &Value) -> Vec<f64> {
    let groups: Vec<Vec<f64>> = case["groups"].as_array().unwrap().iter().map(numbers).collect();
    let sets: Vec<Observations> = groups.iter().cloned().filter_map(Observations::new).collect();
    let blocks = || (0..groups[0].len()).map(|i| groups.iter().map(|g| g[i]).collect::<Vec<_>>());
    let centre = if case["centre"] == "mean" { Centre::Mean } else { Centre::Median };
    let test = |test: Test| vec![test.statistic, test.p];
    let interval = |(low, high)| vec![low, high];
    let side = match case["alternative"].as_str() {
        Some("less") => Alternative::Less,
        Some("greater") => Alternative::Greater,
        _ => Alternative::TwoSided,
    };
    let first = &sets[0];
    match case["name"].as_str().unwrap() {
        "mann-whitney" => test(side.mann_whitney(first, &sets[1])),
        "kruskal-wallis" => test(kruskal_wallis(&sets).unwrap()),
        "levene" => test(levene(&sets, centre).unwrap()),
        "wilcoxon" => {
            test(side.wilcoxon(&blocks().map(|b| b[0] - b[1]).collect::<Vec<_>>()).unwrap())
        }
        "friedman" => test(friedman(&blocks().collect::<Vec<_>>()).unwrap()),
        "spearman" => test(side.spearman(&groups[0], &groups[1]).unwrap()),
        "dominance" => {
            let dominance = Dominance::new(first, &sets[1]);
            vec![dominance.a12(), dominance.cliffs_delta()]
        }
        "cohen" => vec![cohens_d(first, &sets[1]).unwrap()],
        "ranks" => fractional_ranks(&groups[0]),
        "summary" => {
            let quantiles = [0.25, 0.5, 0.75, 0.9].map(|share| first.quantile(share));
            let start = [first.mean(), first.deviation().unwrap(), first.min()];
            [&start[..], &quantiles, &[first.max()]].concat()
        }
        "interval" => {
            let observations =
                Observations::new(groups[0].repeat(case["repeats"].as_u64().unwrap() as usize));
            interval(
                observations.unwrap().mean_interval(case["confidence"].as_f64().unwrap()).unwrap(),
            )
        }
        "bootstrap" => {
            let corrected = case["method"] == "BCa";
            let mut state = 1_u64;
            let draw = |bound| {
                state = state * 48271 % ((1 << 31) - 1);
                state as usize % bound
            };
            let bootstrap = Bootstrap { centre, confidence: 0.95, resamples: 999, corrected };
            interval(bootstrap.interval(first, draw).unwrap())
        }
        "holm" => Correction::Holm.adjust(&groups[0]),
        "bonferroni" => Correction::Bonferroni.adjust(&groups[0]),
        "benjamini-hochberg" => Correction::BenjaminiHochberg.adjust(&groups[0]),
        other => panic!("no statistic is called {other}"),
    }
}

#[test]
fn every_case_agrees_to_nine_digits() {
    let mut worst = 0.0_f64;
    let lines: Vec<&str> = include_str!("cases/scipy.jsonl").lines().collect();
    assert!(lines.len() > 300);
    for line in &lines {
        let case: Value = serde_json::from_str(line).unwrap();
        let (found, expected) = (compute(&case), numbers(&case["expected"]));
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.into_iter().zip(expected) {
            // Relative, so that a tiny p-value must be right too; zeros are matched absolutely.
            let scale = if found == 0.0 || expected == 0.0 { 1.0 } else { expected.abs() };
            let error = (found - expected).abs() / scale;
            assert!(error < 1e-9, "{found} is not {expected} in {line}");
            worst = worst.max(error);
        }
    }
    println!("{} cases, largest relative error {worst:e}", lines.len());
}

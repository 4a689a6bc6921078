//! Tables as a paper needs them.

use std::process::Command;

use itertools::Itertools;
use knobwise_numeric::Random;

use crate::statistics::{runs, study};
use crate::support::{Reply, STUDY};

const WIDE: &str = "stage: summarize, metric: mape, by: system, across: method, statistics: mean";

fn file(csv: &str, settings: &str, extension: &str) -> String {
    let sandbox = study(csv, settings);
    sandbox.run(&[]);
    sandbox.read(&format!("results/study/out.{extension}"))
}

#[test]
fn the_significantly_best_are_bold_in_the_users_order_names_and_digits() {
    let look = "best: method, total: system, order: {method: [c, a], system: [y]}, \
                names: {a: first, all: mean}, digits: 2, small_print: false";
    assert_eq!(
        file(&runs(), &format!("{WIDE}, {look}"), "md"),
        "| system | c | first | b |\n| :-- | --: | --: | --: |\n| y | 9.00 | **2.00** | **2.00** |\n\
         | x | 9.00 | **1.00** | 5.00 |\n| mean | 9.00 | **1.50** | 3.50 |\n"
    );
}

#[test]
fn a_total_with_bold_entries_rests_on_the_cases_that_all_have() {
    let csv = runs().lines().filter(|line| !line.starts_with("x,b")).join("\n");
    for average in ["", ", average: seed"] {
        let table =
            file(&csv, &format!("{WIDE}, best: method, total: system, digits: 1{average}"), "md");
        let total = table.lines().find(|line| line.starts_with("| all")).unwrap().replace('*', "");
        assert_eq!(total, "| all | 2.0 | 9.0 | 2.0 |");
        assert!(table.contains("the cases that all of them have"), "{table}");
    }
}

#[test]
fn a_competitor_that_lacks_the_hard_case_gains_nothing_by_it() {
    let csv = runs().lines().filter(|line| !line.starts_with("x,b")).join("\n");
    let settings = "stage: summarize, metric: mape, by: method, best: method, statistics: [count, mean, interval]";
    let table = file(&csv, settings, "csv");
    let rows = table.lines().skip(1).map(|line| line.split(',').collect_vec()).collect_vec();
    assert_eq!([&rows[0][..3], &rows[1][..3]], [["a", "5", "2.0"], ["c", "5", "9.0"]]);
    assert_eq!(rows[0][1..], rows[2][1..]);
}

#[test]
fn noise_is_rarely_bold() {
    let (mut random, mut csv) = (Random::new(0, "noise"), "system,method,seed,mape\n".to_owned());
    for ((system, method), seed) in (0..300).cartesian_product(0..4).cartesian_product(0..8) {
        csv += &format!("s{system},m{method},{seed},{}\n", random.unit());
    }
    let table = file(&csv, &format!("{WIDE}, best: method"), "md");
    let bold = table.lines().filter(|line| line.contains("**")).count();
    assert!(bold <= 21, "{bold} of 300");
}

#[test]
fn best_needs_a_contest() {
    for (settings, expected) in [
        ("metric: mape, by: system, best: method", "neither `across` nor `by`"),
        ("metric: mape, by: system, best: system, statistics: max", "no mean or median"),
        ("metric: seed, by: system, best: system", "add `better: lower`"),
    ] {
        let sandbox = study(&runs(), &format!("stage: summarize, {settings}"));
        sandbox.knobwise(&["check", STUDY]).exits(2).says(expected);
    }
}

#[test]
fn a_one_sided_test_has_each_pair_both_ways_round() {
    let settings = "stage: test, metric: mape, compare: method, where: system == 'x' and method != 'c', \
                    alternative: less, order: {method: [b]}";
    for (method, chance) in [("mann-whitney", 1.0 / 252.0), ("wilcoxon", 1.0 / 32.0)] {
        let sandbox = study(&runs(), &format!("{settings}, method: {method}"));
        sandbox.run(&[]);
        let rows = sandbox.show("out");
        assert_eq!(rows.iter().map(|row| &row["first"]).collect_vec(), ["b", "a"]);
        assert_eq!([&rows[0]["p"], &rows[1]["p"]], [1.0, chance]);
    }
}

/// Ten systems, six strategies and three sizes.
fn errors() -> String {
    let (mut random, mut csv) =
        (Random::new(0, "errors"), "system,strategy,t,seed,mape\n".to_owned());
    let strategies =
        ["coverage", "solver", "randomized solver", "distance", "diversified distance", "random"];
    for (system, (place, strategy)) in (1..=10).cartesian_product((1..).zip(strategies)) {
        for (t, seed) in (1..=3).cartesian_product(0..5) {
            let mape = f64::from(system * 90 / (place + t)) * (1.0 + random.unit() / 4.0);
            csv += &format!("system_number_{system},{strategy},{t},{seed},{mape}\n");
        }
    }
    csv
}

const MAIN: &str = "stage: summarize, metric: mape, by: system, across: [strategy, t], statistics: mean, \
                    best: strategy, total: system, digits: 1";

#[test]
fn columns_that_begin_alike_share_a_heading() {
    let latex = file(&errors(), MAIN, "tex");
    for expected in [
        r" & \multicolumn{3}{c}{coverage} & ",
        r"\cmidrule(lr){17-19}",
        "system & t=1 & t=2 & t=3 & t=1",
    ] {
        assert!(latex.contains(expected), "{latex}");
    }
}

#[test]
#[ignore = "needs pdflatex"]
fn wide_and_long_tables_fit_a_page_of_one_or_two_columns() {
    let sandbox = study(&errors(), MAIN);
    let more =
        "  long: {stage: rank, from: runs, metric: mape, compare: strategy, within: [system, t]}
  pairs: {stage: test, from: runs, metric: mape, compare: strategy, where: t == 1}";
    sandbox.write(STUDY, sandbox.read(STUDY) + more).run(&[]);
    let body = r"\begin{table*}\centering\input{results/study/out}\caption{A}\end{table*}
        \begin{table}\centering\input{results/study/pairs}\caption{B}\end{table}
        \begin{table}\resizebox{\linewidth}{!}{\input{results/study/pairs}}\end{table}
        \begin{table}\centering\input{results/study/long}\caption{C}\end{table}
        Text before. \input{results/study/long} Text after.";
    for columns in ["onecolumn", "twocolumn"] {
        let start =
            format!(r"\documentclass[{columns}]{{article}}\usepackage{{booktabs,graphicx}}");
        sandbox.write("paper.tex", format!("{start}\\begin{{document}}{body}\\end{{document}}"));
        let mut latex = Command::new("pdflatex");
        latex.args(["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]);
        let log = Reply::of(latex.current_dir(sandbox.path(""))).succeeds().stdout;
        assert!(!log.contains("Overfull") && !log.contains("Float too large"), "{log}");
    }
}

//! Findings in sentences, and what else the terminal shows.

use itertools::Itertools;

use crate::support::{STUDY, Sandbox};
use crate::toy;

/// The lines of a step over ten errors each of `a`, `b` and `c`, which lie around these means.
fn told(means: [usize; 3], step: &str) -> String {
    let row = |((name, mean), run)| format!("{name},{run},{mean}.{run}\n");
    let rows = ["a", "b", "c"].into_iter().zip(means).cartesian_product(0..10).map(row).join("");
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  errors: {{stage: table, file: errors.csv}}
  told: {{from: errors, metric: mape, compare: sampler, {step}}}"
    ));
    let summary = sandbox.write("errors.csv", format!("sampler,seed,mape\n{rows}")).run(&[]);
    summary["statements"][0]["lines"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|it| it.as_str())
        .join("\n")
}

#[test]
fn a_ranking_names_its_winners_or_says_that_there_are_none() {
    let cases = [
        (
            [9, 2, 5],
            "stage: rank",
            "`b` wins, with a mean MAPE of 2.45% against 5.45% for the next best, `c`.",
        ),
        ([9, 2, 5], "stage: rank, better: higher", "`a` wins"),
        ([2, 2, 5], "stage: rank", "share the first place in mean MAPE, ahead of `c` (5.45%)."),
        ([2, 2, 2], "stage: rank", "There is no significant difference in mean MAPE between"),
        ([9, 2, 5], "stage: rank, method: mean", "does not test for significance"),
        ([9, 2, 5], "stage: rank, where: seed == 0", "One observation each cannot show"),
    ];
    for (means, step, expected) in cases {
        let lines = told(means, step);
        assert!(lines.contains(expected), "{step}: {lines}");
    }
}

#[test]
fn a_test_says_which_way_and_claims_nothing_that_it_did_not_test() {
    let cases = [
        ([2, 2, 2], "", "significant difference in MAPE in none of 3 tests"),
        ([2, 2, 5], "", "in 2 of 3 tests.\n`a` has a significantly lower MAPE than `c`"),
        (
            [9, 2, 5],
            "against: b, where: sampler != 'c', alternative: less",
            "`a` is not shown to have a lower",
        ),
        (
            [9, 2, 5],
            "method: kruskal-wallis",
            "There is a significant difference in MAPE among the 3",
        ),
        ([9, 2, 5], "method: cliffs-delta", "This is no test of significance."),
        ([9, 2, 5], "method: bootstrap", "For `b`, the mean MAPE is 2.45% (interval 2."),
        ([9, 2, 5], "method: spearman, with: seed", "For `a`, the value of MAPE rises with `seed`"),
    ];
    for (means, step, expected) in cases {
        let lines = told(means, &format!("stage: test, {step}"));
        assert!(lines.contains(expected), "{step}: {lines}");
    }
}

#[test]
fn noise_gives_no_findings() {
    let mut random = knobwise_numeric::Random::new(1, "noise");
    let row = |at: usize| {
        format!("{},{},{},{}\n", at & 1, at >> 1 & 7, at >> 4, 1000 + random.bits() % 500)
    };
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", format!("a,b,c,time\n{}", (0..128).map(row).join("")));
    sandbox.knobwise(&["init", "--from", "t.csv"]).succeeds();
    let run = sandbox.knobwise(&["run", STUDY]).succeeds();
    run.prints("No option has a detectable effect")
        .prints("No group of configurations")
        .prints("no better than");
}

#[test]
fn a_failed_run_says_what_its_findings_rest_on_and_ends_in_its_error() {
    let sandbox = toy::with_times(
        "steps:
  data: {stage: load, measurements: times.csv, target: time}
  drawn: {stage: sample, from: data, sweep: {size: [10, 60, 999], seed: [0, 1, 2]}}
  forest: {stage: learn, from: drawn, method: random-forest, trees: 5}
  error: {stage: score, from: forest}
  ranking: {stage: rank, from: error, metric: mape, compare: drawn.size}",
    );
    let run = sandbox.knobwise(&["run", STUDY]).exits(1).says("are incomplete");
    let words = run.stdout.split_whitespace().join(" ");
    assert!(words.contains("This rests on only 6 of 9 cells."), "{words}");
    assert!(
        !run.stderr.contains("results in")
            && run.stderr.find("incomplete") < run.stderr.find("error:")
    );
}

#[test]
fn a_wide_table_fits_a_pipe_and_loses_nothing() {
    let names = (0..30).map(|at| format!("設定_{at:02}")).collect_vec();
    for rows in [3, 40] {
        let row = |row: usize| (0..30).map(|at| format!("v{row}x{at}y")).join(",");
        let sandbox = Sandbox::with_study("steps: {wide: {stage: table, file: t.csv}}");
        sandbox.write("t.csv", format!("{}\n{}\n", names.join(","), (0..rows).map(row).join("\n")));
        let text = sandbox.knobwise(&["run", STUDY]).succeeds().stdout;
        assert!(
            text.lines().all(|line| line.chars().count() + 2 * line.matches('設').count() <= 120),
            "{text}"
        );
        assert!(
            names.iter().all(|name| text.contains(name)) && text.matches('y').count() == 30 * rows,
            "{text}"
        );
    }
}

//! `report.html`: what it holds, when it is written, and how it behaves in a browser.

mod browser;
mod controls;

use crate::statistics::{RANK, runs, study};
use crate::support::{STUDY, Sandbox};

const REPORT: &str = "results/study/report.html";
const MARKUP: &str = "<img src=x onerror=console.error(1)></script>";

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let rest = &text[text.find(start).expect(start)..];
    &rest[..rest.find(end).expect(end)]
}

#[test]
fn findings_come_first_and_get_a_picture_unasked() {
    let sandbox = study(&runs().replace(",c,", &format!(",{MARKUP},")), RANK);
    sandbox.run(&["--set", "out.alpha=0.01"]);
    let report = sandbox.read(REPORT);
    let order = [
        "id=\"finding-out\"",
        ">mean MAPE (%), lower is better<",
        "<td><b>a</b></td>",
        "id=\"step-runs\"",
        "BLAKE3",
        "stage: rank",
    ];
    assert!(order.map(|text| report.find(text).expect(text)).is_sorted());
    assert!(report.contains("out.alpha=0.01") && !report.contains("<img src=x"));
}

#[test]
fn it_is_rebuilt_only_for_a_change_and_is_the_same_cold_or_warm() {
    let sandbox = study(&runs(), RANK);
    sandbox.run(&[]);
    let modified = || std::fs::metadata(sandbox.path(REPORT)).unwrap().modified().unwrap();
    let (first, written) = (sandbox.read(REPORT), modified());
    sandbox.run(&[]);
    assert_eq!(modified(), written);

    sandbox.edit("runs.csv", "x,a,0,0.5,", "x,a,0,0.6,").run(&[]);
    assert_ne!(sandbox.read(REPORT), first);
    sandbox.edit("runs.csv", "x,a,0,0.6,", "x,a,0,0.5,").run(&[]);
    assert_eq!(sandbox.read(REPORT), first);
}

#[test]
fn scores_are_drawn_by_data_set_with_their_seeds_pooled() {
    let sandbox = Sandbox::with_study(
        "steps:
  data: {stage: synthesize, sweep: {system: [dataset-4, dataset-5]}}
  drawn: {stage: sample, from: data, method: random, sweep: {size: [10, 20], seed: [0, 1]}}
  tree: {stage: learn, from: drawn, method: cart}
  error: {stage: score, from: tree}",
    );
    sandbox.run(&[]);
    let report = sandbox.read(REPORT);
    assert!(
        report.contains("Figure: size, MAPE (%), lower is better")
            && report.contains("Pooled over drawn.seed.")
    );
    assert!(!report.contains("Not shown"));
}

#[test]
fn the_figure_of_scores_counts_copies_once() {
    let label = |drawn: &str, model: &str| {
        let sandbox = Sandbox::with_study(&format!(
            "steps:
  data: {{stage: synthesize, system: dataset-4}}
  drawn: {{stage: sample, from: data, size: 20, {drawn}}}
  model: {{stage: learn, from: drawn, {model}}}
  error: {{stage: score, from: model}}"
        ));
        sandbox.run(&[]);
        let report = sandbox.read(REPORT);
        let section = &report[report.find("id=\"finding-error\"").unwrap()..];
        section.split("aria-label=\"").nth(1).unwrap().split('"').next().unwrap().to_owned()
    };
    let seeds = "sweep: {seed: [0, 1, 2, 3, 4]}";
    let repeated = label(&format!("method: random, {seeds}"), "method: ridge");
    assert!(repeated.contains("Quartiles") && !repeated.contains("Copies"), "{repeated}");
    for copied in [
        label(&format!("method: solver, order: fixed, {seeds}"), "method: ridge"),
        label("method: random", &format!("method: ridge, {seeds}")),
    ] {
        assert!(copied.contains("Copies count once.") && !copied.contains("Quartiles"), "{copied}");
    }
}

#[test]
fn failed_cells_are_listed_with_their_reason() {
    let sandbox = study(&runs(), "stage: summarize, sweep: {metric: [mape, method]}");
    sandbox.knobwise(&["run", STUDY]).exits(1);
    let report = sandbox.read(REPORT);
    let failures = &report[report.find("id=\"failures\"").unwrap()..];
    assert!(
        failures.contains("<code>method</code> holds text")
            && failures.contains("out.metric=method")
    );
    assert!(report.contains("Only 2 of 3 cells have a result"));
}

#[test]
fn wide_tables_of_long_text_leave_it_under_two_megabytes() {
    let line = |row: usize| {
        (0..45)
            .map(|column| format!("{row} {column} {}", "<".repeat(400)))
            .collect::<Vec<_>>()
            .join(",")
    };
    let steps: String =
        (0..12).map(|step| format!("  s{step}: {{stage: table, file: t.csv}}\n")).collect();
    let sandbox = Sandbox::with_study(&format!("steps:\n{steps}"));
    sandbox.write("t.csv", (0..70).map(line).collect::<Vec<_>>().join("\n")).run(&["s0"]);
    assert!(sandbox.read(REPORT).len() < 2_000_000);
}

/// The samples of the largest size fail.
fn partial_study() -> Sandbox {
    Sandbox::with_study(
        "steps:
  data: {stage: synthesize, system: dataset-3}
  drawn: {stage: sample, from: data, method: random, sweep: {size: [20, 40, 9999], seed: [0, 1, 2]}}
  tree: {stage: learn, from: drawn, method: cart}
  error: {stage: score, from: tree}
  out: {from: error, stage: rank, metric: mape, compare: drawn.size}",
    )
}

#[test]
fn a_partial_result_says_so_everywhere() {
    let sandbox = partial_study();
    sandbox.knobwise(&["run", STUDY]).exits(1);
    let report = sandbox.read(REPORT);
    let finding = between(&report, "id=\"finding-out\"", "</article>");
    assert!(between(finding, "<svg", "</svg>").contains("6/9"));
    for place in [
        between(finding, "<h2>", "</h2>"),
        between(&report, "class=\"graph\"", "</svg>"),
        between(&report, "id=\"step-out\"", "</summary>"),
    ] {
        assert!(place.contains("rests on 6 of 9 cells"), "{place}");
    }
    assert!(between(&report, "class=\"graph\"", "</svg>").contains("3 of 9 cells failed"));
    assert!(between(&report, "id=\"summary\"", "</section>").contains("6 of 9 cells"));
    assert!(!report.contains("1/1 cells") && !between(&report, "<body", "<script>").contains('`'));
}

#[test]
fn a_tie_looks_like_a_tie() {
    let csv = "method,seed,mape\na,0,4\na,1,6\na,2,5\nb,0,4.5\nb,1,6.5\nb,2,5\n";
    let sandbox = study(csv, "stage: rank, metric: mape, compare: method");
    sandbox.run(&[]);
    let report = sandbox.read(REPORT);
    let finding = between(&report, "id=\"finding-out\"", "</article>");
    let figure = between(finding, "<svg", "</svg>");
    assert!(figure.contains("no significant difference") && figure.contains("95% intervals"));
    assert!(!finding.contains("<b>") && !sandbox.read("results/study/out.md").contains("**"));
    assert!(finding.contains("<dt>MAPE</dt>"));
}

#[test]
fn it_opens_with_the_question_the_data_and_the_advice() {
    let sandbox = Sandbox::with_study(
        "question: What does <b> cost in $?
steps:
  space: {stage: load, model: {options: [a, {level: [1, 64, 512]}]}}
  data: {stage: synthesize, from: space, formula: 1000 + 20 * a - level}
  binary: {stage: encode, from: data, encoding: one-hot}
  drawn: {stage: sample, from: binary, method: random, size: 6}
  model: {stage: learn, from: drawn, method: cart}
  advice: {stage: recommend, from: model, better: lower, about: What should I set?}",
    );
    sandbox.run(&[]);
    let report = sandbox.read(REPORT);
    let order = [
        "<h1>What does &lt;b&gt; cost in $?</h1>",
        "6 measured",
        "2: a, level",
        "<h2>What should I set?</h2>",
        "id=\"steps\"",
    ];
    assert!(order.map(|text| report.find(text).expect(text)).is_sorted());
    assert!(between(&report, "id=\"finding-advice\"", "</table>").contains(">512</td>"));
    assert!(report.contains("<code>a=off level=512</code>"));
    assert!(!report.contains("finding-model"), "no row is left to show how well it predicts");

    sandbox.edit(STUDY, "What does", "What may").edit(STUDY, "should I", "must I");
    assert_eq!(sandbox.ran(&[]), "");
    assert!(["What may", "<h2>What must I"].iter().all(|it| sandbox.read(REPORT).contains(it)));
    sandbox.edit(STUDY, "What must I set?", "[a, b]");
    sandbox.knobwise(&["check", STUDY]).exits(2).says("`about` is text for a reader");
}

//! `report.html`: what it holds, when it is written, and how it behaves in a browser.

mod browser;

use serde_json::json;

use self::browser::Browser;
use crate::statistics::{RANK, runs, study};
use crate::support::{STUDY, Sandbox};

const REPORT: &str = "results/study/report.html";
const MARKUP: &str = "<img src=x onerror=console.error(1)></script>";

#[test]
fn findings_come_first_and_get_a_picture_unasked() {
    let sandbox = study(&runs().replace(",c,", &format!(",{MARKUP},")), RANK);
    sandbox.run(&["--set", "out.alpha=0.01"]);
    let report = sandbox.read(REPORT);
    let order = [
        "id=\"finding-out\"",
        ">mean MAPE (%)<",
        "class=\"best\"",
        "id=\"step-runs\"",
        "id=\"failures\"",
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
        report.contains("Figure: size, MAPE (%), system.")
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
        failures.contains("column `method` holds text") && failures.contains("out.metric=method")
    );
    assert!(report.contains("2/3 cells have a result"));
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

#[test]
#[ignore = "needs chromium"]
fn its_controls_work_without_errors_or_requests() {
    let sandbox = study(&runs().replace(",c,", &format!(",{MARKUP},")), RANK);
    sandbox.run(&[]);
    let mut browser = Browser::start(&sandbox.path("profile"));
    for (width, layout) in [(1200, "wide"), (360, "narrow")] {
        browser.open(&sandbox.path(REPORT), width);
        let visible = |selector: &str| {
            format!(
                "[...document.querySelectorAll('{selector}')].filter(it => it.checkVisibility())"
            )
        };
        assert_eq!(
            browser.evaluate(&(visible("figure > div") + ".map(it => it.className)")),
            json!([layout])
        );

        let means = visible("#finding-out td:nth-child(4)") + ".map(it => it.textContent).join()";
        for expected in ["1,2,2,5,9,9", "9,9,5,2,2,1"] {
            browser.click("#finding-out th:nth-child(4) button");
            assert_eq!(browser.evaluate(&means), expected);
        }

        let open_steps = "document.querySelectorAll('details[open]').length";
        for (control, open) in
            [("#step-runs summary", 1), ("#unfold", 2), ("#unfold", 0), ("#unfold", 2)]
        {
            browser.click(control);
            assert_eq!(browser.evaluate(open_steps), open, "{control}");
        }

        browser.click("#step-runs input");
        browser.call("Input.insertText", json!({"text": "onerror y"}));
        let methods = visible("#step-runs td:nth-child(2)") + ".map(it => it.textContent)";
        assert_eq!(browser.evaluate(&methods), json!(vec![MARKUP; 5]));
        let overflow =
            "document.documentElement.scrollWidth - document.documentElement.clientWidth";
        assert_eq!(browser.evaluate(overflow), 0);
    }
    for control in ["#unfold", "#finding-out .stage"] {
        browser.click(control);
    }
    assert_eq!(browser.evaluate("document.querySelector('details[open]').id"), "step-out");

    let mut requests = 0;
    for event in &browser.events {
        let method = event["method"].as_str().unwrap();
        assert!(
            !["Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown"]
                .contains(&method),
            "{event}"
        );
        if method == "Network.requestWillBeSent" {
            let url = event["params"]["request"]["url"].as_str().unwrap();
            assert!(url.ends_with(REPORT) || url.starts_with("data:"), "{url}");
            requests += 1;
        }
    }
    assert!(requests >= 2, "the page's own loads show that requests are seen");
}

//! The report in a browser: its controls, and its layout on a phone, in the dark and on paper.

use serde_json::{Value, json};

use super::browser::Browser;
use super::{MARKUP, REPORT};
use crate::statistics::{RANK, runs, study};
use crate::support::{STUDY, Sandbox, wait_until};

const FORMULA: &str = "=1+1";

fn visible(selector: &str) -> String {
    format!("[...document.querySelectorAll('{selector}')].filter(it => it.checkVisibility())")
}

fn texts(browser: &mut Browser, selector: &str) -> Value {
    browser.evaluate(&(visible(selector) + ".map(it => it.textContent)"))
}

fn assert_quiet(browser: &Browser) {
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
    assert!(requests >= 1, "the page's own load shows that requests are seen");
}

/// Clicks, and returns the file that this saves.
fn saved(browser: &mut Browser, sandbox: &Sandbox, control: &str, name: &str) -> Vec<u8> {
    let folder = sandbox.path("saved");
    browser
        .call("Browser.setDownloadBehavior", json!({"behavior": "allow", "downloadPath": folder}));
    browser.click(control);
    let (file, mut bytes) = (folder.join(name), Vec::new());
    wait_until(|| {
        bytes = std::fs::read(&file).unwrap_or_default();
        !bytes.is_empty()
    });
    std::fs::remove_file(file).unwrap();
    bytes
}

#[test]
#[ignore = "needs chromium"]
fn its_controls_work_without_errors_or_requests() {
    let csv = runs().replace(",c,", &format!(",{MARKUP},")).replace(",b,", &format!(",{FORMULA},"));
    let sandbox = study(&csv, RANK);
    sandbox.run(&[]);
    let mut browser = Browser::start(&sandbox.path("profile"));
    for (width, layout) in [(360, "narrow"), (1200, "wide")] {
        browser.open(&sandbox.path(REPORT), width);
        let layouts = visible(".picture > div") + ".map(it => it.className)";
        assert_eq!(browser.evaluate(&layouts), json!([layout]));

        for expected in [["1", "2", "2", "5", "9", "9"], ["9", "9", "5", "2", "2", "1"]] {
            browser.click("#finding-out th:nth-child(4) button");
            assert_eq!(texts(&mut browser, "#finding-out td:nth-child(4)"), json!(expected));
        }

        let open_steps = "document.querySelectorAll('.step[open]').length";
        for (control, open) in
            [("#step-runs summary", 1), ("#unfold", 2), ("#unfold", 0), ("#unfold", 2)]
        {
            browser.click(control);
            assert_eq!(browser.evaluate(open_steps), open, "{control}");
        }

        browser.click("#step-runs input");
        browser.call("Input.insertText", json!({"text": "onerror y"}));
        assert_eq!(texts(&mut browser, "#step-runs td:nth-child(2)"), json!(vec![MARKUP; 5]));
        let overflow =
            "document.documentElement.scrollWidth - document.documentElement.clientWidth";
        assert_eq!(browser.evaluate(overflow), 0);
    }
    for control in ["#unfold", "#finding-out .to-step"] {
        browser.click(control);
    }
    assert_eq!(browser.evaluate("document.querySelector('.step[open]').id"), "step-out");

    let mut save = |format: &str| {
        let control = format!("#finding-out [data-action={format}]");
        saved(&mut browser, &sandbox, &control, &format!("out.{format}"))
    };
    let svg = String::from_utf8(save("svg")).unwrap();
    assert!(svg.starts_with("<svg") && svg.contains("lower is better") && !svg.contains("<img"));
    let png = save("png");
    assert!(png.starts_with(b"\x89PNG") && png.len() > 10_000, "{} bytes", png.len());

    // Still sorted, and with every digit.
    let csv = String::from_utf8(save("csv")).unwrap();
    let lines: Vec<&str> = csv.trim_start_matches('\u{feff}').lines().collect();
    assert_eq!((lines[0], lines.len()), ("system,method,n,mean,group,rank,score", 7));
    assert_eq!(lines[3], format!("x,'{FORMULA},5,5,2,2.0,{}", 3.5 / 12.0));

    browser.call("Browser.grantPermissions", json!({"permissions": ["clipboardReadWrite"]}));
    browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
    browser.click("#finding-out [data-action=copy]");
    let copied = browser.evaluate("navigator.clipboard.readText()");
    assert_eq!(copied, (lines.join("\n") + "\n").replace(',', "\t"));
    assert_quiet(&browser);
}

#[test]
#[ignore = "needs chromium"]
fn a_filter_or_sort_covers_every_row_or_is_not_offered() {
    let csv = |rows: usize| (0..rows).map(|row| format!("r{row},{row}\n")).collect::<String>();
    let sandbox = Sandbox::with_study(
        "steps:\n  short: {stage: table, file: short.csv}\n  long: {stage: table, file: long.csv}",
    );
    sandbox.write("short.csv", format!("name,value\n{}", csv(700)));
    sandbox.write("long.csv", format!("name,value\n{}", csv(7000))).run(&[]);
    let mut browser = Browser::start(&sandbox.path("profile"));
    browser.open(&sandbox.path(REPORT), 1200);
    browser.click("#unfold");

    let names = "#step-short td:first-child";
    (0..2).for_each(|_| browser.click("#step-short th:nth-child(2) button"));
    assert_eq!(texts(&mut browser, names)[0], "r699");
    assert_eq!(
        texts(&mut browser, "#step-short [role=status]"),
        json!(["The first 12 of 700 rows."])
    );
    browser.click("#step-short [data-action=more]");
    assert_eq!(texts(&mut browser, names).as_array().unwrap().len(), 700);
    browser.click("#step-short input");
    browser.call("Input.insertText", json!({"text": "r350"}));
    assert_eq!(texts(&mut browser, names), json!(["r350"]));
    let file = saved(&mut browser, &sandbox, "#step-short [data-action=csv]", "short-filtered.csv");
    assert_eq!(file, "\u{feff}name,value\nr350,350\n".as_bytes());

    assert_eq!(texts(&mut browser, "#step-long :is(input, th button)"), json!([]));
    let remark = texts(&mut browser, "#step-long .remark")[0].to_string();
    assert!(remark.contains("Only the first 16 rows"), "{remark}");
    saved(&mut browser, &sandbox, "#step-long [data-action=csv]", "long-first-rows.csv");
    assert_quiet(&browser);
}

#[test]
#[ignore = "needs chromium"]
fn a_wide_partial_table_stays_whole_on_a_phone_on_paper_and_in_a_file() {
    let sandbox = super::partial_study();
    let wide = "stage: summarize, by: [drawn.size, drawn.seed], metric: [mape, mae, rmse, r2], statistics: [mean, median, min, max]";
    sandbox.edit(STUDY, "stage: rank, metric: mape, compare: drawn.size", wide);
    sandbox.knobwise(&["run", STUDY]).exits(1);
    let mut browser = Browser::start(&sandbox.path("profile"));
    let hidden = visible("#finding-out td")
        + ".filter(it => it.getBoundingClientRect().right > innerWidth).length";
    let settled = "new Promise(done => setTimeout(() => requestAnimationFrame(done), 100))";
    browser.open(&sandbox.path(REPORT), 360);
    browser.evaluate(settled);
    assert_eq!(browser.evaluate(&hidden), 0);

    browser.open(&sandbox.path(REPORT), 750);
    browser.evaluate(settled);
    assert_ne!(browser.evaluate(&hidden), 0, "on a wider screen, the table scrolls");
    let csv = saved(&mut browser, &sandbox, "#finding-out [data-action=csv]", "out.csv");
    assert!(csv.ends_with(b",partial: rests on 6/9 cells\n"));

    let mut paper = |media: &str, scheme: &str| {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        browser.call("Emulation.setEmulatedMedia", json!({"media": media, "features": features}));
        browser.evaluate("getComputedStyle(document.body).backgroundColor")
    };
    assert_eq!(paper("screen", "dark"), "rgb(26, 26, 26)");
    assert_eq!(paper("print", "dark"), "rgb(255, 255, 255)");
    browser.evaluate("dispatchEvent(new Event('beforeprint'))");
    assert_eq!(browser.evaluate(&hidden), 0);
    assert_quiet(&browser);
}

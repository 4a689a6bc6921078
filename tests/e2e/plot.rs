//! `plot`: its files, and the numbers behind them.

use serde_json::Value;

use crate::statistics::{runs, study};
use crate::support::{STUDY, Sandbox};

/// The CSV and the SVG of a figure.
fn plotted(settings: &str) -> (String, String) {
    let sandbox = study(&runs(), &format!("stage: plot, {settings}"));
    sandbox.run(&[]);
    for (extension, start) in [("pdf", &b"%PDF"[..]), ("png", b"\x89PNG")] {
        assert!(
            std::fs::read(sandbox.path(&format!("results/study/out.{extension}")))
                .unwrap()
                .starts_with(start)
        );
    }
    (sandbox.read("results/study/out.csv"), sandbox.read("results/study/out.svg"))
}

#[test]
fn each_kind_writes_the_numbers_that_it_draws() {
    for (settings, start) in [
        (
            "x: method, y: mape, facet: system",
            "system,method,n,whisker_low,q1,median,q3,whisker_high\nx,a,5,0.5,0.75,1.0,1.25,1.5\n",
        ),
        (
            "method: violin, x: method, y: mape, log: y, horizontal: true",
            "method,n,whisker_low,q1,median,q3,whisker_high\na,10,",
        ),
        (
            "method: bar, x: method, y: mape, colour: system, band: range",
            "system,method,n,MAPE (%),low,high\nx,a,5,1.0,0.5,1.5\n",
        ),
        (
            "method: point, x: method, y: mape, average: seed, band: quartiles",
            "method,n,MAPE (%),low,high\na,2,1.5,1.25,1.75\n",
        ),
        (
            "method: line, x: seed, y: recovered",
            "seed,n,recovered subgroups,low,high\n0.0,6,0.0,0.0,0.0\n1.0,6,1.0,",
        ),
        ("method: scatter, x: seed, y: mape", "seed,MAPE (%)\n0.0,0.5\n1.0,0.75\n"),
        ("method: histogram, x: recovered", "from,to,percent\n0.0,0.09375,20.0\n"),
        (
            "method: heat-map, x: method, y: system, fill: mape",
            "method,system,n,mean\na,x,5,1.0\nb,x,5,5.0\n",
        ),
    ] {
        let (csv, svg) = plotted(settings);
        assert!(csv.starts_with(start), "{settings} gives\n{csv}");
        assert!(svg.contains("Rests on 1/1 cells."), "{settings}");
    }
}

#[test]
fn several_metrics_get_a_panel_each_and_names_are_replaced() {
    let (csv, svg) =
        plotted("x: method, y: [mape, seed], total: true, title: T, names: {a: '=A1', seed: Run}");
    assert_eq!(csv.lines().count(), 9);
    assert!(csv.contains("\nMAPE (%),all,30,") && csv.contains("\nRun,'=A1,10,"), "{csv}");
    assert!(svg.contains(">=A1<") && svg.contains(">T<"));
}

#[test]
fn what_cannot_be_drawn_says_why() {
    for (settings, status, message) in [
        ("x: seed, y: method", 1, "column `method` holds text"),
        ("y: mape, where: seed > 9", 1, "`where` leaves no row of the input; `seed` holds"),
        ("y: mape, y_range: [1, 0]", 2, "a lower and a higher number"),
        ("y: mape, log: x", 2, "expected `y`"),
    ] {
        study(&runs(), &format!("stage: plot, {settings}"))
            .knobwise(&["run", STUDY])
            .exits(status)
            .says(message);
    }
}

#[test]
fn a_subgroup_is_drawn_against_its_table() {
    let sandbox = Sandbox::with_study(
        "steps:
  data: {stage: synthesize, sweep: {system: [dataset-3, dataset-4, dataset-5]}}
  found: {stage: discover, from: data, subgroups: 2}
  out: {stage: plot, from: found, method: subgroups, where: 'data.system != \"dataset-5\"'}",
    );
    sandbox.run(&[]);
    let (bins, first) = (sandbox.show("out"), &sandbox.show("found")[0]);
    let title =
        format!("dataset-3: {} ({} of 352 rows)", first["rule"].as_str().unwrap(), first["size"]);
    let own = bins.iter().filter(|bin| bin["subgroup"] == title && bin["group"] == "subgroup");
    let middle = |bin: &Value| (bin["from"].as_f64().unwrap() + bin["to"].as_f64().unwrap()) / 2.0;
    let mean: f64 = own.map(|bin| middle(bin) * bin["percent"].as_f64().unwrap() / 100.0).sum();
    assert!((mean - first["mean"].as_f64().unwrap()).abs() < middle(&bins[1]) - middle(&bins[0]));
    assert!(sandbox.read("results/study/out.svg").contains("Rests on 2/2 cells."));
    assert!(sandbox.read("results/study/report.html").contains("id=\"finding-found\""));
}

#[test]
fn a_model_is_drawn_by_its_predictions_and_its_options() {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: [a, b, c, {n: [1, 2, 4]}]}}
  data: {stage: synthesize, from: space, formula: 10 + 20 * b + n}
  drawn: {stage: sample, from: data, method: random, size: 18}
  model: {stage: learn, from: drawn, method: cart}
  why: {stage: explain, from: model, method: shap}
  fit: {stage: plot, from: model, method: predicted, rows: 10}
  options: {stage: plot, from: why, method: importance, top: 2}",
    );
    sandbox.run(&[]);
    let points = sandbox.show("fit");
    let count = |kind: &str| points.iter().filter(|point| point["group"] == kind).count();
    assert_eq!((count("unseen rows"), count("training rows")), (6, 10));
    let last: Vec<&Value> = points[15].as_object().unwrap().values().collect();
    assert_eq!(last[2], last[3], "a tree repeats its training rows");

    let bars: Vec<Value> =
        sandbox.show("options").iter().map(|bar| bar["option"].clone()).collect();
    assert_eq!(bars, ["b", "n"]);
    sandbox
        .edit(STUDY, "  fit:", "#")
        .edit(STUDY, "  options: {stage", "  error: {stage: score, from: model}\n#")
        .run(&[]);
    let report = sandbox.read("results/study/report.html");
    assert!(
        report.contains("finding-error")
            && report.contains("finding-model")
            && report.contains("finding-why")
            && !report.contains("Not shown")
    );
}

#[test]
fn a_histograms_bins_divide_the_range_that_is_shown() {
    let (csv, _) = plotted("method: histogram, x: mape, x_range: [0, 3.2]");
    assert!(csv.lines().nth(1).unwrap().starts_with("0.0,0.1,"), "{csv}");
}

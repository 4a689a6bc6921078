//! Every published data set loads, with the counts that its authors report.

use std::path::{Path, PathBuf};

use knobwise_data::{Data, Duplicates, Load, Result, Sheet};
use knobwise_expr::Expr;
use knobwise_space::FeatureModel;
use knobwise_wording::Message;

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(path)
}

fn load(request: &Load, model: Option<&str>, files: &[&str]) -> Result<(Data, Vec<Message>)> {
    let bytes = |path| std::fs::read(shared(path)).unwrap();
    let model = model.map(|path| FeatureModel::read(&bytes(path)).unwrap());
    let sheets = files.iter().map(|path| Sheet::read(path, &bytes(path)).unwrap()).collect();
    request.run(model.as_ref(), sheets)
}

fn system(request: &Load, folder: &str, file: &str) -> Result<(Data, Vec<Message>)> {
    load(request, Some(&format!("{folder}/FeatureModel.xml")), &[&format!("{folder}/{file}")])
}

fn target(name: &str) -> Load {
    Load { target: Some(name.into()), ..Load::default() }
}

fn filtered(name: &str, test: &str) -> Load {
    Load { filter: Some(Expr::parse(test).unwrap()), ..target(name) }
}

fn assert_complete(data: &Data, rows: usize) {
    assert_eq!((data.rows().len(), data.space().count().unwrap()), (rows, rows.into()));
}

#[test]
#[ignore = "needs ../shared"]
fn the_distance_based_systems_are_measured_completely() {
    let systems = [
        ("BerkeleyDBC", "measurements.xml", "Performance", 2560),
        ("Dune", "measurements.xml", "Performance", 2304),
        ("LLVM", "measurements.xml", "Performance", 1024),
        ("lrzip", "measurements.xml", "Performance", 432),
        ("x264", "measurements.xml", "Performance", 1152),
        ("JavaGC", "measurements.tar.gz", "GC Time", 193_536),
        ("VP9", "measurements.tar.gz", "UserTime", 216_000),
    ];
    for (name, file, property, rows) in systems {
        let (data, _) = system(&target(property), &format!("distance-based/{name}"), file).unwrap();
        assert_complete(&data, rows);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_sparse_property_with_mixed_decimal_marks_is_read_right() {
    let read = |request| system(&request, "distance-based/LLVM", "measurements.xml");
    assert!(read(target("MainMemory")).unwrap_err().to_string().contains("790 of 1024 rows"));
    let (data, _) = read(Load { drop_missing: true, ..target("MainMemory") }).unwrap();
    let values = &data.target().unwrap().values;
    assert_eq!(values.len(), 234);
    assert!(values.iter().all(|value| (1e4..1e6).contains(value)));
}

#[test]
#[ignore = "needs ../shared"]
fn releases_are_chosen_and_never_averaged_unasked() {
    let systems = [
        ("MySQL", "\"8.0.17\"", 972),
        ("OpenVPN", "\"2.1.0\"", 512),
        ("PostgreSQL", "\"11.2\"", 864),
        ("VP8", "\"v1.8.0\"", 2736),
        ("VP9", "\"v1.3.0\"", 3008),
        ("brotli", "\"0.3.0\"", 180),
        ("lrzip", "530", 1440),
        ("lrzip", "\"530\"", 1440),
    ];
    for (name, release, rows) in systems {
        let read = |request| system(&request, &format!("evolution/{name}"), "measurements.csv");
        let refusal = read(target("performance")).unwrap_err().to_string();
        assert!(refusal.contains("the column `revision` tells them apart"), "{refusal}");
        assert_complete(
            &read(filtered("performance", &format!("revision == {release}"))).unwrap().0,
            rows,
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn fast_downward_reports_the_rows_that_break_its_model() {
    let request = filtered("performance", "revision == \"2020.06\"");
    let read = |request| system(&request, "evolution/FastDownward", "measurements.csv");
    let refusal = read(request.clone()).unwrap_err().to_string();
    assert!(
        refusal.contains("line 2: the row breaks") && refusal.contains("311 of 347 rows"),
        "{refusal}"
    );
    let (data, notes) = read(Load { drop_invalid: true, ..request }).unwrap();
    assert_complete(&data, 36);
    assert!(notes.contains(&"dropped 311 of 347 rows in conflict with the model".into()));
}

#[test]
#[ignore = "needs ../shared"]
fn bare_tables_load_without_questions() {
    let tables = [
        ("7z", "Performance-", 68_640),
        ("Apache_AllNumeric", "PERF", 192),
        ("BDBC_AllNumeric", "PERF", 2560),
        ("Dune_AllNumeric", "performance", 2304),
        ("Lrzip", "<$performance", 5184),
        ("hsmgp_AllNumeric", "performance", 3456),
        ("x264_AllNumeric", "PERF", 1152),
    ];
    for (name, property, rows) in tables {
        assert_complete(
            &load(&target(property), None, &[&format!("tables/{name}.csv")]).unwrap().0,
            rows,
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_table_fits_a_model_in_the_other_encoding() {
    let xml = system(&target("Performance"), "distance-based/Dune", "measurements.xml").unwrap().0;
    let rename = [("pre", "PreSmoothing"), ("post", "PostSmoothing")];
    let request = Load {
        rename: rename.map(|(old, new)| (old.into(), new.into())).into(),
        ..target("Performance")
    };
    let table = load(
        &request,
        Some("distance-based/Dune/FeatureModel.xml"),
        &["tables/Dune_AllNumeric.csv"],
    )
    .unwrap()
    .0;
    assert_eq!(table.rows(), xml.rows());
    let pairs = table.target().unwrap().values.iter().zip(&xml.target().unwrap().values);
    assert!({ pairs }.all(|(left, right)| (left / right - 1.0).abs() < 1e-12));
    assert_ne!(table.encoding(), xml.encoding());
}

#[test]
#[ignore = "needs ../shared"]
fn without_a_model_other_measurements_do_not_become_options() {
    for (name, others) in [
        ("VP8", "`size`, `energy`, `cpu` may be"),
        ("brotli", "`size`, `memory`, `energy` may be"),
        ("lrzip", "`size`, `cpu` may be"),
    ] {
        let file = format!("evolution/{name}/measurements.csv");
        let refusal = load(&target("performance"), None, &[&file]).unwrap_err().to_string();
        assert!(
            refusal.contains(others) && refusal.contains("`revision` may be a label"),
            "{refusal}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn workloads_are_joined_on_their_ids() {
    for (name, workload, rows) in [("jump3r", "beethoven.wav", 1598), ("xz", "artificl.tar", 1873)]
    {
        let files = ["sample", "measurements"].map(|file| format!("workloads/{name}/{file}.csv"));
        let read = |request| load(&request, None, &[&files[0], &files[1]]);
        let refusal = read(target("time")).unwrap_err().to_string();
        assert!(refusal.contains("the column `workload` tells them apart"), "{refusal}");
        let one = filtered("time", &format!("workload == {workload:?}"));
        let (data, notes) = read(Load { duplicates: Some(Duplicates::Median), ..one }).unwrap();
        assert!(notes.last().unwrap().fact.contains("took the median"), "{notes:?}");
        assert_complete(&data, rows);
    }
}

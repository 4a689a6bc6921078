//! Context, repetitions and deviations in `load`.

use itertools::Itertools;

use crate::support::{STUDY, Sandbox, number, shared};

const RELEASES: &str = "fast,revision,time\n0,1.9,4\n1,1.9,3\n0,1.10,6\n1,1.1,2\n";
const PLAIN: &str = "measurements: runs.csv, target: time";

pub fn loading(parameters: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!("steps:\n  data: {{stage: load, {parameters}}}"));
    files.iter().for_each(|(name, content)| _ = sandbox.write(name, content));
    sandbox
}

#[track_caller]
pub fn loaded(sandbox: &Sandbox) -> String {
    sandbox.run(&[]);
    sandbox.read("results/study/data.csv")
}

#[track_caller]
pub fn refused(parameters: &str, files: &[(&str, &str)], cause: &str) {
    assert_ne!(loading(parameters, files).knobwise(&["check", STUDY]).says(cause).status, 0);
}

#[track_caller]
fn table(parameters: &str, runs: &str) -> String {
    loaded(&loading(&format!("{PLAIN}, {parameters}"), &[("runs.csv", runs)]))
}

#[test]
fn values_keep_their_spelling_and_order_with_or_without_a_model() {
    for model in ["", ", model: {options: [fast]}"] {
        let expected = "fast,revision,time\n0,1.9,4.0\n0,1.10,6.0\n1,1.9,3.0\n1,1.1,2.0\n";
        assert_eq!(table(&format!("context: revision{model}"), RELEASES), expected);
        for order in ["[1.10, 1.1, 1.9]", "{revision: [1.10, 1.1, 1.9]}"] {
            let expected = "fast,revision,time\n0,1.10,6.0\n0,1.9,4.0\n1,1.1,2.0\n1,1.9,3.0\n";
            assert_eq!(
                table(&format!("context: revision, order: {order}{model}"), RELEASES),
                expected
            );
        }
    }
}

#[test]
fn repetitions_are_combined_within_each_combination_of_several_columns() {
    let runs = "host,rep,fast,load,time\nb,1,0,9,1\nb,2,0,9,3\nb,1,0,1,5\na,1,0,9,7\n";
    let expected = "fast,host,load,time\n0,b,9,2.0\n0,b,1,5.0\n0,a,9,7.0\n";
    assert_eq!(table("context: [host, load]", runs), expected);
    let step = format!("{PLAIN}, options: fast, context: load");
    refused(
        &step,
        &[("runs.csv", runs)],
        "if it says where they were measured, add `context: [load, host]`",
    );
}

#[test]
fn a_release_may_lack_an_option() {
    let runs = "fast,cache,release,time\n0,,a,1\n1,,a,2\n0,0,b,3\n0,1,b,4\n";
    let expected = "fast,cache,release,time\n0,0,a,1.0\n0,0,b,3.0\n0,1,b,4.0\n1,0,a,2.0\n";
    for step in ["context: release", "context: release, model: {options: [fast, cache]}"] {
        assert_eq!(table(step, runs), expected);
        let lost = format!("{runs}1,,b,5\n1,1,b,6\n");
        refused(&format!("{PLAIN}, {step}"), &[("runs.csv", &lost)], "line 6, column `cache`");
    }
}

#[test]
fn a_second_measurement_is_no_option_although_contexts_differ_in_it() {
    let row = |n: usize| format!("{},{},{},{}\n", n / 2, n % 2, n * n * 10, n + 1);
    let runs = format!("x,host,spent,time\n{}", (0..16).map(row).join(""));
    refused(&format!("{PLAIN}, context: host"), &[("runs.csv", &runs)], "`spent` may be a second");
}

#[test]
fn slips_in_the_context_are_named() {
    for (step, cause) in [
        ("options: fast", "it says where they were measured, add `context: revision`"),
        ("context: revison", "did you mean `revision`?"),
        ("context: time", "but so does `options`, `target`"),
        ("context: fast, model: {options: [fast]}", "is an option of the model"),
        ("context: revision, order: [1.9, 1.1]", "also holds `1.10`"),
        ("context: revision, order: [1.9, 1.1, 1.10, 2]", "`order` lists `2`, but no row"),
        ("context: revision, order: [1.9, 1.9]", "lists `1.9` twice"),
        ("context: revision, order: {fast: [0, 1]}", "`fast`, which is no context"),
        ("context: [revision, fast], order: [0, 1]", "must say whose it is"),
        ("order: [0, 1]", "there is no `context`"),
    ] {
        refused(&format!("{PLAIN}, {step}"), &[("runs.csv", RELEASES)], cause);
    }
    let (step, runs) = (format!("{PLAIN}, context: revision"), format!("{RELEASES}1,,9\n"));
    refused(&step, &[("runs.csv", &runs)], "line 6, column `revision`: the context has no value");
}

#[test]
fn a_column_of_deviations_is_no_option_and_single_runs_go_before_it() {
    let runs = "fast,time,time_sd\n0,1,0.5\n0,2,0.25\n0,3,0.75\n1,4,0.125\n2,5,\n";
    assert_eq!(table("", runs), "fast,time,time_sd\n0,2.0,1.0\n1,4.0,0.125\n2,5.0,\n");
    assert!(table("duplicates: last", runs).contains("0,3.0,0.75\n"));
    assert!(table("ignore: time_sd", runs).starts_with("fast,time\n"));
    refused(PLAIN, &[("runs.csv", &runs.replace("0.125", "-1"))], "the deviation is `-1`");
}

#[test]
fn relative_deviations_find_their_rows_in_any_order() {
    let shares = "time;revision;fast\n0,5;1.1;yes\n0,25;1.10;no\n0,125;1.9;no\n";
    let files = [("runs.csv", RELEASES), ("shares.csv", shares)];
    let step = |more| format!("{PLAIN}, deviations: shares.csv, {more}");
    let all = loading(&step("context: revision"), &files);
    all.knobwise(&["run", STUDY]).says("the file of deviations lacks 1 of 4 rows");
    let expected =
        "fast,revision,time,time_sd\n0,1.9,4.0,0.5\n0,1.10,6.0,1.5\n1,1.9,3.0,\n1,1.1,2.0,1.0\n";
    assert_eq!(loaded(&all), expected);
    let one = loading(&step("where: revision == \"1.10\""), &files);
    assert_eq!(loaded(&one), "fast,time,time_sd\n0,6.0,1.5\n");
    for (shares, cause) in [
        ("fast,time\n0,0.1\n1,0.1\n", "found no column `revision`"),
        ("fast,revision,time\n0,2,0.1\n", "no row has the options and the context"),
        (
            "fast,revision,time\n0,1.9,0.1\n0,1.9,0.2\n",
            "line 2 and line 3 both fit runs.csv, line 2",
        ),
        ("fast,revision,time\n0,1.9,5%\n", "the deviation is `5%`"),
    ] {
        refused(&step("context: revision"), &[files[0], ("shares.csv", shares)], cause);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn published_deviations_belong_to_their_measurements() {
    let file = |name| shared("data/evolution/PostgreSQL").join(name);
    let (measurements, deviations) = (file("measurements.csv"), file("deviations.csv"));
    let sandbox = loading(
        &format!(
            "model: {:?}, measurements: {measurements:?}, deviations: {deviations:?}, \
             target: performance, context: revision",
            file("FeatureModel.xml")
        ),
        &[],
    );
    sandbox.run(&[]);
    let rows = sandbox.show("data");
    let releases = rows.iter().map(|row| row["revision"].as_str().unwrap()).unique().collect_vec();
    assert_eq!((rows.len(), &releases[17..19]), (22 * 864, &["9.6.3", "10.0"][..]));
    let column = |path| {
        let text = std::fs::read_to_string(path).unwrap();
        let value = |line: &str| line.rsplit(';').nth(1).unwrap().parse::<f64>().unwrap();
        text.lines().skip(1).map(value).collect_vec()
    };
    let pairs = column(measurements).into_iter().zip(column(deviations));
    let expected = pairs.map(|(value, share)| (value.to_bits(), (value * share).to_bits()));
    let bits = |row, name| number(row, name).to_bits();
    let found = rows.iter().map(|row| (bits(row, "performance"), bits(row, "performance_sd")));
    assert!(expected.sorted().eq(found.sorted()));
}

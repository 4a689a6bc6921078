//! Several properties in one file, and the single runs behind them.

use serde_json::{Value, json};

use crate::support::{STUDY, Sandbox};

const RUNS: &str = "fast,level,time,size,energy
0,1,4,100,81.37
0,1,2,120,
0,2,5,90,NA
1,1,1,70,64.02
";

fn loading(parameters: &str, file: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:\n  data: {{stage: load, measurements: runs, {parameters}}}"
    ));
    sandbox.write("runs", file);
    sandbox
}

fn csv(sandbox: &Sandbox) -> String {
    sandbox.run(&[]);
    sandbox.read("results/study/data.csv")
}

fn single_runs(sandbox: &Sandbox) -> Value {
    sandbox.knobwise(&["show", STUDY, "data", "--runs", "--format", "json"]).succeeds().json()
}

#[test]
fn further_properties_follow_the_target_and_may_be_empty() {
    let sandbox = loading("target: time, properties: [energy, time, size]", RUNS);
    let table =
        "fast,level,time,energy,size\n0,1,3.0,81.37,110.0\n0,2,5.0,,90.0\n1,1,1.0,64.02,70.0\n";
    assert_eq!(csv(&sandbox), table);
    sandbox.knobwise(&["run", STUDY]).says("`energy` has no finite value in 2 of 4 rows");
    assert_eq!(
        single_runs(&sandbox)[0],
        json!({"fast": 0, "level": 1, "time": 2.0, "energy": null, "size": 120.0})
    );
    assert_eq!(csv(&loading("properties: [time, energy, size]", RUNS)), table);
}

#[test]
fn each_property_follows_duplicates() {
    for (choice, row) in [("min", "0,1,2.0,100.0,81.37"), ("last", "0,1,2.0,120.0,")] {
        let parameters = format!("properties: [time, size, energy], duplicates: {choice}");
        assert_eq!(csv(&loading(&parameters, RUNS)).lines().nth(1), Some(row));
    }
}

#[test]
fn the_order_of_the_rows_changes_nothing() {
    let sandbox = loading("properties: [time, size]", "a,time,size\n0,1,7\n0,1,5\n1,2,\n");
    sandbox.write(STUDY, sandbox.read(STUDY) + "\n  drawn: {stage: sample, from: data, size: 1}");
    sandbox.run(&[]);
    sandbox.write("runs", "a,time,size\n1,2,-nan\n0,1,5\n0,1,7\n");
    assert_eq!(sandbox.ran(&[]), "data 1");
}

#[test]
fn a_property_is_a_column_of_numbers_and_no_option() {
    let refused = |parameters, file, reason| {
        loading(parameters, file).knobwise(&["check", STUDY]).exits(2).says(reason);
    };
    refused("properties: [time, sise]", RUNS, "did you mean `size`?");
    refused("properties: [tme]", RUNS, "`properties` names `tme`");
    refused("properties: [time, size], options: [fast, size]", RUNS, "so does `options`");
    refused("properties: [time, fast], model: {options: [fast]}", RUNS, "the name of an option");
    refused("properties: [time, size]", "a,time,size\n0,1,2\n1,2,3 MB\n", "line 3, column `size`");
}

#[test]
fn the_lists_of_an_xml_file_are_single_runs() {
    let row = |options, times, sizes| {
        format!(
            r#"<row multipleMeasurements="true"><data column="Configuration">{options}</data>
               <data column="time">{times}</data><data column="size">{sizes}</data></row>"#
        )
    };
    let rows = row("a", "9@1@2", "30@10@20") + &row("", "4", "7") + &row("b", "5@7", "8");
    let xml = format!(r#"<results decimalDelimiter="." separator="@">{rows}</results>"#);
    let flat = "a,b,time,size\n1,0,9,30\n1,0,1,10\n1,0,2,20\n0,0,4,7\n0,1,5,8\n0,1,7,\n";
    for more in ["", ", duplicates: median", ", where: a == 0"] {
        let parameters = format!("properties: [time, size], options: [a, b]{more}");
        let (listed, flat) = (loading(&parameters, &xml), loading(&parameters, flat));
        assert_eq!(csv(&listed), csv(&flat));
        assert_eq!(single_runs(&listed), single_runs(&flat));
    }
}

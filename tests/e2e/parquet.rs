//! Parquet as pandas, Polars and Spark write it. `tests/fixtures/tables/write.py` made the files.

use knobwise_frame::Frame;
use serde_json::{Value, json};

use crate::support::{STUDY, Sandbox, repository};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(repository(&format!("tests/fixtures/tables/{name}.parquet"))).unwrap()
}

fn study(step: &str, file: &[u8]) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!("steps: {{data: {{{step}}}}}"));
    sandbox.write("runs", file);
    sandbox
}

fn rows(step: &str, file: &str) -> Vec<Value> {
    let sandbox = study(step, &fixture(file));
    sandbox.run(&[]);
    sandbox.show("data")
}

const TABLE: &str = "stage: table, file: runs";
const LOAD: &str = "stage: load, measurements: runs";

#[test]
fn every_type_is_read() {
    let expected = json!({
        "int8": 7, "int16": 7, "int32": 7, "uint8": 7, "uint16": 7, "uint32": 7, "uint64": 7,
        "seed": "18446744073709551615", "half": 0.1, "single": 0.1, "decimal": -0.05, "wide": 1.5,
        "whole": 3, "date": "2026-03-01", "clock": "12:30:00", "moment": "2026-03-01 12:30:00",
        "zoned": "2026-03-01 12:30:00", "duration": 1.5, "category": "lz4", "coded": 4,
        "bytes": "abc", "nothing": null, "layers": "[8, 4]", "record": "{a: 1}",
        "pairs": "[{key: 2, value: 1}]",
    });
    let arrow = rows(TABLE, "arrow");
    assert_eq!(arrow[0], expected);
    assert_eq!((&arrow[1]["half"], &arrow[1]["single"]), (&json!(8192.0), &json!(1073741824.0)));
    assert!(arrow[1]["int8"].is_null() && arrow[1]["moment"].is_null());

    let spark = rows(TABLE, "spark");
    assert_eq!((spark.len(), spark[0].as_object().unwrap().len()), (2, 6));
    assert!(spark[0].as_object().unwrap().iter().all(|(name, value)| expected[name] == *value));
    assert_eq!(
        rows(TABLE, "polars")[0],
        json!({"category": "lz4", "enum": "b", "huge": 7, "clock": "12:30:00", "layers": "[8, 4]"})
    );
}

#[test]
fn a_narrow_float_is_the_value_in_the_model_and_a_duration_is_seconds() {
    let model = "model: {options: {single: [0.1, 1073741824], half: [0.1, 8192]}}";
    let loaded = rows(&format!("{LOAD}, {model}, target: duration"), "arrow");
    assert_eq!(
        (loaded.len(), &loaded[0]),
        (2, &json!({"single": 0.1, "half": 0.1, "duration": 1.5}))
    );
    let seeds = rows(&format!("{LOAD}, options: [seed], target: decimal"), "arrow");
    assert_eq!(seeds[0], json!({"seed": "18446744073709551614", "decimal": 12.3}));
}

#[test]
fn the_row_numbers_of_pandas_are_no_data() {
    let load = format!("{LOAD}, target: time");
    assert_eq!(rows(&load, "shuffled")[0], json!({"fast": 0, "threads": 1, "time": 4.0}));
    assert_eq!(rows(&load, "shuffled"), rows(&load, "indexed"));
    assert_eq!(rows(TABLE, "shuffled")[0], json!({"fast": 1, "threads": 1, "time": 2.0}));
    let numbered = study(&load, &fixture("numbered"));
    numbered.knobwise(&["check", STUDY]).exits(2).says("`number` may be a label");
}

#[test]
fn a_damaged_column_is_an_error_only_where_it_is_used() {
    let mut file = fixture("shuffled");
    // The pages of `fast` come first.
    file[4..12].fill(0xff);
    let sandbox = study(&format!("{LOAD}, target: time"), &file);
    sandbox.knobwise(&["check", STUDY]).exits(2).says("the column `fast` cannot be read");
    sandbox.edit(STUDY, "time", "time, ignore: fast").run(&[]);
    assert_eq!(sandbox.show("data").len(), 2);
    study(TABLE, &file).knobwise(&["run", STUDY]).succeeds().says("`fast` cannot be read");
}

#[test]
fn no_damage_causes_a_panic_or_an_abort() {
    let mut refused = 0;
    for file in ["polars", "spark"].map(fixture) {
        for (at, byte) in itertools::iproduct!(0..file.len(), [0x00, 0x7f, 0xff]) {
            let mut damaged = file.clone();
            damaged[at] = byte;
            refused += usize::from(Frame::from_parquet(&damaged).is_err());
        }
    }
    assert!(refused > 1000);
}

//! A printed rule selects its rows in the tables that `show` exports.

use std::fmt::Write;
use std::process::Command;

use crate::support::{Reply, STUDY, Sandbox};

/// An option's name, and its slow value.
const OPTIONS: [(&str, &str); 12] = [
    ("log level", "-O2"),
    ("class", "=1+1"),
    ("größe", "@x"),
    ("a`b", "a`b"),
    ("-O", "NA"),
    ("=x", "true"),
    ("a#b", "a # b"),
    ("a.b", "a & b"),
    ("1st", "it's"),
    ("q\"q", "q\"q"),
    ("x²", "a\\b"),
    ("@at", "`ü`"),
];

fn with_odd_options() -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  data: {{stage: load, measurements: $case.csv, target: time, sweep: {{case: {{first: 1, last: {}}}}}}}
  table: {{stage: encode, from: data, sweep: {{encoding: [numeric, one-hot, scaled]}}}}
  found: {{stage: discover, from: table, subgroups: 2}}",
        OPTIONS.len()
    ));
    let quoted = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
    for (case, (name, slow)) in (1..).zip(OPTIONS) {
        let mut table = format!("nice,{},threads,time\n", quoted(name));
        for row in 0..180 {
            let (nice, value, threads) =
                (row % 5 - 2, [slow, "y", "z"][row as usize % 3], row / 15);
            let time = if value == slow && (-1_i32..=1).contains(&nice) { 9 } else { 1 };
            writeln!(table, "{nice},{},{threads},{time}", quoted(value)).unwrap();
        }
        sandbox.write(&format!("{case}.csv"), table);
    }
    sandbox.run(&[]);
    sandbox
}

#[test]
fn a_rule_that_starts_with_a_minus_survives_the_csv_export() {
    let shown = with_odd_options().knobwise(&["show", STUDY, "found", "--format", "csv"]);
    assert!(!shown.succeeds().prints("(-1 <= nice <= 1 and ").stdout.contains("'-1 <="));
}

#[test]
#[ignore = "needs Python with pandas and pyarrow"]
fn pandas_selects_the_rows_that_a_rule_counts() {
    const SCRIPT: &str = r#"
import pandas
table, found = pandas.read_parquet("table"), pandas.read_csv("found")
cell = ["data.case", "table.encoding"]
cells = table.groupby(cell)
for _, row in found.iterrows():
    assert len(cells.get_group(tuple(row[cell])).query(row["rule"])) == row["size"], row["rule"]
print(found.groupby(cell).ngroups, "cells")
"#;
    let sandbox = with_odd_options();
    for (step, format) in [("table", "parquet"), ("found", "csv")] {
        let shown = sandbox.command(&["show", STUDY, step, "--format", format]).output().unwrap();
        sandbox.write(step, shown.stdout);
    }
    Reply::of(Command::new("python3").args(["-c", SCRIPT]).current_dir(sandbox.path("")))
        .succeeds()
        .prints(&format!("{} cells", 3 * OPTIONS.len()));
}

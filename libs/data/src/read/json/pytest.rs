//! pytest-benchmark's `--benchmark-json` and `--benchmark-save`.

use itertools::Itertools;
use serde_json::Value;

use super::results::{Benchmark, text};
use super::{entries, items, number, text_of};
use crate::Result;

pub(super) fn wrote(document: &Value) -> bool {
    document["machine_info"].is_object() && document["benchmarks"].is_array()
}

pub(super) fn read(document: &Value) -> Result<Vec<Benchmark>> {
    let entries = items(&document["benchmarks"]);
    let mut benchmarks: Vec<_> = entries.iter().enumerate().map(benchmark).try_collect()?;
    let key = |benchmark: &Benchmark| (benchmark.own.clone(), benchmark.parameters.clone());
    let counts = benchmarks.iter().counts_by(key);
    // Parameters that are objects may all look alike. The test's id never does.
    for (benchmark, entry) in benchmarks.iter_mut().zip(entries) {
        if counts[&key(benchmark)] > 1 {
            benchmark.own.push(("case", text_of(&entry["param"]).into()));
        }
    }
    Ok(benchmarks)
}

fn benchmark((position, entry): (usize, &Value)) -> Result<Benchmark> {
    let name = text(entry, "fullname", position)?;
    let test = entry["param"].as_str().and_then(|id| name.strip_suffix(&format!("[{id}]")));
    let parameter = |(name, value): (&String, &Value)| match value {
        Value::Null => (name.clone(), "None".to_owned()),
        _ => (name.clone(), without_addresses(&text_of(value))),
    };
    let extra = entries(&entry["extra_info"]);
    let mut benchmark = Benchmark {
        position,
        own: vec![("benchmark", test.unwrap_or(name).into())],
        parameters: entries(&entry["params"]).map(parameter).collect(),
        properties: extra
            .filter_map(|(name, it)| Some((name.clone(), vec![number(it)?])))
            .collect(),
        ..Benchmark::default()
    };
    benchmark.set_time(&entry["stats"], "data")?;
    Ok(benchmark)
}

/// `UNSERIALIZABLE[<function f at 0x7f3a>]` is `<function f>`, which it is in the next run too.
fn without_addresses(text: &str) -> String {
    let inner = text.strip_prefix("UNSERIALIZABLE[").and_then(|rest| rest.strip_suffix(']'));
    let mut parts = inner.unwrap_or(text).split(" at 0x");
    let first = parts.next();
    let rest = parts.map(|part| part.trim_start_matches(|char: char| char.is_ascii_hexdigit()));
    first.into_iter().chain(rest).collect()
}

//! Google Benchmark's `--benchmark_out`.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde_json::Value;

use super::results::{Benchmark, lacks, seconds, text};
use super::{entries, items, number, text_of};
use crate::Result;

/// The numbers of an entry that are no counters.
const BOOKKEEPING: [&str; 8] = [
    "family_index",
    "per_family_instance_index",
    "repetitions",
    "repetition_index",
    "threads",
    "iterations",
    "real_time",
    "cpu_time",
];

/// The parts of a name that say how it was timed, not what.
const TIMING: [&str; 7] = [
    "min_time",
    "min_warmup_time",
    "iterations",
    "repeats",
    "process_time",
    "manual_time",
    "real_time",
];

pub(super) fn wrote(document: &Value) -> bool {
    document["context"].is_object() && document["benchmarks"].is_array()
}

pub(super) fn read(document: &Value) -> Result<Vec<Benchmark>> {
    let (mut listed, mut repeated, mut deviations) =
        (Vec::new(), HashSet::default(), HashMap::default());
    for (position, entry) in items(&document["benchmarks"]).iter().enumerate() {
        let name = text(entry, "run_name", position)?;
        let is_run = text(entry, "run_type", position)? == "iteration";
        match entry["aggregate_name"].as_str() {
            _ if entry["skipped"] == true => {}
            _ if is_run => {
                repeated.insert(name);
                listed.push((position, name, entry));
            }
            // Aggregates follow their runs, and count only where those are left out.
            Some("mean") if !repeated.contains(name) => listed.push((position, name, entry)),
            Some("stddev") if !repeated.contains(name) => {
                deviations.insert(name, time(entry, "real_time", position)?);
            }
            _ => {}
        }
    }
    let names = listed.iter().map(|(_, name, _)| *name).unique();
    let namesakes = names.counts_by(|name| parts(name, false));
    let benchmark = |&(position, name, entry): &(usize, &str, &Value)| {
        let (function, parameters) = split(&parts(name, namesakes[&parts(name, false)] > 1));
        let is_counter = |name: &str| !BOOKKEEPING.contains(&name) && name != "label";
        let counters = entries(entry).filter(|(name, _)| is_counter(name));
        let counters = counters.filter_map(|(name, it)| Some((name.clone(), vec![number(it)?])));
        let cpu = ("cpu_time".to_owned(), vec![time(entry, "cpu_time", position)?]);
        Ok(Benchmark {
            position,
            own: vec![("benchmark", function)],
            parameters,
            time: vec![time(entry, "real_time", position)?],
            deviation: deviations.get(name).copied(),
            properties: [cpu].into_iter().chain(counters).collect(),
            failure: (entry["error_occurred"] == true)
                .then(|| text_of(&entry["error_message"]).into()),
            ..Benchmark::default()
        })
    };
    listed.iter().map(benchmark).collect()
}

fn time(entry: &Value, field: &str, position: usize) -> Result<f64> {
    let value = number(&entry[field]).ok_or_else(|| lacks(position, field))?;
    seconds(value, text(entry, "time_unit", position)?).ok_or_else(|| lacks(position, "time_unit"))
}

/// `with_timing` is for benchmarks that differ in nothing else.
fn parts(name: &str, with_timing: bool) -> Vec<&str> {
    let is_timing = |part: &str| TIMING.contains(&part.split(':').next().unwrap_or(part));
    let parts = name.split('/').enumerate();
    parts.filter(|&(at, part)| at == 0 || with_timing || !is_timing(part)).map(|it| it.1).collect()
}

/// `BM_copy/size:8/2` is `BM_copy` with `size` 8 and `arg2` 2.
fn split(parts: &[&str]) -> (String, Vec<(String, String)>) {
    let (mut function, mut parameters) = (vec![parts[0]], Vec::new());
    let mut taken = HashSet::default();
    for part in &parts[1..] {
        let (name, value) = part.rsplit_once(':').unwrap_or(("", part));
        if value.parse::<i64>().is_err() {
            function.push(part);
            continue;
        }
        let name = match name {
            name if name.is_empty() || !taken.insert(name) => {
                format!("arg{}", parameters.len() + 1)
            }
            name => name.to_owned(),
        };
        parameters.push((name, value.to_owned()));
    }
    (function.join("/"), parameters)
}

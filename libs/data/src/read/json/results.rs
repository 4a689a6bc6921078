//! What all benchmarking tools report, and the sheet that it becomes.

use foldhash::HashSet;
use knobwise_wording::{Message, message, quoted};
use serde_json::Value;

use super::number;
use crate::read::listing::Listing;
use crate::sheet::{FAILURE, Layout, TIME};
use crate::{Result, Sheet, deviation_name};

/// One entry of a tool's results.
#[derive(Default)]
pub(super) struct Benchmark {
    /// Its place in the tool's list, from 0.
    pub position: usize,
    /// The parameters that the reader names, such as `benchmark`.
    pub own: Vec<(&'static str, String)>,
    /// Likewise, but the same for all, so that they tell none apart.
    pub labels: Vec<(&'static str, String)>,
    /// Those that the tool's user named.
    pub parameters: Vec<(String, String)>,
    /// Seconds: one value for each single run, or only their mean.
    pub time: Vec<f64>,
    /// If only the mean is known.
    pub deviation: Option<f64>,
    pub properties: Vec<(String, Vec<f64>)>,
    pub failure: Option<String>,
}

/// The error for an entry that does not have what its tool always writes.
pub(super) fn lacks(position: usize, field: &str) -> Message {
    message!(
        "result {} has no valid {}", position + 1, quoted(field);
        "give the file as the tool wrote it"
    )
}

pub(super) fn text<'a>(entry: &'a Value, field: &str, position: usize) -> Result<&'a str> {
    entry[field].as_str().ok_or_else(|| lacks(position, field))
}

impl Benchmark {
    /// Takes the single runs in the list `runs` of `statistics`, or else its mean and deviation.
    pub fn set_time(&mut self, statistics: &Value, runs: &str) -> Result<()> {
        let (field, values) = match super::items(&statistics[runs]) {
            [] => {
                self.deviation = number(&statistics["stddev"]).filter(|&spread| spread > 0.0);
                ("mean", std::slice::from_ref(&statistics["mean"]))
            }
            values => (runs, values),
        };
        let time = values.iter().map(number).collect::<Option<_>>();
        self.time = time.ok_or_else(|| lacks(self.position, field))?;
        Ok(())
    }
}

/// Converts a value in one of the tools' units of time.
pub(super) fn seconds(value: f64, unit: &str) -> Option<f64> {
    Some(match unit {
        "ns" => value / 1e9,
        "us" => value / 1e6,
        "ms" => value / 1e3,
        "s" => value,
        "min" => value * 60.0,
        "hr" => value * 3600.0,
        "day" => value * 86400.0,
        _ => return None,
    })
}

/// A name that is taken gets a prefix: `param_` for a parameter, and `measured_` for a property.
pub(super) fn sheet(name: &str, benchmarks: Vec<Benchmark>) -> Result<Sheet> {
    let deviation = deviation_name(TIME);
    let own = benchmarks.iter().flat_map(|it| it.own.iter().chain(&it.labels)).map(|it| it.0);
    let fixed: HashSet<&str> = own.chain([TIME, FAILURE, &deviation]).collect();
    let parameters = benchmarks.iter().flat_map(|it| &it.parameters);
    let given: HashSet<&str> = parameters.map(|(name, _)| name.as_str()).collect();
    let prefixed = |prefix, name: &str, is_taken: bool| match is_taken {
        true => format!("{prefix}_{name}"),
        false => name.to_owned(),
    };

    let mut listing = Listing::new(name, Layout::Results);
    for benchmark in &benchmarks {
        listing.begin_row(benchmark.position as u32 + 1)?;
        benchmark.own.iter().try_for_each(|(name, value)| listing.set_parameter(name, value))?;
        for (name, value) in &benchmark.parameters {
            listing.set_parameter(&prefixed("param", name, fixed.contains(&**name)), value)?;
        }
        benchmark.labels.iter().try_for_each(|(name, value)| listing.set_property(name, value))?;
        if let Some(failure) = &benchmark.failure {
            listing.set_property(TIME, "")?;
            listing
                .set_property(FAILURE, if failure.trim().is_empty() { "error" } else { failure })?;
            continue;
        }
        listing.set_repeated(TIME, benchmark.time.clone())?;
        if let Some(value) = benchmark.deviation {
            listing.set_property(&deviation, &value.to_string())?;
        }
        for (name, values) in benchmark.properties.iter().filter(|(_, values)| !values.is_empty()) {
            let is_taken = fixed.contains(&**name) || given.contains(&**name);
            listing.set_repeated(&prefixed("measured", name, is_taken), values.clone())?;
        }
    }
    listing.finish()
}

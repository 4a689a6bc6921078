//! JMH's `-rf json`.

use serde_json::Value;

use super::results::{Benchmark, lacks, seconds, text};
use super::{entries, items, number, text_of};
use crate::Result;

pub(super) fn wrote(document: &Value) -> bool {
    document[0]["primaryMetric"].is_object()
}

pub(super) fn read(document: &Value) -> Result<Vec<Benchmark>> {
    items(document).iter().enumerate().map(benchmark).collect()
}

fn benchmark((position, entry): (usize, &Value)) -> Result<Benchmark> {
    let primary = &entry["primaryMetric"];
    let unit = text(primary, "scoreUnit", position)?;
    let scores = scores(primary).ok_or_else(|| lacks(position, "rawData"))?;
    let time = scores.iter().map(|&score| match unit.split_once('/')? {
        ("ops", unit) => seconds(score.recip(), unit),
        (unit, "op") => seconds(score, unit),
        _ => None,
    });
    let time: Vec<f64> = time.collect::<Option<_>>().ok_or_else(|| lacks(position, "scoreUnit"))?;
    let throughput = ("throughput".to_owned(), time.iter().map(|time| time.recip()).collect());
    let secondary = entries(&entry["secondaryMetrics"]).filter_map(secondary);
    let parameter = |(name, value): (&String, _)| (name.clone(), text_of(value).into_owned());
    Ok(Benchmark {
        position,
        own: vec![
            ("benchmark", text(entry, "benchmark", position)?.into()),
            ("jmh_mode", text(entry, "mode", position)?.into()),
            ("jmh_threads", text_of(&entry["threads"]).into()),
        ],
        parameters: entries(&entry["params"]).map(parameter).collect(),
        failure: time.iter().any(|time| !time.is_finite()).then(|| "no operation ended".into()),
        time,
        properties: [throughput].into_iter().chain(secondary).collect(),
        ..Benchmark::default()
    })
}

/// One for each iteration of each fork or, in a file without raw data, their mean.
fn scores(metric: &Value) -> Option<Vec<f64>> {
    let iterations = |field| items(&metric[field]).iter().flat_map(items);
    let sampled = iterations("rawDataHistogram").filter(|bins| !items(bins).is_empty());
    let scores = iterations("rawData").map(number).chain(sampled.map(mean_of_histogram));
    match scores.collect::<Option<Vec<_>>>()? {
        scores if scores.is_empty() => Some(vec![number(&metric["score"])?]),
        scores => Some(scores),
    }
}

/// Each bin is a value and its count.
fn mean_of_histogram(bins: &Value) -> Option<f64> {
    let add = |(sum, count), bin: &Value| {
        let weight = number(&bin[1])?;
        Some((sum + number(&bin[0])? * weight, count + weight))
    };
    items(bins).iter().try_fold((0.0, 0.0), add).map(|(sum, count)| sum / count)
}

/// A profiler's metric or a percentile. Its score may be a sum or a maximum, so it is taken as it is.
fn secondary((name, metric): (&String, &Value)) -> Option<(String, Vec<f64>)> {
    let (score, unit) = (number(&metric["score"])?, metric["scoreUnit"].as_str()?);
    let in_seconds = match unit.split_once('/') {
        Some(("ops", unit)) => seconds(1.0, unit).map(|length| score / length),
        Some((unit, "op")) => seconds(score, unit),
        _ => seconds(score, unit),
    };
    // Older releases put a middle dot before it.
    Some((name.trim_start_matches('·').to_owned(), vec![in_seconds.unwrap_or(score)]))
}

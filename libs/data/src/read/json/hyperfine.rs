//! `hyperfine --export-json`.

use foldhash::HashMap;
use itertools::Itertools;
use serde_json::Value;

use super::results::{Benchmark, text};
use super::{entries, items, number, text_of};
use crate::Result;

const COMMAND: &str = "command";

pub(super) fn wrote(document: &Value) -> bool {
    let first = &document["results"][0];
    first[COMMAND].is_string() && first.get("mean").is_some()
}

pub(super) fn read(document: &Value) -> Result<Vec<Benchmark>> {
    let (mut benchmarks, mut commands) = (Vec::new(), Vec::new());
    for (position, entry) in items(&document["results"]).iter().enumerate() {
        commands.push(text(entry, COMMAND, position)?);
        benchmarks.push(benchmark(position, entry)?);
    }
    // Each command is run with each set of parameters, so the nth result of a set is the nth command's.
    let mut seen = HashMap::default();
    let by_command = (0..benchmarks.len()).into_group_map_by(|&at| {
        let parameters = &benchmarks[at].parameters;
        let count = seen.entry(parameters).or_insert(0);
        *count += 1;
        (parameters.is_empty(), *count)
    });
    for members in by_command.values() {
        let filled = members.iter().map(|&at| (commands[at], &benchmarks[at].parameters[..]));
        let template = template(filled.collect());
        for &at in members {
            let name = template.clone().unwrap_or_else(|| commands[at].to_owned());
            // The only command is no option, so that two files may run two programs.
            match by_command.len() {
                1 => benchmarks[at].labels.push((COMMAND, name)),
                _ => benchmarks[at].own.push((COMMAND, name)),
            }
        }
    }
    Ok(benchmarks)
}

fn benchmark(position: usize, entry: &Value) -> Result<Benchmark> {
    let parameter = |(name, value): (&String, _)| (name.clone(), text_of(value).into_owned());
    let failure = items(&entry["exit_codes"]).iter().find_map(|status| match number(status) {
        Some(0.0) => None,
        Some(status) => Some(format!("exit status {status}")),
        None => Some("ended by a signal".to_owned()),
    });
    let (user, system) = (number(&entry["user"]), number(&entry["system"]));
    let means = [
        ("cpu_time", user.zip(system).map(|(user, system)| user + system)),
        ("user_time", user),
        ("system_time", system),
    ];
    let memory = items(&entry["memory_usage_byte"]).iter().filter_map(number).collect();
    let properties = means.map(|(name, mean)| (name.into(), Vec::from_iter(mean))).into_iter();
    let mut benchmark = Benchmark {
        position,
        parameters: entries(&entry["parameters"]).map(parameter).collect(),
        properties: properties.chain([("memory_usage_byte".into(), memory)]).collect(),
        failure,
        ..Benchmark::default()
    };
    benchmark.set_time(entry, "times")?;
    Ok(benchmark)
}

/// The command as it was typed, such as `sleep {n}`, from what it became with some parameters.
fn template(mut filled: Vec<(&str, &[(String, String)])>) -> Option<String> {
    let names = filled[0].1;
    let value = |parameters: &[(String, String)], at: usize| Some(parameters.get(at)?.1.len());
    let varying = (0..names.len())
        .filter(|&at| !filled.iter().map(|(_, parameters)| parameters.get(at)).all_equal())
        .sorted_by_cached_key(|&at| {
            std::cmp::Reverse(filled.iter().filter_map(|it| value(it.1, at)).sum::<usize>())
        })
        .collect_vec();
    let mut template = String::new();
    while filled.iter().any(|(rest, _)| !rest.is_empty()) {
        let is_next = |&&at: &&usize| {
            let starts = |(rest, own): &(&str, &[(String, String)])| {
                own.get(at).is_some_and(|(_, value)| rest.starts_with(value))
            };
            filled.iter().all(starts) && filled.iter().any(|it| value(it.1, at) != Some(0))
        };
        if let Some(&at) = varying.iter().find(is_next) {
            template.extend(["{", &names[at].0, "}"]);
            filled.iter_mut().for_each(|(rest, own)| *rest = &rest[own[at].1.len()..]);
        } else {
            let next =
                filled.iter().map(|(rest, _)| rest.chars().next()).all_equal_value().ok()??;
            template.push(next);
            filled.iter_mut().for_each(|(rest, _)| *rest = &rest[next.len_utf8()..]);
        }
    }
    Some(template)
}

//! What the name of a column suggests.

use itertools::Itertools;

/// The lower-case words of `wall_time`, `GC Time` or `peakMemory`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, char) in " ".chars().chain(name.chars()).tuple_windows() {
        spaced.extend((before.is_lowercase() && char.is_uppercase()).then_some(' '));
        spaced.extend(char.to_lowercase());
    }
    spaced
        .split(|char: char| !char.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(Into::into)
        .collect()
}

/// Whether a name is about the occasion of a row, not about how the program was configured.
pub(crate) fn is_label(name: &str) -> bool {
    const LABELS: [&str; 24] = [
        "revision",
        "version",
        "release",
        "commit",
        "workload",
        "repetition",
        "rep",
        "run",
        "trial",
        "id",
        "date",
        "timestamp",
        "host",
        "machine",
        "index",
        "column",
        "unnamed",
        "note",
        "notes",
        "comment",
        "comments",
        "remark",
        "remarks",
        "description",
    ];
    // Not as the end of a longer name: `dry_run` and `tls_version` are options.
    match &words(name)[..] {
        [word] => LABELS.contains(&word.as_str()),
        [_, last] => last == "id" || is_unnamed_index(name),
        _ => false,
    }
}

/// Unlike `run` or `seed`, these never name a workload or an option.
pub(crate) fn cannot_tell_configurations_apart(name: &str) -> bool {
    matches!(&words(name)[..], [word] if ["rep", "repetition", "trial"].contains(&word.as_str()))
}

pub(crate) fn sounds_measured(name: &str) -> bool {
    const PROPERTIES: [&str; 22] = [
        "time",
        "runtime",
        "seconds",
        "duration",
        "latency",
        "throughput",
        "performance",
        "perf",
        "energy",
        "power",
        "cpu",
        "memory",
        "rss",
        "size",
        "bytes",
        "score",
        "error",
        "errors",
        "accuracy",
        "loss",
        "cost",
        "iterations",
    ];
    words(name).iter().any(|word| PROPERTIES.contains(&word.as_str()))
}

pub(crate) fn sounds_like_release(name: &str) -> bool {
    let name = name.to_lowercase();
    ["version", "revision", "release"].iter().any(|word| name.ends_with(word))
}

/// What pandas calls an index that had no name.
pub fn is_unnamed_index(name: &str) -> bool {
    name.strip_prefix("__index_level_").is_some_and(|rest| rest.ends_with("__"))
}

//! Which direction of a target is better. A wrong guess would recommend the worst configurations.

use std::sync::LazyLock;

use knobwise_engine::Message;
use knobwise_wording::refuse;
use regex::Regex;

use crate::analysis::results::metrics::{self, Better};

const COSTS: &str = "time|elapsed|duration|latency|delay|seconds|energy|memory|mem|rss|size|footprint|cost|loss|errors?";
/// Words that say which cost is meant. Any other word, such as `free` or `per`, may reverse it.
const QUALIFIERS: &str = "wall|clock|cpu|gpu|user|sys|system|real|elapsed|run|exec|execution|response|build|compile|\
    startup|gc|pause|query|train|training|test|validation|val|main|heap|peak|output|binary|file|\
    total|mean|avg|average|median|max|p|usage|consumption";
const TIME_UNITS: &str = "ns|us|ms|secs?|millis|milliseconds";
const OTHER_UNITS: &str = "s|bytes|[kmg]i?b|j|joules";

/// Whether the letters of a name spell nothing but a cost, as in `wall_time`, `GC Time` or `p99LatencyMs`.
fn is_cost(name: &str) -> bool {
    static COST: LazyLock<Regex> = LazyLock::new(|| {
        let cost = format!("({COSTS})({COSTS}|{QUALIFIERS})*({TIME_UNITS}|{OTHER_UNITS})?");
        Regex::new(&format!("^({QUALIFIERS})*({cost}|{TIME_UNITS})$")).expect("a valid pattern")
    });
    // A slash makes a rate, and some tables end what is to be maximized with a plus.
    let spelt = name
        .to_lowercase()
        .replace(|char: char| !char.is_alphabetic() && !"/+>".contains(char), "");
    COST.is_match(&spelt) || metrics::better(name) == Some(Better::Lower)
}

/// 1 if higher values of `target` are better, else -1.
pub(crate) fn sign(better: Option<Better>, target: &str) -> Result<f64, Message> {
    match better {
        Some(Better::Higher) => Ok(1.0),
        Some(Better::Lower) => Ok(-1.0),
        None if is_cost(target) => Ok(-1.0),
        None => refuse!(
            "better" => "it is not known which direction of `{target}` is better"; "set `better: lower` or `better: higher`"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::is_cost;

    #[test]
    fn only_names_that_spell_a_cost_are_one() {
        let costs = [
            "wall_time",
            "cpu_time",
            "peak_memory",
            "output_size",
            "GC Time",
            "ms",
            "p99LatencyMs",
            "Latency-",
            "runtime",
        ];
        assert_eq!(costs.map(is_cost), [true; 9]);
        let others = [
            "throughput",
            "performance",
            "uptime",
            "free_memory",
            "ops_per_ms",
            "size/s",
            "time_saved",
            "Time+",
            "y",
        ];
        assert_eq!(others.map(is_cost), [false; 9]);
    }
}

//! Columns that must not become options unasked. A second measurement among the options would
//! leak the target into every model, so a doubt is settled by the user.

use std::cell::LazyCell;
use std::hash::BuildHasher;

use foldhash::{HashMap, quality::FixedState};
use itertools::Itertools;
use knobwise_expr::spelling::listed;

use crate::error::bail;
use crate::sheet::{Cell, Column, Role};
use crate::{Result, Sheet};

/// Few options have more values than this unless they are evenly spaced.
const MANY_VALUES: usize = 12;

/// The lower-case words of `wall_time`, `GC Time` or `peakMemory`.
fn words(name: &str) -> Vec<String> {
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
pub(super) fn is_label(name: &str) -> bool {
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
        [_, last] => last == "id",
        _ => false,
    }
}

/// Unlike `run` or `seed`, these never name a workload or an option.
pub(super) fn cannot_tell_configurations_apart(name: &str) -> bool {
    matches!(&words(name)[..], [word] if ["rep", "repetition", "trial"].contains(&word.as_str()))
}

fn sounds_measured(name: &str) -> bool {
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

pub(super) fn refuse_among(candidates: &[usize], sheet: &Sheet) -> Result<()> {
    let hasher = FixedState::default();
    let hash = |at: usize, row: usize| hasher.hash_one((at, sheet.columns[at].identity(row)));
    let hashes = LazyCell::new(|| {
        let of_row = |row| candidates.iter().fold(0u64, |sum, &at| sum.wrapping_add(hash(at, row)));
        (0..sheet.rows()).map(of_row).collect_vec()
    });
    // Whether rows that agree on all other candidates agree on this one too.
    let is_determined = |at: usize| {
        let mut seen = HashMap::default();
        hashes.iter().enumerate().all(|(row, sum)| {
            let own = sheet.columns[at].identity(row);
            *seen.entry(sum.wrapping_sub(hash(at, row))).or_insert(own) == own
        })
    };
    let unknown = || {
        candidates
            .iter()
            .map(|&at| (at, &sheet.columns[at]))
            .filter(|(_, column)| column.role == Role::Unknown)
    };

    let labels = listed(
        unknown().filter(|(_, column)| is_label(&column.name)).map(|(_, column)| &column.name),
    );
    let measured = unknown().filter(|&(at, column)| {
        !is_label(&column.name) && looks_measured(column, || is_determined(at))
    });
    let measured = listed(measured.map(|(_, column)| &column.name));
    let doubts = [
        (measured, "a second measurement or an id"),
        (labels, "a label, of which `where` can choose one value"),
    ];
    let doubts = doubts.iter().filter(|(names, _)| !names.is_empty());
    let doubts = doubts.map(|(names, what)| format!("{names} may be {what}")).join(", and ");
    if !doubts.is_empty() {
        bail!(
            "{}: {doubts}; list the columns that are options under `options`, or the others under `ignore`",
            sheet.name()
        );
    }
    Ok(())
}

fn looks_measured(column: &Column, is_determined: impl Fn() -> bool) -> bool {
    let values = column.occurring().collect_vec();
    let (distinct, rows) = (values.len(), column.rows());
    let mostly_unique = 2 * distinct > rows;
    let numbers =
        values.iter().filter_map(|value| value.cell.number().filter(|number| number.is_finite()));
    let numbers = numbers.sorted_by(f64::total_cmp).dedup().collect_vec();
    if 2 * values.iter().filter(|value| value.cell == Cell::Text).count() > distinct {
        return distinct > MANY_VALUES && mostly_unique && is_determined();
    }
    if numbers.len() < 2 {
        return false;
    }
    let regular = is_regular(&numbers);
    let precise =
        !regular && 2 * numbers.iter().filter(|&&number| !is_round(number)).count() > numbers.len();
    // An experimenter tries each value about equally often; a measurement piles up somewhere.
    let even_share = rows as f64 / distinct as f64;
    let chi_square: f64 =
        values.iter().map(|value| (value.rows as f64 - even_share).powi(2) / even_share).sum();
    let piles_up = values.iter().any(|value| value.rows * distinct > 3 * rows)
        || chi_square > (3 * distinct + 10) as f64;
    let doubtful = precise
        || (distinct > MANY_VALUES && (!regular || piles_up || mostly_unique))
        || (distinct > 2
            && sounds_measured(&column.name)
            && (piles_up || (!regular && mostly_unique && rows > MANY_VALUES)));
    (precise && (mostly_unique || distinct > MANY_VALUES)) || (doubtful && is_determined())
}

/// Whether ascending numbers are powers of two, or fill most of an even grid.
fn is_regular(numbers: &[f64]) -> bool {
    let gaps = numbers.iter().tuple_windows().map(|(low, high)| high - low).collect_vec();
    let step = gaps.iter().copied().fold(f64::INFINITY, f64::min);
    let on_grid = gaps.iter().all(|gap| (gap / step - (gap / step).round()).abs() < 1e-6);
    let fills_grid = gaps.iter().sum::<f64>() / step <= 1.5 * gaps.len() as f64;
    (on_grid && fills_grid && numbers.len() > 2)
        || numbers.iter().all(|&number| is_power_of_two(number))
}

fn is_power_of_two(number: f64) -> bool {
    number.to_bits() << 12 == 0
}

/// Whether a person would choose it: a power of two, a small integer, or two significant digits.
fn is_round(number: f64) -> bool {
    is_power_of_two(number)
        || (number.fract() == 0.0 && number.abs() <= 256.0)
        || format!("{number:.1e}").parse() == Ok(number)
}

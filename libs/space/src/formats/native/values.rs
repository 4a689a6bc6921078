//! The values of an option in the YAML form.

use itertools::Itertools;
use knobwise_expr::Operator;
use knobwise_wording::{AS_WRITTEN, message};
use serde_json::Value;

use super::written::{self, bare};
use super::{Fields, items};
use crate::error::{Result, refuse};
use crate::model::{binary, stepped, wide_steps};
use crate::{ConfigOption, Domain, Error, Range};

pub const KEYS: [&str; 8] = ["values", "first", "last", "low", "high", "step", "factor", "log"];
/// A range with no more whole numbers than these is a list of them.
const MOST_LISTED: u32 = 64;
const MOST_DECIMALS: u32 = 12;

pub fn option(fields: &Fields, name: &str, place: &str) -> Result<ConfigOption> {
    let given: Vec<&str> = KEYS.into_iter().filter(|&key| fields.contains_key(key)).collect();
    let number = |key: &str| {
        let value = bare(&fields[key]);
        value.as_f64().ok_or_else(|| {
            Error::new(message!("`{key}` of {place} is `{value}`"; "write a number"))
        })
    };
    let has_ends = matches!(given[..], ["first", "last", ..] | ["low", "high", ..]);
    let (step, factor) = match given[..] {
        [] => return Ok(binary(name)),
        ["values"] => return listed(items(&fields["values"]), name, place),
        ["first", "last"] => {
            for &end in &given {
                let written = written::spelling(&fields[end]);
                if number(end)?.fract() != 0.0 || written.contains('.') {
                    refuse!(
                        "`{end}` of {place} is the decimal `{written}`, so the range needs a `step` or a `factor`";
                        "add one, such as `step: 0.1`"
                    );
                }
            }
            (1.0, None)
        }
        ["low", "high"] | ["low", "high", "log"] => {
            let Some(log) = fields.get("log").map_or(Some(false), |log| bare(log).as_bool()) else {
                refuse!("`log` of {place} is `{}`", bare(&fields["log"]); "write true or false");
            };
            let ends = [&fields["low"], &fields["high"]];
            return bounded(name, place, ends, !ends.into_iter().any(is_decimal), log);
        }
        [_, _, "step"] if has_ends => (number("step")?, None),
        [_, _, "factor"] if has_ends => (0.0, Some(number("factor")?)),
        _ => refuse!(
            "{place} needs either `values`, or `low` and `high` with at most one of `log`, `step` and `factor`, \
             or `first` and `last` with at most one of `step` and `factor`"
        ),
    };
    let (first, last) = (number(given[0])?, number(given[1])?);
    let exact = |key: &str| written::spelling(&fields[key]).parse().ok();
    if let Some(range) =
        wide_steps([first, last], [exact(given[0]), exact(given[1])], step, MOST_DECIMALS)
    {
        return Ok(ConfigOption::new(name, Domain::Range(range)));
    }
    let next = |value: f64| match factor.map(|factor| value * factor) {
        None => Some(Operator::Add.apply_exactly(value, step)),
        Some(next) if next.fract() == 0.0 => Some(next),
        // Each product has more digits than the one before, so twelve are kept.
        Some(next) => format!("{next:.11e}").parse().ok(),
    };
    let values = stepped(name, first, last, next)?;
    Ok(ConfigOption::new(name, Domain::numeric(values)))
}

pub fn listed(values: &[Value], name: &str, place: &str) -> Result<ConfigOption> {
    let meanings = values.iter().map(bare).collect_vec();
    if matches!(meanings[..], [Value::Bool(first), Value::Bool(second)] if first != second) {
        return Ok(binary(name));
    }
    if let Some(value) = meanings.iter().find(|v| v.is_null() || v.is_array() || v.is_object()) {
        refuse!("{place} has the value `{value}`"; "list numbers or text");
    }
    let spellings = values.iter().map(written::spelling);
    Ok(match meanings.into_iter().map(Value::as_f64).collect::<Option<Vec<_>>>() {
        Some(numbers) => ConfigOption::listing(name, numbers.into_iter().zip(spellings).collect()),
        None => ConfigOption::new(name, Domain::Categorical(spellings.unique().collect())),
    })
}

fn is_decimal(value: &Value) -> bool {
    match value.get(AS_WRITTEN) {
        Some(_) => {
            written::spelling(value).contains('.')
                || bare(value).as_f64().is_some_and(|number| number.fract() != 0.0)
        }
        None => value.is_f64(),
    }
}

/// The option with every number from `low` to `high`, or every whole one.
pub fn bounded(
    name: &str,
    place: &str,
    ends: [&Value; 2],
    is_whole: bool,
    log: bool,
) -> Result<ConfigOption> {
    let [Some(low), Some(high)] = ends.map(|end| bare(end).as_f64()) else {
        refuse!("the range of {place} runs from `{}` to `{}`", bare(ends[0]), bare(ends[1]); "write two numbers");
    };
    if low > high {
        refuse!("{place} runs from {low} down to {high}"; "put the smaller value first");
    }
    if log && low <= 0.0 {
        refuse!("{place} has a log scale, but starts at {low}"; "start it above 0");
    }
    let exactly =
        |end: &Value, number: f64| written::spelling(end).parse().unwrap_or(number as i128);
    let range = match is_whole {
        _ if low == high => return Ok(ConfigOption::new(name, Domain::numeric([low]))),
        true if low.abs().max(high.abs()) > 1e38 => None,
        true => Range::whole(exactly(ends[0], low), exactly(ends[1], high)),
        false => Range::continuous(low, high, log),
    };
    let Some(range) = range else {
        refuse!("the numbers of {place} are too large or too small to calculate with"; "use another unit");
    };
    let option = ConfigOption { log, ..ConfigOption::new(name, Domain::Range(range)) };
    let is_short = is_whole && !log && option.levels() <= MOST_LISTED;
    Ok(if is_short { option.with_levels(&(0..option.levels()).collect_vec()) } else { option })
}

//! The settings that a search tries.

use std::collections::BTreeSet;

use itertools::Itertools;
use knobwise_engine::{Arguments, Message, Param, Type};
use knobwise_frame::Scalar;
use knobwise_numeric::Random;
use serde_json::Value;

use crate::prediction::learn::{Candidates, LearnerMethod};

const MOST_CANDIDATES: usize = 10_000;

pub(super) fn params(method: &LearnerMethod) -> [Param; 2] {
    let choices = |setting: Param| {
        let end = |name, about| Param::new(name, setting.accepts.clone(), about).required();
        let log = Param::new("log", Type::Bool, "Whether to draw the logarithm uniformly.")
            .default(false);
        let range =
            Type::Fields(vec![end("low", "The least value."), end("high", "The greatest."), log]);
        Param::new(setting.name, Type::list(setting.accepts.clone()).or(range), setting.about)
    };
    let grid = "For any of the learner's settings, one value, a list to try, or `{low, high, log}` to draw from. The others keep their defaults.";
    let draws = "Makes it a random search, of this many distinct candidates.";
    [
        Param::new(
            "grid",
            Type::Fields((method.params)().into_iter().map(choices).collect()),
            grid,
        )
        .default(method.grid.map_or(Value::Null, |grid| grid())),
        Param::new("draws", Type::Integer { min: 1, max: MOST_CANDIDATES as i64 }, draws),
    ]
}

/// The settings that the grid names, by name.
fn axes(params: &Arguments) -> Vec<(&String, &Value)> {
    let all = params.value("grid").as_object().into_iter().flatten();
    all.filter(|(_, choices)| !choices.is_null()).sorted_by_key(|(name, _)| *name).collect()
}

/// `None` if there is a range.
fn grid_size(params: &Arguments) -> Option<usize> {
    axes(params)
        .iter()
        .try_fold(1usize, |size, (_, choices)| Some(size.saturating_mul(choices.as_array()?.len())))
}

/// An end of a range. `all` is the normal form of the share 1.
fn end(range: &Value, name: &str) -> Option<f64> {
    range[name].as_f64().or((range[name] == "all").then_some(1.0))
}

pub(super) fn check(params: &Arguments) -> Result<(), Message> {
    let refuse = |message: String| Err(Message::new(message).about("grid"));
    let is_random = !params.value("draws").is_null();
    for (name, choices) in axes(params) {
        match (choices.as_array(), end(choices, "low"), end(choices, "high")) {
            (Some(list), ..) if list.is_empty() => {
                return refuse(format!("`{name}` has no value to try"));
            }
            (Some(_), ..) => {}
            _ if !is_random => {
                return refuse(format!(
                    "`{name}` is a range; list its values, or set `draws` for a random search"
                ));
            }
            (_, Some(low), Some(high)) if low <= high && (low > 0.0 || choices["log"] == false) => {
                // Between a share and a count lie numbers that are neither.
                if choices["low"].is_u64() != choices["high"].is_u64() {
                    return refuse(format!(
                        "the range of `{name}` mixes a share and a count; use one kind"
                    ));
                }
            }
            _ => {
                return refuse(format!(
                    "the range of `{name}` needs numbers with `low` up to `high`, and above 0 for `log`"
                ));
            }
        }
    }
    match grid_size(params) {
        _ if axes(params).is_empty() => {
            refuse("the grid is empty; name a setting, or leave `grid` out".into())
        }
        Some(size) if size > MOST_CANDIDATES && !is_random => refuse(format!(
            "the grid has {size} points, but the most is {MOST_CANDIDATES}; set `draws` for a random search"
        )),
        _ => Ok(()),
    }
}

fn draw(choices: &Value, random: &mut Random) -> Value {
    if let Some(list) = choices.as_array() {
        return list[random.below(list.len())].clone();
    }
    let (is_whole, share) = (choices["low"].is_u64(), random.unit());
    let [low, high] = ["low", "high"].map(|name| end(choices, name).expect("the range is checked"));
    let end = high + f64::from(is_whole);
    let value = if choices["log"] == true {
        low * libm::pow(end / low, share)
    } else {
        low + share * (end - low)
    };
    if is_whole { (value.min(high) as u64).into() } else { value.clamp(low, high).into() }
}

fn scalar(value: &Value) -> Scalar {
    match value {
        Value::Bool(value) => Scalar::Bool(*value),
        Value::String(word) => Scalar::text(word),
        number => number
            .as_i64()
            .map(Scalar::Int)
            .or(number.as_f64().map(Scalar::Float))
            .unwrap_or(Scalar::Null),
    }
}

/// Numbers ascend and come before words, such as `none` for no limit; `log2`, `sqrt`, `all` ascend too.
fn order(value: &Value) -> (u64, String) {
    let rank = value.as_f64().map_or(u64::MAX - u64::from(value != "all"), f64::to_bits);
    (rank, value.to_string())
}

pub(super) fn list(params: &Arguments) -> Candidates {
    let (axes, draws) = (axes(params), params.get::<Option<usize>>("draws"));
    let key = |values: &Vec<Value>| values.iter().map(order).collect::<Vec<_>>();
    let values: Vec<Vec<Value>> = match draws {
        Some(draws) if grid_size(params).is_none_or(|size| size > draws) => {
            let (mut random, mut seen) = (Random::new(params.get("seed"), "tune"), BTreeSet::new());
            let drawn = std::iter::repeat_with(|| {
                axes.iter().map(|(_, choices)| draw(choices, &mut random)).collect()
            });
            // A narrow range may hold fewer candidates than are asked for.
            drawn.take(100 * draws).filter(|values| seen.insert(key(values))).take(draws).collect()
        }
        _ => axes
            .iter()
            .map(|(_, choices)| choices.as_array().cloned().unwrap_or_default())
            .multi_cartesian_product()
            .collect(),
    };
    let values = values.into_iter().sorted_by_cached_key(key).dedup();
    Candidates {
        names: axes.iter().map(|(name, _)| (*name).clone()).collect(),
        values: values.map(|values| values.iter().map(scalar).collect()).collect(),
    }
}

//! The settings that a search tries.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use knobwise_engine::{Message, Param, Type, parameters};
use knobwise_frame::Scalar;
use knobwise_numeric::Random;
use knobwise_wording::require;
use serde::Deserialize;
use serde_json::Value;

use crate::prediction::learn::{Candidates, LearnerMethod};

const MOST_CANDIDATES: usize = 10_000;

parameters! {
    pub(super) struct Grid {
        grid: BTreeMap<String, Option<Choices>> = Type::Fields(vec![])
            .about("For any of the learner's settings, one value, a list to try, or `{low, high, log}` to draw from. The others keep their defaults."),
        draws: Option<usize> = Type::Integer { min: 1, max: MOST_CANDIDATES as i64 }
            .about("Makes it a random search, of this many distinct candidates."),
    }
}

/// The values to try for one setting, each in its normal form.
#[derive(Deserialize)]
#[serde(untagged)]
enum Choices {
    List(Vec<Value>),
    Range { low: End, high: End, log: bool },
}

#[derive(Deserialize)]
enum End {
    /// The normal form of the share 1.
    #[serde(rename = "all")]
    All,
    #[serde(untagged)]
    Whole(u64),
    #[serde(untagged)]
    Fractional(f64),
    #[serde(untagged)]
    Word(serde::de::IgnoredAny),
}

impl End {
    /// Not a number for a word, so that no comparison holds.
    fn number(&self) -> f64 {
        match *self {
            Self::All => 1.0,
            Self::Whole(count) => count as f64,
            Self::Fractional(number) => number,
            Self::Word(_) => f64::NAN,
        }
    }

    fn is_whole(&self) -> bool {
        matches!(self, Self::Whole(_))
    }
}

impl Choices {
    fn listed(&self) -> Option<&[Value]> {
        match self {
            Self::List(values) => Some(values),
            Self::Range { .. } => None,
        }
    }

    fn check(&self, name: &str, is_random: bool) -> Result<(), Message> {
        match self {
            Self::List(values) => require!(!values.is_empty(), "`{name}` has no value to try"),
            Self::Range { low, high, log } => {
                require!(is_random, "`{name}` is a range"; "list its values, or set `draws` for a random search");
                require!(
                    low.number() <= high.number() && (low.number() > 0.0 || !log),
                    "the range of `{name}` needs numbers with `low` up to `high`, and above 0 for `log`"
                );
                // Between a share and a count lie numbers that are neither.
                require!(
                    low.is_whole() == high.is_whole(),
                    "the range of `{name}` mixes a share and a count"; "use one kind"
                );
            }
        }
        Ok(())
    }

    fn draw(&self, random: &mut Random) -> Value {
        let (low, high, is_whole, log) = match self {
            Self::List(values) => return values[random.below(values.len())].clone(),
            Self::Range { low, high, log } => (low.number(), high.number(), low.is_whole(), *log),
        };
        let (share, end) = (random.unit(), high + f64::from(is_whole));
        let value = if log { low * libm::pow(end / low, share) } else { low + share * (end - low) };
        if is_whole { (value.min(high) as u64).into() } else { value.clamp(low, high).into() }
    }
}

impl Grid {
    /// The parameter `grid`, with the settings and the default of one learner.
    pub fn of_learner(grid: Param, method: &LearnerMethod) -> Param {
        let choices = |setting: Param| {
            let end = |name, about| Param::new(name, setting.accepts.clone(), about).required();
            let log = Param::new("log", Type::Bool, "Whether to draw the logarithm uniformly.")
                .default(false);
            let range = Type::Fields(vec![
                end("low", "The least value."),
                end("high", "The greatest."),
                log,
            ]);
            Param::new(setting.name, Type::list(setting.accepts.clone()).or(range), setting.about)
        };
        let accepts = Type::Fields(method.builder.declared().0.into_iter().map(choices).collect());
        Param { accepts, ..grid }.default(method.grid.map_or(Value::Null, |grid| grid()))
    }

    /// The settings that it names, by name.
    fn axes(&self) -> impl Iterator<Item = (&String, &Choices)> {
        self.grid.iter().filter_map(|(name, choices)| Some((name, choices.as_ref()?)))
    }

    /// `None` if there is a range.
    fn size(&self) -> Option<usize> {
        self.axes().try_fold(1usize, |size, (_, choices)| {
            Some(size.saturating_mul(choices.listed()?.len()))
        })
    }

    pub fn check(&self) -> Result<(), Message> {
        self.axes().try_for_each(|(name, choices)| choices.check(name, self.draws.is_some()))?;
        require!(self.axes().next().is_some(), "the grid is empty"; "name a setting, or leave `grid` out");
        let size = self.size().unwrap_or(0);
        require!(
            size <= MOST_CANDIDATES || self.draws.is_some(),
            "the grid has {size} points, but the most is {MOST_CANDIDATES}"; "set `draws` for a random search"
        );
        Ok(())
    }

    pub fn candidates(&self, seed: u64) -> Candidates {
        let key = |values: &Vec<Value>| values.iter().map(order).collect::<Vec<_>>();
        let values: Vec<Vec<Value>> = match self.draws {
            Some(draws) if self.size().is_none_or(|size| size > draws) => {
                let (mut random, mut seen) = (Random::new(seed, "tune"), BTreeSet::new());
                let drawn = std::iter::repeat_with(|| {
                    self.axes().map(|(_, choices)| choices.draw(&mut random)).collect()
                });
                // A narrow range may hold fewer candidates than are asked for.
                drawn
                    .take(100 * draws)
                    .filter(|values| seen.insert(key(values)))
                    .take(draws)
                    .collect()
            }
            _ => self
                .axes()
                .map(|(_, choices)| choices.listed().unwrap_or_default().to_vec())
                .multi_cartesian_product()
                .collect(),
        };
        let values = values.into_iter().sorted_by_cached_key(key).dedup();
        Candidates {
            names: self.axes().map(|(name, _)| name.clone()).collect(),
            values: values.map(|values| values.iter().map(scalar).collect()).collect(),
        }
    }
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

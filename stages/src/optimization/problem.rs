//! What a search is after, and how good the measurements of one configuration are.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use knobwise_data::Duplicates;
use knobwise_engine::choice;
use knobwise_expr::{Comparison, Expr, Value};
use knobwise_process::{Measured, WALL_TIME};
use knobwise_search::Outcome;
use knobwise_space::{Configurations, Domain, Encoding, Sampler, Size, Space};
use knobwise_wording::{message, require};

use crate::contexts::{Contexts, over_contexts};
use crate::goals::{Goals, Limit, Objective};

choice! {
    pub(super) enum Combine { GeometricMean = "geometric-mean", Worst = "worst" }
}

/// A level for each option of the space. Those of the context are the first context's.
pub(super) type Configuration = Vec<u32>;

/// Where a search takes place.
pub(super) struct Ground {
    pub space: Arc<Space>,
    pub encoding: Encoding,
    pub contexts: Contexts,
    /// The names of the values of a run.
    pub properties: Vec<String>,
    pub average: Duplicates,
}

pub(super) struct Problem {
    pub ground: Ground,
    pub objectives: Vec<Objective>,
    /// What a configuration must satisfy, whatever is measured.
    pub on_options: Vec<Expr>,
    pub limits: Vec<Limit>,
    combine: Combine,
}

/// What the measurements of a configuration come to.
#[derive(Clone)]
pub(super) struct Assessment {
    /// Each property over all contexts, or why there are none.
    pub values: Result<Vec<f64>, String>,
    pub outcome: Outcome,
}

impl Ground {
    /// The indexes of the options that a search may set.
    pub fn settable(&self) -> Vec<u32> {
        self.space
            .all_options()
            .into_iter()
            .filter(|option| !self.contexts.options.contains(option))
            .collect()
    }

    pub fn rows(&self, rows: impl IntoIterator<Item: AsRef<[u32]>>) -> Configurations {
        let mut all = Configurations::new(self.space.all_options());
        rows.into_iter().for_each(|row| all.push(row.as_ref()));
        all
    }

    pub fn position(&self, property: &str) -> usize {
        self.properties.iter().position(|known| known == property).expect("a checked property")
    }

    /// The options that `given` leaves out are off or have their first value, as far as that is valid.
    pub fn baseline(&self, given: &BTreeMap<String, String>) -> Result<Configuration> {
        let complete = || {
            let mut tests = Vec::new();
            for (name, text) in given {
                let option = &self.space.options()[self.space.find_option(name)? as usize];
                let number = match text.to_lowercase().as_str() {
                    _ if matches!(option.domain, Domain::Categorical(_))
                        && option.name == *name =>
                    {
                        None
                    }
                    "true" | "on" => Some(1.0),
                    "false" | "off" => Some(0.0),
                    other => other.parse().ok(),
                };
                let value = number.map_or(Expr::Text(text.clone()), Expr::Number);
                tests.push(Expr::name(name).compare(Comparison::Equal, value));
            }
            let (matching, plain) = (self.space.restrict(&Expr::all(tests))?, Encoding::default());
            let first = Sampler::new(&matching, &plain, &matching.all_options())
                .first_rows(Size::rows(1))?;
            anyhow::Ok(self.contexts.place(first.rows.row(0), 0))
        };
        complete().map_err(|error| message!("baseline" => "`baseline`: {error}").into())
    }
}

impl Problem {
    pub fn new(ground: Ground, goals: &Goals, combine: Combine) -> Result<Self> {
        let properties = ground.properties.iter().map(String::as_str).collect_vec();
        let objectives = goals.objectives(&properties)?;
        let (mut on_options, on_properties) = goals.conditions(&properties);
        let options = ground.space.options().iter().map(|option| option.name.as_str());
        let names = properties.iter().copied().chain(options).collect_vec();
        let limits = on_properties.iter().map(|test| Limit::new(test, &names)).try_collect()?;
        for name in on_options.iter().flat_map(Expr::names) {
            let known = properties.iter().copied().chain(ground.space.given_names()).collect_vec();
            Expr::name(name).bind(&known).map_err(|error| message!("subject_to" => "{error}"))?;
        }
        on_options.extend(ground.encoding.restriction(&ground.space));
        Ok(Self { ground, objectives, on_options, limits, combine })
    }

    /// The positions of those `rows` that satisfy the conditions on options.
    pub fn admitted(&self, rows: &Configurations) -> Result<Vec<u32>> {
        let admitted = self.ground.space.filter(&Expr::all(self.on_options.clone()), rows);
        Ok(admitted.map_err(|error| message!("subject_to" => "{error}"))?)
    }

    /// `measured` has an entry for each context. A limit must hold in each.
    pub fn assess(&self, configuration: &[u32], measured: &[Measured]) -> Result<Assessment> {
        let ground = &self.ground;
        if let Some(failure) = measured.iter().find_map(|measured| measured.failure.as_ref()) {
            let is_whole_value = measured.len() == 1 || self.combine == Combine::Worst;
            let bound = |Objective { property, sign }: &Objective| {
                failure
                    .exceeded_time()
                    .filter(|_| is_whole_value && property == WALL_TIME && *sign > 0.0)
            };
            let outcome = match failure.exceeded_time() {
                Some(_) => {
                    Outcome::TimedOut { at_least: self.objectives.iter().map(bound).collect() }
                }
                None => Outcome::Failed,
            };
            return Ok(Assessment { values: Err(failure.reason.clone()), outcome });
        }
        let averages = |measured: &Measured| {
            let of = |at| {
                ground.average.of(&measured.runs.iter().map(|run| run.values[at]).collect_vec())
            };
            (0..ground.properties.len()).map(of).collect_vec()
        };
        let in_contexts = measured.iter().map(averages).collect_vec();
        let combined = |(at, name): (usize, &String)| {
            self.combined(name, &in_contexts.iter().map(|values| values[at]).collect_vec())
        };
        let values: Vec<f64> = ground.properties.iter().enumerate().map(combined).try_collect()?;
        let signed =
            |objective: &Objective| objective.sign * values[ground.position(&objective.property)];
        let objectives = self.objectives.iter().map(signed).collect_vec();
        if objectives.iter().any(|value| value.is_nan()) {
            return Ok(Assessment {
                values: Err("an objective has no value".into()),
                outcome: Outcome::Failed,
            });
        }

        let mut margins = vec![f64::INFINITY; self.limits.len()];
        for (context, values) in in_contexts.iter().enumerate() {
            let row = ground.contexts.place(configuration, context);
            let value = |at: usize| match at.checked_sub(values.len()) {
                Some(option) => ground.space.options()[option].value(row[option]),
                None if values[at].is_nan() => Value::Null,
                None => Value::Number(values[at]),
            };
            for (margin, limit) in margins.iter_mut().zip(&self.limits) {
                *margin = margin.min(limit.margin(&value)?);
            }
        }
        Ok(Assessment { values: Ok(values), outcome: Outcome::Measured { objectives, margins } })
    }

    /// One value of a property from those of all contexts.
    pub fn combined(&self, property: &str, values: &[f64]) -> Result<f64> {
        let objective = self.objectives.iter().find(|objective| objective.property == property);
        Ok(match self.combine {
            _ if values.iter().any(|value| value.is_nan()) => f64::NAN,
            _ if values.iter().all_equal() => values[0],
            Combine::Worst if objective.is_some_and(|objective| objective.sign < 0.0) => {
                Duplicates::Min.of(values)
            }
            Combine::Worst => Duplicates::Max.of(values),
            Combine::GeometricMean => {
                require!(
                    objective.is_none() || values.iter().all(|&value| value >= 0.0),
                    "combine" => "`{property}` has negative values, so it has no geometric mean over the contexts"; "set `combine: worst`"
                );
                over_contexts(values)
            }
        })
    }
}

//! The search of `optimize` for a caller who makes the trials: ask and tell.

use std::sync::Arc;

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use knobwise_data::Duplicates;
use knobwise_engine::{Arguments, Parameters, References, Type};
use knobwise_frame::{Column, Frame};
use knobwise_process::{Ending, Failure, Measured, Run};
use knobwise_search::{Method as Strategy, Settings};
use knobwise_space::{Encoding, Space};
use knobwise_wording::{listed, message, quoted, refuse, require, suggestion};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::candidates::Axes;
use super::parameters::Optimizing;
use super::problem::{self, Ground, Problem};
use super::table;
use super::trials::Trials;
use crate::configuration::{Configuration, levels_of, of_levels};
use crate::contexts::Contexts;

/// The parameters of the stage that do not concern its own measuring.
const TAKEN: [&str; 6] = ["budget", "minimize", "maximize", "subject_to", "baseline", "seed"];
/// What is minimized unless an objective is named.
const VALUE: &str = "value";

/// What came of a trial. It has failed too if a property that the search needs is not finite.
pub enum Outcome {
    /// For a search that needs one property.
    Value(f64),
    Properties(IndexMap<String, f64>),
    Failure(String),
}

/// A trial that has been checked. Its names are part of the cache's format.
#[derive(Serialize, Deserialize)]
pub struct Told {
    configuration: Configuration,
    /// All are finite.
    properties: IndexMap<String, f64>,
    pub failure: Option<String>,
    reason: String,
    expected: Option<f64>,
}

pub struct Findings {
    /// The table of the `optimize` stage.
    pub trials: Frame,
    /// Of each trial.
    pub configurations: Vec<Configuration>,
    /// The index of the best trial, if there is one objective and a trial meets `subject_to`.
    pub winner: Option<usize>,
    pub front: Vec<usize>,
    /// The name of the first objective.
    pub objective: String,
}

pub struct Asking {
    problem: Arc<Problem>,
    trials: Trials,
    /// Until it is asked for or told.
    baseline: Option<problem::Configuration>,
    /// Asked for and not told yet, each with its reason and what is expected.
    pending: Vec<(problem::Configuration, String, Option<f64>)>,
    told: Vec<Told>,
    /// All parameters that decide which trials are made, as text.
    pub identity: String,
}

impl Asking {
    pub fn new(space: Arc<Space>, mut given: Map<String, Value>) -> Result<Self> {
        let method = given.remove("method").filter(|it| !it.is_null()).unwrap_or("model".into());
        Type::Choice(&["model", "random"])
            .normalize(&method, &mut References::default())
            .map_err(|problem| problem.at("`method`"))?;
        if let Some(name) = given.keys().find(|name| !TAKEN.contains(&name.as_str())) {
            let unknown = message!("this search has no parameter {}", quoted(name));
            return Err(unknown.advise(suggestion(name, TAKEN)).into());
        }
        if ["minimize", "maximize"].iter().all(|&goal| given.get(goal).is_none_or(Value::is_null)) {
            given.insert("minimize".into(), VALUE.into());
        }
        if let Some(Value::Object(baseline)) = given.get_mut("baseline") {
            baseline.retain(|_, value| !value.is_null());
        }
        given.entry("budget").or_insert(1.into());
        let arguments = Arguments::from_json(&Optimizing::declared().0, &given)?;
        let Optimizing { goals, baseline, combine, seed, .. } = Optimizing::read(&arguments)?;
        let objectives = goals.minimize.iter().chain(&goals.maximize).map(String::as_str);
        require!(objectives.clone().count() > 0, "the search has no objective"; "name one");
        let limited = goals.subject_to.iter().flat_map(|condition| condition.names());
        let limited = limited.filter(|name| space.find_option(name).is_err());
        let ground = Ground {
            properties: objectives.chain(limited).unique().map(Into::into).collect(),
            space,
            encoding: Encoding::default(),
            contexts: Contexts { options: Vec::new(), levels: vec![Vec::new()] },
            average: Duplicates::First,
        };
        let baseline = baseline.map(|given| ground.baseline(&given)).transpose()?;
        let axes = Axes::of(&ground);
        let problem = Arc::new(Problem::new(ground, &goals, combine)?);
        table::check_names(&problem)?;
        let deciding = TAKEN[1..].iter().map(|name| &arguments.find(name).expect("declared").value);
        let identity = deciding.chain([&method]).join(" ");
        let method = if method == "model" { Strategy::Model } else { Strategy::Random };
        let settings = Settings { method, seed, is_noisy: true, ..Settings::default() };
        let candidates = axes.valid(&problem, seed)?;
        let trials = Trials::new(&problem, &axes, candidates, None, settings, Vec::new())?;
        Ok(Self { problem, trials, baseline, pending: Vec::new(), told: Vec::new(), identity })
    }

    /// `None` if no configuration is left.
    pub fn ask(&mut self) -> Result<Option<Configuration>> {
        let next = loop {
            let next = match self.baseline.take() {
                Some(baseline) => Some((baseline, "the baseline".into(), None)),
                None => self.trials.propose()?,
            };
            let Some(next) = next else { return Ok(None) };
            // The search does not know of a baseline that is still out.
            if self.pending.iter().all(|(levels, ..)| *levels != next.0) {
                break next;
            }
        };
        let configuration = of_levels(&self.problem.ground.space, &next.0);
        self.pending.push(next);
        Ok(Some(configuration))
    }

    /// Refuses what [`Self::record`] would.
    pub fn check(&self, configuration: &Configuration, outcome: Outcome) -> Result<Told> {
        let Ground { space, properties: needed, .. } = &self.problem.ground;
        let levels = levels_of(space, configuration)?;
        let (mut properties, mut failure) = match (outcome, &needed[..]) {
            (Outcome::Value(value), [only]) => ([(only.clone(), value)].into(), None),
            (Outcome::Value(_), _) => refuse!(
                "one number was told, but the search needs {}", listed(needed); "give each under its name"
            ),
            (Outcome::Properties(properties), _) => (properties, None),
            (Outcome::Failure(reason), _) => (IndexMap::new(), Some(reason)),
        };
        for name in needed.iter().filter(|_| failure.is_none()).collect_vec() {
            let missing = || message!("the outcome has no {}", quoted(name));
            let value = properties
                .get(name)
                .ok_or_else(|| missing().advise(suggestion(name, properties.keys())))?;
            if !value.is_finite() {
                failure = Some(format!("{} is {value}", quoted(name)));
            }
        }
        let is_taken = |name: &&String| {
            table::COLUMNS.contains(&name.as_str()) || space.find_option(name).is_ok()
        };
        if let Some(name) = properties.keys().find(is_taken) {
            refuse!("the table of trials would have two columns named {}", quoted(name); "rename the property");
        }
        properties.retain(|_, value| value.is_finite());
        let asked = self.pending.iter().find(|(asked, ..)| *asked == levels);
        let (reason, expected) =
            asked.map_or(("given", None), |(_, reason, expected)| (reason, *expected));
        let configuration = of_levels(space, &levels);
        let told = Told { configuration, properties, failure, reason: reason.into(), expected };
        self.problem.assess(&levels, &[self.measured(&told)])?;
        Ok(told)
    }

    fn measured(&self, told: &Told) -> Measured {
        let failure = told.failure.clone().map(|reason| Failure::new(Ending::Exited(1), reason));
        let value = |name: &String| told.properties.get(name).copied().unwrap_or(f64::NAN);
        let values = self.problem.ground.properties.iter().map(value).collect();
        Measured {
            runs: Vec::from_iter(failure.is_none().then_some(Run { identity: 0, values })),
            failure,
        }
    }

    pub fn record(&mut self, told: Told) -> Result<()> {
        let levels = levels_of(&self.problem.ground.space, &told.configuration)?;
        self.pending.retain(|(asked, ..)| *asked != levels);
        self.baseline.take_if(|baseline| *baseline == levels);
        let tried = vec![(levels, vec![self.measured(&told)])];
        self.trials.record(tried, &told.reason, told.expected)?;
        self.told.push(told);
        Ok(())
    }

    pub fn told(&self) -> &[Told] {
        &self.told
    }

    pub fn findings(&self) -> Result<Findings> {
        let mut columns = table::columns(&self.problem, &self.trials, None);
        let names = self.told.iter().flat_map(|told| told.properties.keys()).unique();
        let further = names.filter(|name| !self.problem.ground.properties.contains(name));
        let column = |name: &String| {
            Column::new(name, self.told.iter().map(|told| told.properties.get(name).copied()))
        };
        let end = columns.iter().position(|column| column.name == "failure").unwrap_or_default();
        columns.splice(end..end, further.map(column));
        Ok(Findings {
            trials: Frame::new(columns)?,
            configurations: self.told.iter().map(|told| told.configuration.clone()).collect(),
            winner: self.trials.winner(),
            front: self.trials.front(),
            objective: self.problem.objectives[0].property.clone(),
        })
    }
}

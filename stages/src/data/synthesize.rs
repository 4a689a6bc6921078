//! `synthesize`: measurements that are made up, so that the truth about them is known.

use std::sync::Arc;

use anyhow::{Result, ensure};
use knobwise_data::{Planting, RandomTerms, SYSTEMS, Synthesis, System};
use knobwise_engine::{
    Arguments, Cell, Declaration, Message, Method, Output, Param, Registry, Type,
};
use knobwise_expr::Expr;
use knobwise_space::Configurations;

use crate::data::dataset::{DATA, Dataset, SAMPLE};

pub fn register(registry: &mut Registry) {
    registry.add(Formula).add(Random).add(BuiltIn::Synthesized).add(Planted);
}

fn method(name: &'static str, about: &'static str) -> Declaration {
    Declaration::new("synthesize", "Makes up measurements, so that the truth about them is known.")
        .method(name, about)
        .output(&DATA)
        .quick()
        .params([Param::seed()])
        .more_columns("the options and the target")
}

/// A method that computes each value from the options.
fn computed(name: &'static str, about: &'static str) -> Declaration {
    method(name, about).params([
        Param::new(
            "noise",
            Type::number(0.0..=10.0),
            "The standard deviation of normal noise, as a share of each value.",
        )
        .default(0.0),
        Param::new(
            "clamp",
            Type::Bool,
            "Raises values that the noise takes to 0 or less to the least positive one.",
        )
        .default(true),
    ])
}

fn of_input(declaration: Declaration) -> Declaration {
    let target =
        Param::new("target", Type::Text, "The name of the new column.").default("performance");
    declaration.input(&const { [&DATA, &SAMPLE] }).params([target])
}

/// A sample gets values for its own rows only, so these become the space.
fn synthesize(
    dataset: &Dataset,
    rows: &Configurations,
    formula: Expr,
    params: &Arguments,
) -> Result<Output> {
    let data = dataset.data();
    let space = if dataset.is_whole() {
        data.space().clone()
    } else {
        Arc::new(data.space().with_rows(rows))
    };
    let synthesis = Synthesis {
        target: params.get("target"),
        formula,
        noise: params.get("noise"),
        clamp: params.get("clamp"),
        seed: params.get("seed"),
    };
    let (data, notes) = synthesis.run(space, dataset.encoding().clone(), rows)?;
    Ok(Output::new(Dataset::new(data)).with_notes(notes))
}

struct Formula;

impl Method for Formula {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let formula = "The value of a configuration, such as `5 + 3*fast + 0.2*level*fast`.";
        of_input(computed("formula", "Values from a formula over the options."))
            .version(2)
            .by_default()
            .params([Param::new("formula", Type::Expression, formula).required()])
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let input = cell.input::<Dataset>(0)?;
        let formula = cell.params.expression("formula").expect("it is required");
        synthesize(&input, &*input.complete_configurations()?, formula, cell.params)
    }
}

struct Random;

impl Method for Random {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let up_to = |min, max| Type::Integer { min, max };
        of_input(computed(
            "random",
            "Values from random terms and interactions; a note gives the formula.",
        ))
        .version(2)
        .params([
            Param::new(
                "terms",
                Type::integer(0),
                "How many options have a term of their own. By default, all that vary.",
            ),
            Param::new(
                "interactions",
                up_to(0, 10_000),
                "How many terms are products. By default, half as many as options vary.",
            ),
            Param::new(
                "order",
                up_to(2, 10),
                "The most factors in a product. A numeric option may be several of them.",
            )
            .default(2),
        ])
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let (input, params) = (cell.input::<Dataset>(0)?, cell.params);
        let rows = input.complete_configurations()?;
        let terms = RandomTerms {
            terms: params.get("terms"),
            interactions: params.get("interactions"),
            order: params.get("order"),
            seed: params.get("seed"),
        };
        let formula = terms.formula(input.space(), &rows)?;
        let note = format!("the formula is {formula}");
        Ok(synthesize(&input, &rows, formula, params)?.with_notes([note]))
    }
}

/// `load` offers the built-in systems too, so that one step can hold real and made-up ones.
#[derive(Clone, Copy)]
pub(crate) enum BuiltIn {
    Synthesized,
    Loaded,
}

static SYSTEM_NAMES: [&str; SYSTEMS.len()] = {
    let (mut names, mut index) = ([""; SYSTEMS.len()], 0);
    while index < names.len() {
        names[index] = SYSTEMS[index].name;
        index += 1;
    }
    names
};

impl BuiltIn {
    fn key(self) -> &'static str {
        match self {
            Self::Synthesized => "system",
            Self::Loaded => "name",
        }
    }

    fn system_and_formula(
        self,
        params: &Arguments,
    ) -> knobwise_data::Result<(&'static System, Expr)> {
        let system = System::named(&params.get::<String>(self.key()))?;
        Ok((system, system.formula(&params.get::<String>("target"))?))
    }
}

impl Method for BuiltIn {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let target = "Its property, named for the shape of its distribution: `bell`, which all have, `bell_tailed`, `bulks`, `dumbbell` or `irregular`.";
        let about = "One of six small built-in systems, measured completely.";
        let declaration = computed("system", about).version(2).params([
            Param::new(self.key(), Type::Choice(&SYSTEM_NAMES), "Which system.").required(),
            Param::new("target", Type::Text, target).default("bell"),
        ]);
        match self {
            Self::Synthesized => declaration.by_default(),
            Self::Loaded => {
                Declaration { stage: "load", about: crate::data::load::ABOUT, ..declaration }
                    .method("built-in", about)
            }
        }
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        self.system_and_formula(params)
            .map(drop)
            .map_err(|error| Message::new(error.0).about("target"))
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let (system, formula) = self.system_and_formula(cell.params)?;
        let model = Dataset::new(system.data()?);
        synthesize(&model, &*model.configurations()?, formula, cell.params)
    }
}

struct Planted;

fn bounds(
    accepts: Type,
    min: impl Into<serde_json::Value>,
    max: impl Into<serde_json::Value>,
) -> Type {
    Type::Fields(vec![
        Param::new("min", accepts.clone(), "The least.").default(min),
        Param::new("max", accepts, "The most.").default(max),
    ])
}

/// `{min, max}`, or one number for both.
fn range<T: serde::de::DeserializeOwned>(
    params: &Arguments,
    name: &str,
) -> std::ops::RangeInclusive<T> {
    let value = params.value(name);
    let end =
        |key| T::deserialize(value.get(key).unwrap_or(value)).expect("the normal form has numbers");
    end("min")..=end("max")
}

impl Method for Planted {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let defaults = serde_json::json!({});
        let about = "Gives the members of random rules exceptional values. The step can be the reference of `match`.";
        method("planted", about).version(2).input(&const { [&DATA] }).params([
            Param::new(
                "subgroups",
                Type::integer(1),
                "How many subgroups to plant. They share no row.",
            )
            .default(1),
            Param::new(
                "conditions",
                Type::integer(1).or(bounds(Type::integer(1), 1, 4)),
                "How many equalities a rule has; 1 to 4 by default.",
            )
            .default(defaults.clone()),
            Param::new(
                "share",
                bounds(Type::number(0.0..=1.0), 0.05, 0.3),
                "The share of the rows that a rule covers; 0.05 to 0.3 by default.",
            )
            .default(defaults),
            Param::new(
                "width",
                Type::number(0.0..=1.0),
                "The share of the target's range that the members' values span.",
            )
            .default(0.1),
            Param::new(
                "shuffle",
                Type::Bool,
                "Shuffles the target first, so that the planted subgroups are the only ones.",
            )
            .default(true),
        ])
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        match ["conditions", "share"].into_iter().find(|name| range::<f64>(params, name).is_empty())
        {
            Some(name) => {
                Err(Message::new(format!("`{name}` has its `min` above its `max`; give both"))
                    .about(name))
            }
            None => Ok(()),
        }
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let (input, params) = (cell.input::<Dataset>(0)?, cell.params);
        ensure!(
            input.encoding().restriction(input.space()).is_none(),
            "subgroups could be planted in rows that `extremes` leaves out; plant first, then encode"
        );
        let planting = Planting {
            subgroups: params.get("subgroups"),
            conditions: range(params, "conditions"),
            share: range(params, "share"),
            width: params.get("width"),
            shuffle: params.get("shuffle"),
            seed: params.get("seed"),
        };
        let data = planting.run(input.data(), input.encoding().clone())?;
        let notes = data
            .planted()
            .iter()
            .map(|planted| format!("planted {} on {} rows", planted.rule, planted.members.len()));
        let notes: Vec<_> = notes.collect();
        Ok(Output::new(Dataset::new(data)).with_notes(notes))
    }
}

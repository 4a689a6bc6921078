//! `synthesize`: measurements that are made up, so that the truth about them is known.

use std::sync::Arc;

use anyhow::Result;
use knobwise_data::{RandomTerms, Synthesis};
use knobwise_engine::{Cell, Condition, Declaration, Method, Output, Param, Type, parameters};
use knobwise_expr::Expr;
use knobwise_space::Configurations;
use knobwise_wording::message;

use super::dataset::{DATA, Dataset, SAMPLE};

pub(super) fn declaration(method: &'static str, about: &'static str) -> Declaration {
    Declaration::new("synthesize", "Makes up measurements, so that the truth about them is known.")
        .reported(&crate::sections::SYNTHESIZED)
        .method(method, about)
        .version(3)
        .output(&DATA)
        .quick()
        .more_columns("the options and the target")
}

parameters! {
    pub(super) struct Noise {
        seed: u64 = Param::seed(),
        noise: f64 = Type::number(0.0..=10.0)
            .about("The standard deviation of normal noise, as a share of each value.")
            .default(0.0),
        clamp: bool = Type::Bool
            .about("Raises values that the noise takes to 0 or less to the least positive one.")
            .default(true),
    }

    pub(super) struct GivenFormula {
        noise: Noise = Noise::declared(),
        target: String = new_column(),
        formula: Condition = Type::Expression
            .about("The value of a configuration, such as `5 + 3*fast + 0.2*level*fast`.")
            .required(),
    }

    pub(super) struct RandomFormula {
        noise: Noise = Noise::declared(),
        target: String = new_column(),
        terms: Option<usize> = Type::integer(0)
            .about("How many options have a term of their own. By default, all that vary."),
        interactions: Option<usize> = Type::Integer { min: 0, max: 10_000 }
            .about("How many terms are products. By default, half as many as options vary."),
        order: usize = Type::Integer { min: 2, max: 10 }
            .about("The most factors in a product. A numeric option may be several of them.")
            .default(2),
    }
}

fn new_column() -> Param {
    Type::Text.about("The name of the new column.").default("performance")
}

/// A sample gets values for its own rows only, so these become the space.
pub(super) fn synthesize(
    dataset: &Dataset,
    rows: &Configurations,
    target: String,
    formula: Expr,
    Noise { seed, noise, clamp }: Noise,
) -> Result<Output> {
    let data = dataset.data();
    let space = if dataset.is_whole() {
        data.space().clone()
    } else {
        Arc::new(data.space().with_rows(rows))
    };
    let synthesis = Synthesis { target, formula, noise, clamp, seed };
    let (made_up, notes) = synthesis.run(space, dataset.encoding().clone(), rows)?;
    Ok(Output::new(Dataset::new(made_up.with_context(data.context().to_vec()))).with_notes(notes))
}

pub(super) struct Formula;

impl Method for Formula {
    type Parameters = GivenFormula;

    fn declaration(&self) -> Declaration {
        declaration("formula", "Values from a formula over the options.")
            .input(&const { [&DATA, &SAMPLE] })
            .by_default()
    }

    fn run(&self, cell: &Cell, parameters: GivenFormula) -> Result<Output> {
        let GivenFormula { noise, target, formula } = parameters;
        let input = cell.input::<Dataset>(0)?;
        synthesize(&input, &*input.complete_configurations()?, target, formula.0, noise)
    }
}

pub(super) struct Random;

impl Method for Random {
    type Parameters = RandomFormula;

    fn declaration(&self) -> Declaration {
        let about = "Values from random terms and interactions; a note gives the formula.";
        declaration("random", about).input(&const { [&DATA, &SAMPLE] })
    }

    fn run(&self, cell: &Cell, parameters: RandomFormula) -> Result<Output> {
        let RandomFormula { noise, target, terms, interactions, order } = parameters;
        let input = cell.input::<Dataset>(0)?;
        let rows = input.complete_configurations()?;
        let terms = RandomTerms { terms, interactions, order, seed: noise.seed };
        let formula = terms.formula(input.space(), &rows)?;
        let note = message!("the formula is {formula}");
        Ok(synthesize(&input, &rows, target, formula, noise)?.with_notes([note]))
    }
}

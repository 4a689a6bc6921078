//! Measurements that are made up, so that the truth about them is known.

mod planting;
mod systems;
mod terms;

use std::sync::Arc;

use itertools::Itertools;
use knobwise_expr::{Expr, Value};
use knobwise_numeric::Random;
use knobwise_space::{Configurations, Encoding, Space};

pub use planting::Planting;
pub use systems::{SYSTEMS, System};
pub use terms::RandomTerms;

use crate::error::{bail, counted, quoted};
use crate::{Data, Error, Result, Target};

/// A property that is computed from the options.
#[derive(Clone, Debug)]
pub struct Synthesis {
    pub target: String,
    pub formula: Expr,
    /// The standard deviation of normal noise, as a share of each value.
    pub noise: f64,
    /// Whether values of 0 or less are raised to the least positive one.
    pub clamp: bool,
    pub seed: u64,
}

impl Synthesis {
    /// Measures `rows`, which are distinct, valid and over all options. Also returns notes.
    pub fn run(
        &self,
        space: Arc<Space>,
        encoding: Encoding,
        rows: &Configurations,
    ) -> Result<(Data, Vec<String>)> {
        if space.given_names().contains(&self.target.as_str()) {
            bail!(
                "the target {} has the name of an option; choose another `target`",
                quoted(&self.target)
            );
        }
        // Sorted first, so that the noise of a row does not depend on the order they came in.
        let rows = rows.take(&crate::data::ascending(rows));
        let mut values = evaluate(&self.formula, &space, &rows)?;
        if self.noise > 0.0 {
            let mut random = Random::new(self.seed, "synthesize noise");
            values.iter_mut().for_each(|value| *value *= 1.0 + self.noise * random.normal());
        }
        if values.iter().any(|value| !value.is_finite()) {
            bail!("with this `noise` the values overflow; lower it");
        }
        let notes = if self.clamp { clamp(&mut values)? } else { None };
        let target = Target { name: self.target.clone(), values };
        Ok((Data::measured(space, encoding, &rows, target), notes.into_iter().collect()))
    }
}

/// A numeric option stands for its value, and a switch or a member of a one-hot group for 1 or 0.
fn evaluate(formula: &Expr, space: &Space, rows: &Configurations) -> Result<Vec<f64>> {
    let in_formula = |error: &dyn std::fmt::Display| Error(format!("`formula`: {error}"));
    let names = formula.names();
    let find = |name: &&str| {
        let index = space.find_option(name).map_err(|error| in_formula(&error))? as usize;
        Ok((index, space.options()[index].level_of_member(name)))
    };
    let operands = names.iter().map(find).collect::<Result<Vec<_>>>()?;
    let bound = formula.bind(&names).expect("bound to its own names");
    let value = |row: &[u32]| {
        let operand = |name: usize| match operands[name] {
            (option, Some(member)) => Value::Bool(row[option] == member),
            (option, None) => space.options()[option].value(row[option]),
        };
        bound.number(&operand).map_err(|error| in_formula(&error))?.ok_or_else(|| {
            let options = operands.iter().map(|&(index, _)| index).unique();
            let setting = |index: usize| {
                format!(
                    "{} == {}",
                    space.options()[index].name,
                    space.options()[index].text(row[index])
                )
            };
            let settings = options.map(setting).join(", ");
            in_formula(&format_args!(
                "it has no finite value at ({settings}); avoid dividing by 0 and the logarithm of 0"
            ))
        })
    };
    rows.iter().map(value).collect()
}

fn clamp(values: &mut [f64]) -> Result<Option<String>> {
    let Some(least) = values.iter().copied().filter(|&value| value > 0.0).reduce(f64::min) else {
        bail!("`formula`: no value is above 0; add a constant, or set `clamp: false`");
    };
    let raised =
        values.iter_mut().filter(|value| **value <= 0.0).map(|value| *value = least).count();
    Ok((raised > 0).then(|| {
        format!(
            "raised {} of 0 or less to {least}, the least positive one",
            counted(raised, "value")
        )
    }))
}

/// The ascending levels that each option has in `rows`.
fn occurring_levels(space: &Space, rows: &Configurations) -> Vec<Vec<u32>> {
    space.with_rows(rows).live_levels().to_vec()
}

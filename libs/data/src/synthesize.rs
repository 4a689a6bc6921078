//! Measurements that are made up, so that the truth about them is known.

mod formula;
mod planting;
mod systems;
mod terms;

use std::sync::Arc;

use itertools::Itertools;
use knobwise_expr::Expr;
use knobwise_numeric::Random;
use knobwise_space::{Configurations, Encoding, Space};
use knobwise_wording::{Message, counted, message, quoted, refuse};

pub use planting::Planting;
pub use systems::{SYSTEMS, System};
pub use terms::RandomTerms;

use crate::order::Order;
use crate::{Data, Result, Target};

/// A property that is computed from the options.
#[derive(Clone, Debug)]
pub struct Synthesis {
    pub target: String,
    pub formula: Expr,
    /// The standard deviation of normal noise, as a share of each value.
    pub noise: f64,
    /// Whether values that the noise takes to 0 or less are raised to the least positive one.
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
    ) -> Result<(Data, Vec<Message>)> {
        if space.given_names().contains(&self.target.as_str()) {
            refuse!(
                "target" => "the target {} has the name of an option", quoted(&self.target);
                "choose another `target`"
            );
        }
        // Sorted first, so that the noise of a row does not depend on the order they came in.
        let rows = rows.take(&Order::new(space.options(), rows).indexes);
        let exact = formula::evaluate(&self.formula, &space, &rows)?;
        let mut values = exact.clone();
        if self.noise > 0.0 {
            let mut random = Random::new(self.seed, "synthesize noise");
            values.iter_mut().for_each(|value| *value *= 1.0 + self.noise * random.normal());
        }
        if values.iter().any(|value| !value.is_finite()) {
            refuse!("noise" => "with this `noise` the values overflow"; "lower it");
        }
        let notes = if self.clamp { clamp(&mut values, &exact) } else { None };
        let target = Target { name: self.target.clone(), values };
        Ok((Data::measured(space, encoding, rows, target), notes.into_iter().collect()))
    }
}

/// A formula's own values of 0 or less are meant, and stay.
fn clamp(values: &mut [f64], exact: &[f64]) -> Option<Message> {
    let least =
        |values: &[f64]| values.iter().copied().filter(|&value| value > 0.0).reduce(f64::min);
    let least = least(values).or_else(|| least(exact))?;
    let pushed =
        values.iter_mut().zip(exact).filter(|(value, exact)| **value <= 0.0 && **exact > 0.0);
    let raised = pushed.map(|(value, _)| *value = least).count();
    (raised > 0).then(|| {
        message!(
            "raised {} that the noise took to 0 or less to {least}, the least positive one",
            counted(raised, "value")
        )
    })
}

/// The ascending levels that each option has in `rows`.
fn occurring_levels(space: &Space, rows: &Configurations) -> Vec<Vec<u32>> {
    space.with_rows(rows).live_levels().to_vec()
}

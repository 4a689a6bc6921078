//! `synthesize` with subgroups that are made exceptional on purpose.

use std::ops::RangeInclusive;

use anyhow::Result;
use knobwise_data::Planting;
use knobwise_engine::{Cell, Declaration, Method, Output, Param, Type, parameters};
use knobwise_wording::{Message, message, require};
use serde::Deserialize;
use serde_json::{Value, json};

use super::dataset::{DATA, Dataset};
use super::synthesize::declaration;

parameters! {
    pub(super) struct Plan {
        seed: u64 = Param::seed(),
        subgroups: usize = Type::integer(1)
            .about("How many subgroups to plant. They share no row.")
            .default(1),
        conditions: Bounds<usize> = Type::integer(1)
            .or(bounds(Type::integer(1), 1, 4))
            .about("How many equalities a rule has; 1 to 4 by default.")
            .default(json!({})),
        share: Bounds<f64> = bounds(Type::number(0.0..=1.0), 0.05, 0.3)
            .about("The share of the rows that a rule covers; 0.05 to 0.3 by default.")
            .default(json!({})),
        width: f64 = Type::number(0.0..=1.0)
            .about("The share of the target's range that the members' values span.")
            .default(0.1),
        shuffle: bool = Type::Bool
            .about("Shuffles the target first, so that the planted subgroups are the only ones.")
            .default(true),
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Bounds<T> {
    Exactly(T),
    Between { min: T, max: T },
}

impl<T: Copy> Bounds<T> {
    fn range(self) -> RangeInclusive<T> {
        match self {
            Self::Exactly(both) => both..=both,
            Self::Between { min, max } => min..=max,
        }
    }
}

fn bounds(accepts: Type, min: impl Into<Value>, max: impl Into<Value>) -> Type {
    Type::Fields(vec![
        Param::new("min", accepts.clone(), "The least.").default(min),
        Param::new("max", accepts, "The most.").default(max),
    ])
}

pub(super) struct Planted;

impl Method for Planted {
    type Parameters = Plan;

    fn declaration(&self) -> Declaration {
        let about = "Gives the members of random rules exceptional values. The step can be the reference of `match`.";
        declaration("planted", about).input(&const { [&DATA] })
    }

    fn check(&self, plan: &Plan) -> Result<(), Message> {
        let reversed =
            |name| Err(message!("`{name}` has its `min` above its `max`"; "give both").about(name));
        if plan.conditions.range().is_empty() {
            reversed("conditions")
        } else if plan.share.range().is_empty() {
            reversed("share")
        } else {
            Ok(())
        }
    }

    fn run(&self, cell: &Cell, plan: Plan) -> Result<Output> {
        let input = cell.input::<Dataset>(0)?;
        require!(
            input.encoding().restriction(input.space()).is_none(),
            "subgroups could be planted in rows that `extremes` leaves out";
            "plant first, then encode"
        );
        let Plan { seed, subgroups, conditions, share, width, shuffle } = plan;
        let (conditions, share) = (conditions.range(), share.range());
        let planting = Planting { subgroups, conditions, share, width, shuffle, seed };
        let data = planting.run(input.data(), input.encoding().clone())?;
        let notes = data
            .planted()
            .iter()
            .map(|planted| message!("planted {} on {} rows", planted.rule, planted.members.len()));
        let notes: Vec<_> = notes.collect();
        Ok(Output::new(Dataset::new(data)).with_notes(notes))
    }
}

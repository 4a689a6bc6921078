//! The settings that limit a tree. Each means what it does in scikit-learn.

use knobwise_engine::{Param, Type, parameters};
use knobwise_learners::{MaxFeatures, RowCount, Shape};
use serde::Deserialize;
use serde_json::Value;

use super::settings::count;
use crate::shared_parameters::share;

parameters! {
    pub(super) struct ShapeSettings {
        max_depth: Depth = Depth::param(),
        max_features: MaxFeatures = Type::Choice(&["all", "sqrt", "log2"])
            .or(Type::Custom {
                description: "a number of columns, or a share of them",
                normalize: columns_or_share,
            })
            .about("How many columns, drawn anew, each split chooses among.")
            .default("all"),
        rows: FewestRows = FewestRows::declared(),
    }

    pub(super) struct FewestRows {
        pub min_samples_leaf: RowCount = Type::integer(1)
            .or(share())
            .about("The fewest rows in a leaf. A share of the training rows is rounded up.")
            .default(1),
        pub min_samples_split: RowCount = Type::integer(2)
            .or(share())
            .about("The fewest rows that are split, likewise.")
            .default(2),
    }
}

#[derive(Deserialize)]
pub(super) enum Depth {
    #[serde(rename = "none")]
    Unlimited,
    #[serde(untagged)]
    Splits(u32),
}

impl Depth {
    pub fn param() -> Param {
        let accepts = count(u32::MAX.into()).or(Type::Choice(&["none"]));
        accepts.about("The most splits on the way to a leaf.").default("none")
    }

    pub fn limit(self) -> Option<u32> {
        match self {
            Self::Unlimited => None,
            Self::Splits(most) => Some(most),
        }
    }
}

pub(super) fn trees() -> Param {
    count(100_000).about("The number of trees.").default(100)
}

/// In scikit-learn `1.0` is all columns and `1` is one, which a whole-number type would confuse.
fn columns_or_share(value: &Value) -> Result<Value, String> {
    match (value.as_u64(), value.as_f64()) {
        (Some(1..), _) => Ok(value.clone()),
        (None, Some(1.0)) => Ok("all".into()),
        (None, Some(share)) if 0.0 < share && share < 1.0 => Ok(value.clone()),
        _ => Err(format!(
            "expected `all`, `sqrt`, `log2`, a number of columns or a share of them, found {value}"
        )),
    }
}

impl From<ShapeSettings> for Shape {
    fn from(ShapeSettings { max_depth, max_features, rows }: ShapeSettings) -> Self {
        let FewestRows { min_samples_leaf, min_samples_split } = rows;
        Self { max_depth: max_depth.limit(), max_features, min_samples_leaf, min_samples_split }
    }
}

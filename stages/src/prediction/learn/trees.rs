//! Trees, forests and boosting. Every setting means what it does in scikit-learn.

use std::ops::Bound::{Excluded, Included};

use knobwise_engine::{Arguments, Param, Type};
use knobwise_learners::{GradientBoosting, MaxFeatures, RandomForest, RowCount, Shape};
use serde_json::{Value, json};

use super::method::{LearnerMethod, MANY_ROWS, count, transform};
use crate::params::share;

/// Of the code that grows trees.
pub(super) const TREES_VERSION: u32 = 1;

pub(super) static RANDOM_FOREST: LearnerMethod = LearnerMethod {
    name: "random-forest",
    about: "The mean of regression trees, each grown on rows drawn with replacement.",
    version: TREES_VERSION,
    params: || {
        let bootstrap =
            Param::new("bootstrap", Type::Bool, "Whether a tree gets drawn rows, not all.");
        [vec![trees(), bootstrap.default(true)], shape_params("none".into())].concat()
    },
    is_seeded: true,
    grid: Some(
        || json!({"max_depth": [5, 10, "none"], "max_features": ["sqrt", 0.5, "all"], "min_samples_leaf": [1, 2, 5]}),
    ),
    most_rows: MANY_ROWS,
    learner: |settings| {
        Box::new(RandomForest {
            trees: settings.get("trees"),
            bootstrap: settings.get("bootstrap"),
            shape: shape(settings),
        })
    },
};

pub(super) static CART: LearnerMethod = LearnerMethod {
    name: "cart",
    about: "One regression tree.",
    params: || shape_params("none".into()),
    grid: Some(|| json!({"max_depth": [3, 5, 10, "none"], "min_samples_leaf": [1, 2, 5, 10]})),
    learner: |settings| Box::new(RandomForest::cart(shape(settings))),
    ..RANDOM_FOREST
};

pub(super) static GRADIENT_BOOSTING: LearnerMethod = LearnerMethod {
    name: "gradient-boosting",
    about: "A sum of small trees, each fitted to the errors of those before it.",
    params: || {
        let up_to_one = || Type::number((Excluded(0.0), Included(1.0)));
        let own = vec![
            trees(),
            Param::new("learning_rate", up_to_one(), "The weight of each tree.").default(0.1),
            Param::new("subsample", up_to_one(), "The share of the rows that each tree sees.")
                .default(1),
        ];
        [own, shape_params(3.into())].concat()
    },
    grid: Some(
        || json!({"learning_rate": [0.05, 0.2], "max_depth": [2, 4, 6], "trees": [100, 400]}),
    ),
    learner: |settings| {
        Box::new(GradientBoosting {
            trees: settings.get("trees"),
            learning_rate: settings.get("learning_rate"),
            subsample: settings.get("subsample"),
            shape: shape(settings),
        })
    },
    ..RANDOM_FOREST
};

fn trees() -> Param {
    Param::new("trees", count(100_000), "The number of trees.").default(100)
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

fn shape_params(default_depth: Value) -> Vec<Param> {
    let max_features = Type::Choice(&["all", "sqrt", "log2"]).or(Type::Custom {
        description: "a number of columns, or a share of them",
        normalize: columns_or_share,
    });
    vec![
        Param::new(
            "max_depth",
            count(u32::MAX.into()).or(Type::Choice(&["none"])),
            "The most splits on the way to a leaf.",
        )
        .default(default_depth),
        Param::new(
            "max_features",
            max_features,
            "How many columns, drawn anew, each split chooses among.",
        )
        .default("all"),
        Param::new(
            "min_samples_leaf",
            Type::integer(1).or(share()),
            "The fewest rows in a leaf. A share of the training rows is rounded up.",
        )
        .default(1),
        Param::new(
            "min_samples_split",
            Type::integer(2).or(share()),
            "The fewest rows that are split, likewise.",
        )
        .default(2),
        transform(),
    ]
}

fn shape(settings: &Arguments) -> Shape {
    let rows = |name: &str| match settings.value(name).is_u64() {
        true => RowCount::Count(settings.get(name)),
        false => RowCount::Share(settings.get(name)),
    };
    let max_features = match settings.value("max_features") {
        word if word == "all" => MaxFeatures::All,
        word if word == "sqrt" => MaxFeatures::Sqrt,
        word if word == "log2" => MaxFeatures::Log2,
        number if number.is_u64() => MaxFeatures::Count(settings.get("max_features")),
        _ => MaxFeatures::Share(settings.get("max_features")),
    };
    Shape {
        max_depth: settings.value("max_depth").is_u64().then(|| settings.get("max_depth")),
        max_features,
        min_samples_leaf: rows("min_samples_leaf"),
        min_samples_split: rows("min_samples_split"),
    }
}

//! Trees, forests and boosting.

use std::ops::Bound::{Excluded, Included};

use knobwise_engine::{Type, parameters};
use knobwise_learners::{BinnedBoosting, GradientBoosting, RandomForest};
use serde_json::json;

use super::method::{LearnerMethod, MANY_ROWS};
use super::settings::{AnyBuilder, Builder, Transform};
use super::shape::{ShapeSettings, trees};

/// Of the code that grows trees.
pub(super) const TREES_VERSION: u32 = 1;

parameters! {
    struct ForestSettings {
        trees: usize = trees(),
        bootstrap: bool =
            Type::Bool.about("Whether a tree gets drawn rows, not all.").default(true),
        shape: ShapeSettings = ShapeSettings::declared(),
        transform: Transform = Transform::param(),
    }

    struct CartSettings {
        shape: ShapeSettings = ShapeSettings::declared(),
        transform: Transform = Transform::param(),
    }

    struct BoostingSettings {
        trees: usize = trees(),
        learning_rate: f64 = up_to_one().about("The weight of each tree.").default(0.1),
        subsample: f64 = up_to_one().about("The share of the rows that each tree sees.").default(1),
        shape: ShapeSettings = ShapeSettings::declared().with("max_depth", |depth| depth.default(3)),
        transform: Transform = Transform::param(),
    }
}

fn up_to_one() -> Type {
    Type::number((Excluded(0.0), Included(1.0)))
}

pub(super) static RANDOM_FOREST: LearnerMethod = LearnerMethod {
    name: "random-forest",
    about: "The mean of regression trees, each grown on rows drawn with replacement.",
    version: TREES_VERSION,
    is_seeded: true,
    grid: Some(
        || json!({"max_depth": [5, 10, "none"], "max_features": ["sqrt", 0.5, "all"], "min_samples_leaf": [1, 2, 5]}),
    ),
    most_rows: MANY_ROWS,
    builder: &Builder(|ForestSettings { trees, bootstrap, shape, transform }| {
        transform.of(RandomForest { trees, bootstrap, shape: shape.into() })
    }),
};

pub(super) static CART: LearnerMethod = LearnerMethod {
    name: "cart",
    about: "One regression tree.",
    grid: Some(|| json!({"max_depth": [3, 5, 10, "none"], "min_samples_leaf": [1, 2, 5, 10]})),
    builder: &Builder(|CartSettings { shape, transform }| {
        transform.of(RandomForest::cart(shape.into()))
    }),
    ..RANDOM_FOREST
};

pub(super) static GRADIENT_BOOSTING: LearnerMethod = LearnerMethod {
    name: "gradient-boosting",
    about: "A sum of small trees, each fitted to the errors of those before it.",
    version: TREES_VERSION + 1,
    grid: Some(
        || json!({"learning_rate": [0.05, 0.2], "max_depth": [2, 4, 6], "trees": [100, 400]}),
    ),
    builder: &Builder(|BoostingSettings { trees, learning_rate, subsample, shape, transform }| {
        let boosting = GradientBoosting { trees, learning_rate, subsample, shape: shape.into() };
        transform.of(BinnedBoosting(boosting))
    }),
    ..RANDOM_FOREST
};

/// Version 1.
pub(super) static BOOSTING_WITHOUT_BINS: &dyn AnyBuilder =
    &Builder(|BoostingSettings { trees, learning_rate, subsample, shape, transform }| {
        transform.of(GradientBoosting { trees, learning_rate, subsample, shape: shape.into() })
    });

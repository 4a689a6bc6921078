//! The learners whose model is a formula.

use knobwise_engine::{Type, parameters};
use knobwise_learners::{ElasticNet, InfluenceModel, Lasso, Ridge};
use serde_json::json;

use super::method::{LearnerMethod, MANY_ROWS};
use super::settings::{Builder, Transform, alpha, count, standardize};

parameters! {
    struct InfluenceSettings {
        rounds: usize = count(1000).about("The most terms.").default(70),
        stop_error: f64 = Type::number(0.0..)
            .about("Stops once the training error is down to this many percent.")
            .default(1),
        min_improvement: f64 = Type::number(0.0..)
            .about("Stops after a term that gains fewer percentage points than this for each option in it.")
            .default(0.1),
        quadratic: bool =
            Type::Bool.about("Whether to try squares of numeric options.").default(true),
        logarithmic: bool = Type::Bool
            .about("Whether to try logarithms of positive numeric options.")
            .default(false),
        transform: Transform = Transform::param(),
    }

    struct RidgeSettings {
        alpha: f64 = alpha().default(1.0),
        standardize: bool = standardize(),
        transform: Transform = Transform::param(),
    }

    struct ElasticNetSettings {
        alpha: f64 = alpha().default(0.01),
        l1_ratio: f64 = Type::number(0.0..=1.0)
            .about("The share of the penalty that is on the absolute coefficients.")
            .default(0.5),
        standardize: bool = standardize(),
        transform: Transform = Transform::param(),
    }

    struct LassoSettings {
        alpha: f64 = alpha().default(0.01),
        standardize: bool = standardize(),
        transform: Transform = Transform::param(),
    }
}

pub(super) static INFLUENCE_MODEL: LearnerMethod = LearnerMethod {
    name: "influence-model",
    about: "SPL Conqueror's stepwise regression: a sum of options and products of them.",
    version: 1,
    is_seeded: false,
    grid: Some(|| json!({"logarithmic": [false, true], "min_improvement": [0.01, 0.1, 1]})),
    most_rows: MANY_ROWS,
    builder: &Builder(|settings: InfluenceSettings| {
        settings.transform.of(InfluenceModel {
            rounds: settings.rounds,
            stop_error: settings.stop_error,
            min_improvement: settings.min_improvement,
            quadratic: settings.quadratic,
            logarithmic: settings.logarithmic,
        })
    }),
};

pub(super) static RIDGE: LearnerMethod = LearnerMethod {
    name: "ridge",
    about: "Linear regression with a penalty on the squared coefficients.",
    version: 1,
    grid: Some(|| json!({"alpha": [0.001, 0.01, 0.1, 1, 10, 100]})),
    builder: &Builder(|RidgeSettings { alpha, standardize, transform }| {
        transform.of(Ridge { alpha, standardize })
    }),
    ..INFLUENCE_MODEL
};

pub(super) static LASSO: LearnerMethod = LearnerMethod {
    name: "lasso",
    about: "Linear regression with a penalty on the absolute coefficients, which drops options.",
    version: 1,
    grid: Some(|| json!({"alpha": [0.0001, 0.001, 0.01, 0.03, 0.1, 0.3]})),
    builder: &Builder(|LassoSettings { alpha, standardize, transform }| {
        transform.of(Lasso { alpha, standardize })
    }),
    ..INFLUENCE_MODEL
};

pub(super) static ELASTIC_NET: LearnerMethod = LearnerMethod {
    name: "elastic-net",
    about: "Linear regression with the penalties of both `lasso` and `ridge`.",
    version: 1,
    grid: Some(|| json!({"alpha": [0.0001, 0.001, 0.01, 0.1], "l1_ratio": [0.1, 0.5, 0.9]})),
    most_rows: 1_000_000,
    builder: &Builder(|ElasticNetSettings { alpha, l1_ratio, standardize, transform }| {
        transform.of(ElasticNet { alpha, l1_ratio, standardize })
    }),
    ..INFLUENCE_MODEL
};

//! The learners whose model is a formula.

use knobwise_engine::{Param, Type};
use knobwise_learners::{InfluenceModel, Lasso, Ridge};
use serde_json::json;

use super::method::{LearnerMethod, MANY_ROWS, count, standardize, transform};

pub(super) static INFLUENCE_MODEL: LearnerMethod = LearnerMethod {
    name: "influence-model",
    about: "SPL Conqueror's stepwise regression: a sum of options and products of them.",
    version: 1,
    params: || {
        let percent = || Type::number(0.0..);
        vec![
            Param::new("rounds", count(1000), "The most terms.").default(70),
            Param::new("stop_error", percent(), "Stops once the training error is down to this many percent.").default(1),
            Param::new("min_improvement", percent(), "Stops after a term that gains fewer percentage points than this for each option in it.").default(0.1),
            Param::new("quadratic", Type::Bool, "Whether to try squares of numeric options.").default(true),
            Param::new("logarithmic", Type::Bool, "Whether to try logarithms of positive numeric options.").default(false),
            transform(),
        ]
    },
    is_seeded: false,
    grid: Some(|| json!({"logarithmic": [false, true], "min_improvement": [0.01, 0.1, 1]})),
    most_rows: MANY_ROWS,
    learner: |settings| {
        Box::new(InfluenceModel {
            rounds: settings.get("rounds"),
            stop_error: settings.get("stop_error"),
            min_improvement: settings.get("min_improvement"),
            quadratic: settings.get("quadratic"),
            logarithmic: settings.get("logarithmic"),
        })
    },
};

pub(super) fn alpha(default: f64) -> Param {
    Param::new("alpha", Type::positive(), "The weight of the penalty.").default(default)
}

pub(super) static RIDGE: LearnerMethod = LearnerMethod {
    name: "ridge",
    about: "Linear regression with a penalty on the squared coefficients.",
    version: 1,
    params: || vec![alpha(1.0), standardize(), transform()],
    grid: Some(|| json!({"alpha": [0.001, 0.01, 0.1, 1, 10, 100]})),
    learner: |settings| {
        Box::new(Ridge { alpha: settings.get("alpha"), standardize: settings.get("standardize") })
    },
    ..INFLUENCE_MODEL
};

pub(super) static LASSO: LearnerMethod = LearnerMethod {
    name: "lasso",
    about: "Linear regression with a penalty on the absolute coefficients, which drops options.",
    version: 1,
    params: || vec![alpha(0.01), standardize(), transform()],
    grid: Some(|| json!({"alpha": [0.0001, 0.001, 0.01, 0.03, 0.1, 0.3]})),
    learner: |settings| {
        Box::new(Lasso { alpha: settings.get("alpha"), standardize: settings.get("standardize") })
    },
    ..INFLUENCE_MODEL
};

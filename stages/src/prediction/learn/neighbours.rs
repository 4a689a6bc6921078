//! Nearest neighbours.

use knobwise_engine::{Param, Type};
use knobwise_learners::NearestNeighbours;
use serde_json::json;

use super::method::{LearnerMethod, MANY_ROWS, count, standardize, transform};

pub(super) static KNN: LearnerMethod = LearnerMethod {
    name: "knn",
    about: "The mean of the nearest training rows, by Euclidean distance.",
    version: 1,
    params: || {
        vec![
            Param::new("neighbors", count(1000), "How many rows; all, if there are fewer.")
                .default(5),
            Param::new(
                "weights",
                Type::Choice(&["uniform", "distance"]),
                "With `distance`, nearer rows count more.",
            )
            .default("uniform"),
            standardize(),
            transform(),
        ]
    },
    is_seeded: false,
    grid: Some(|| json!({"neighbors": [1, 2, 3, 5, 10], "weights": ["uniform", "distance"]})),
    most_rows: MANY_ROWS,
    learner: |settings| {
        Box::new(NearestNeighbours {
            neighbours: settings.get("neighbors"),
            by_distance: settings.value("weights") == "distance",
            standardize: settings.get("standardize"),
        })
    },
};

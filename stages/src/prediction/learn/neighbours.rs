//! Nearest neighbours.

use knobwise_engine::{choice, parameters};
use knobwise_learners::NearestNeighbours;
use serde_json::json;

use super::method::{LearnerMethod, MANY_ROWS};
use super::settings::{Builder, Transform, count, standardize};

choice! {
    enum Weights { Uniform = "uniform", Distance = "distance" }
}

parameters! {
    struct KnnSettings {
        neighbors: usize = count(1000).about("How many rows; all, if there are fewer.").default(5),
        weights: Weights =
            Weights::TYPE.about("With `distance`, nearer rows count more.").default("uniform"),
        standardize: bool = standardize(),
        transform: Transform = Transform::param(),
    }
}

pub(super) static KNN: LearnerMethod = LearnerMethod {
    name: "knn",
    about: "The mean of the nearest training rows, by Euclidean distance.",
    version: 1,
    is_seeded: false,
    grid: Some(|| json!({"neighbors": [1, 2, 3, 5, 10], "weights": ["uniform", "distance"]})),
    most_rows: MANY_ROWS,
    builder: &Builder(|KnnSettings { neighbors, weights, standardize, transform }| {
        let by_distance = weights == Weights::Distance;
        transform.of(NearestNeighbours { neighbours: neighbors, by_distance, standardize })
    }),
};

//! Extremely randomised trees.

use knobwise_engine::parameters;
use knobwise_learners::ExtraTrees;
use serde_json::json;

use super::method::LearnerMethod;
use super::settings::{Builder, Transform};
use super::shape::{Depth, FewestRows, trees};

parameters! {
    struct ExtraTreesSettings {
        trees: usize = trees(),
        max_depth: Depth = Depth::param(),
        rows: FewestRows = FewestRows::declared(),
        transform: Transform = Transform::param(),
    }
}

pub(super) static EXTRA_TREES: LearnerMethod = LearnerMethod {
    name: "extra-trees",
    about: "The mean of regression trees, each grown on all rows with cuts drawn at random.",
    version: 1,
    is_seeded: true,
    grid: Some(|| json!({"max_depth": [5, 10, "none"], "min_samples_leaf": [1, 2, 5]})),
    // 100 trees take about 15 kB for each row.
    most_rows: 100_000,
    builder: &Builder(|ExtraTreesSettings { trees, max_depth, rows, transform }| {
        let FewestRows { min_samples_leaf, min_samples_split } = rows;
        let max_depth = max_depth.limit();
        transform.of(ExtraTrees { trees, max_depth, min_samples_leaf, min_samples_split })
    }),
};

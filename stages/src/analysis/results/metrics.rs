//! The result columns whose meaning is known.

knobwise_engine::choice! {
    pub enum Better { Lower = "lower", Higher = "higher" }
}

use Better::{Higher, Lower};

/// Each with the direction that is better, and its label on an axis.
const METRICS: &[(&str, Better, &str)] = &[
    ("mape", Lower, "MAPE (%)"),
    ("mae", Lower, "MAE"),
    ("rmse", Lower, "RMSE"),
    ("r2", Higher, "R²"),
    ("train_rows", Lower, "training rows"),
    ("sample_size", Lower, "sample size"),
    ("sampling_duration", Lower, "sampling time (s)"),
    ("sampling_cycle_time", Lower, "sampling time per row (s)"),
    ("learning_duration", Lower, "learning time (s)"),
    ("learning_cycle_time", Lower, "learning time per row (s)"),
    ("duration", Lower, "sampling and learning time (s)"),
    ("cycle_time", Lower, "sampling and learning time per row (s)"),
    ("recovered", Higher, "recovered subgroups"),
    ("f1", Higher, "F1"),
    ("precision", Higher, "precision"),
    ("recall", Higher, "recall"),
    ("kl", Higher, "KL divergence (nats)"),
    ("wkl", Higher, "weighted KL divergence (nats)"),
    ("delta_wkl", Lower, "weighted KL difference (nats)"),
];

/// The labels of columns that are neither better nor worse.
const HEADINGS: &[(&str, &str)] = &[
    ("n_first", "n (first)"),
    ("n_second", "n (second)"),
    ("p_adjusted", "adjusted p"),
    ("a12", "A12"),
    ("cliffs_delta", "Cliff's delta"),
    ("kendall_w", "Kendall's W"),
];

fn find(name: &str) -> Option<&'static (&'static str, Better, &'static str)> {
    METRICS.iter().find(|metric| metric.0 == name)
}

pub fn better(name: &str) -> Option<Better> {
    find(name).map(|metric| metric.1)
}

/// Of the metric with this label. A size is left out, since a study mostly chooses it.
pub fn better_by_label(label: &str) -> Option<Better> {
    let mut judged =
        METRICS.iter().filter(|metric| !["train_rows", "sample_size"].contains(&metric.0));
    judged.find(|metric| metric.2 == label).map(|metric| metric.1)
}

pub fn label(name: &str) -> Option<&'static str> {
    let heading = || HEADINGS.iter().find(|heading| heading.0 == name).map(|heading| heading.1);
    find(name).map(|metric| metric.2).or_else(heading)
}

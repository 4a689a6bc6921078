//! What a search adds to its data. These layouts are part of the cache's format.

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SearchSummary {
    /// Each property's name, and -1 if it is to be maximized, else 1.
    pub objectives: Vec<(String, f64)>,
    /// For each trial its objectives times their signs, if it met every condition.
    pub feasible: Vec<Option<Vec<f64>>>,
    /// For a replay.
    pub truth: Option<Truth>,
    /// Sentences for a reader.
    pub findings: Vec<String>,
    /// The winner's commands and filled templates, each by the end of its file's name.
    pub files: Vec<(String, String)>,
}

/// What all rows of a replayed table that meet every condition hold, likewise signed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Truth {
    pub front: Vec<Vec<f64>>,
    pub worst: Vec<f64>,
}

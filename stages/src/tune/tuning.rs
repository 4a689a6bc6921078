//! The result of a search: every candidate's error, and the winner.

use anyhow::Result;
use knobwise_engine::{Artifact, Decode, Kind, Loader};
use knobwise_frame::{Column, Frame};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::candidates::Candidates;
use crate::score_model::metric_named;

pub static TUNING: Kind = Kind::of::<Tuning>("tuning");

/// The order of the variants is part of the cache's format.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Scope {
    PerCell,
    /// Over several samples, so one cell's test rows may have helped to choose its settings.
    Pooled,
}

impl Scope {
    pub(crate) fn column(self, rows: usize) -> Column {
        let name = match self {
            Self::PerCell => "per-cell",
            Self::Pooled => "pooled",
        };
        Column::new("tuning", std::iter::repeat_n(name, rows))
    }
}

/// The order of the fields is part of the cache's format.
#[derive(Serialize, Deserialize)]
pub struct Tuning {
    pub method: String,
    pub scope: Scope,
    pub(super) metric: String,
    pub(super) candidates: Candidates,
    errors: Vec<Option<f64>>,
    best: usize,
}

impl Tuning {
    /// `None` if no candidate has an error.
    pub(super) fn new(
        method: String,
        scope: Scope,
        metric: String,
        candidates: Candidates,
        errors: Vec<Option<f64>>,
    ) -> Option<Self> {
        let losses = errors
            .iter()
            .enumerate()
            .filter_map(|(index, error)| Some((index, metric_named(&metric).as_loss((*error)?))));
        // Equal models can differ in their last bits, as when 100 and 200 equal trees are averaged.
        let (best, _) =
            losses.reduce(
                |best, next| if next.1 < best.1 - 1e-12 * best.1.abs() { next } else { best },
            )?;
        Some(Self { method, scope, metric, candidates, errors, best })
    }

    pub fn chosen(&self) -> Map<String, Value> {
        self.candidates.settings(self.best)
    }
}

impl Artifact for Tuning {
    fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("a tuning serializes")
    }

    fn frame(&self) -> Result<Frame> {
        let (Candidates { names, values }, count) = (&self.candidates, self.errors.len());
        let mut columns = vec![Column::new("candidate", 1..=count)];
        for (index, name) in names.iter().enumerate() {
            columns.push(Column::new(name, values.iter().map(|values| values[index].clone())));
        }
        columns.push(Column::new(&self.metric, self.errors.iter().copied()));
        columns.push(Column::new("chosen", (0..count).map(|index| index == self.best)));
        columns.push(self.scope.column(count));
        Ok(Frame::new(columns)?)
    }
}

impl Decode for Tuning {
    const TAG: &'static str = "tuning";

    fn decode(bytes: &[u8], _: &Loader) -> Result<Self> {
        Ok(postcard::from_bytes(bytes)?)
    }
}

//! The result of a search: every candidate's error, and the winner.

use anyhow::Result;
use knobwise_engine::{Artifact, Decode, Digest, Handle, Kind, Loader, Reader};
use knobwise_frame::{Column, Frame, Scalar};
use knobwise_wording::{counted, require};
use serde::{Deserialize, Serialize};

use super::settings::Settings;
use crate::data::dataset::Dataset;
use crate::prediction::metric::Metric;

pub static TUNING: Kind = Kind::of::<Tuning>("tuning").with_row_key("candidate");

/// The order of the variants is part of the cache's format.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Scope {
    PerCell,
    /// Over several samples, so one cell's test rows may have helped to choose its settings.
    Pooled,
    /// By the error on all measured rows, whether for one cell or pooled.
    OnTestRows,
}

impl Scope {
    pub(crate) fn column(self, rows: usize) -> Column {
        let name = match self {
            Self::PerCell => "per-cell",
            Self::Pooled => "pooled",
            Self::OnTestRows => "on-test-rows",
        };
        Column::new("tuning", std::iter::repeat_n(name, rows))
    }
}

/// The order of the fields is part of the cache's format.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Candidates {
    pub names: Vec<String>,
    /// Per candidate and name. Smaller settings come first, so that they win ties.
    pub values: Vec<Vec<Scalar>>,
}

impl Candidates {
    pub fn settings(&self, index: usize) -> Settings {
        let values = self.values[index].iter().map(Scalar::to_json);
        Settings(self.names.iter().cloned().zip(values).collect())
    }
}

/// The order of the fields is part of the cache's format.
#[derive(Serialize, Deserialize)]
pub struct Tuning {
    pub method: String,
    pub scope: Scope,
    #[serde(with = "as_word")]
    pub(crate) metric: Metric,
    pub(crate) candidates: Candidates,
    errors: Vec<Option<f64>>,
    best: usize,
    /// What a search for one cell was made on. Its digest is stored after the other fields.
    #[serde(skip)]
    sample: Option<Handle<Dataset>>,
}

/// The cache's format has a metric's name, not its number.
mod as_word {
    use serde::de::IntoDeserializer;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Metric;

    pub fn serialize<S: Serializer>(metric: &Metric, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(metric.word())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Metric, D::Error> {
        Metric::deserialize(String::deserialize(source)?.into_deserializer())
    }
}

impl Tuning {
    /// `None` if no candidate has an error.
    pub(crate) fn new(
        method: String,
        scope: Scope,
        metric: Metric,
        candidates: Candidates,
        errors: Vec<Option<f64>>,
    ) -> Option<Self> {
        let losses = errors
            .iter()
            .enumerate()
            .filter_map(|(index, error)| Some((index, metric.formula().as_loss((*error)?))));
        // Equal models can differ in their last bits, as when 100 and 200 equal trees are averaged.
        let (best, _) =
            losses.reduce(
                |best, next| if next.1 < best.1 - 1e-12 * best.1.abs() { next } else { best },
            )?;
        Some(Self { method, scope, metric, candidates, errors, best, sample: None })
    }

    pub(crate) fn made_on(self, sample: Handle<Dataset>) -> Self {
        Self { sample: Some(sample), ..self }
    }

    /// Refuses a search that has seen rows on which a model of `sample` would be tested.
    pub(super) fn refuse_leak(&self, sample: &Handle<Dataset>) -> Result<()> {
        let origin = |dataset| Dataset::origin(dataset).digest();
        let Some(seen) = self.sample.as_ref().filter(|seen| origin(seen) == origin(sample)) else {
            return Ok(());
        };
        let own = sample.measured_rows()?;
        let mut leaked = seen.measured_rows()?;
        leaked.retain(|row| own.binary_search(row).is_err());
        require!(
            leaked.is_empty(),
            "the settings were tuned on {} outside this sample, on which its model would be tested", counted(leaked.len(), "row");
            "tune on the sample itself, or share settings with `method: pooled`, which labels the results"
        );
        Ok(())
    }

    pub fn chosen(&self) -> Settings {
        self.candidates.settings(self.best)
    }
}

impl Artifact for Tuning {
    fn encode(&self) -> Vec<u8> {
        let sample = self.sample.as_ref().map(Handle::digest);
        postcard::to_stdvec(&(self, sample)).expect("a tuning serializes")
    }

    fn frame(&self) -> Result<Frame> {
        let (Candidates { names, values }, count) = (&self.candidates, self.errors.len());
        let mut columns = vec![Column::new("candidate", 1..=count)];
        for (index, name) in names.iter().enumerate() {
            columns.push(Column::new(name, values.iter().map(|values| values[index].clone())));
        }
        columns.push(Column::new(self.metric.word(), self.errors.iter().copied()));
        columns.push(Column::new("chosen", (0..count).map(|index| index == self.best)));
        columns.push(self.scope.column(count));
        Ok(Frame::new(columns)?)
    }
}

impl Decode for Tuning {
    const TAG: &'static str = "tuning-2";
    /// These are only shown: `learn` reads none, since `tune` has a later version. So their sample,
    /// which follows in some of them, is not needed.
    const EARLIER: &'static [(&'static str, Reader<Self>)] =
        &[("tuning", |bytes, _| Ok(postcard::from_bytes(bytes)?))];

    fn decode(bytes: &[u8], loader: &Loader) -> Result<Self> {
        let (tuning, sample): (Self, Option<Digest>) = postcard::from_bytes(bytes)?;
        Ok(Self { sample: sample.map(|digest| loader.load(digest)).transpose()?, ..tuning })
    }
}

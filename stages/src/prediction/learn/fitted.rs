//! A fitted model. What is stored is its recipe, and whatever would be slow to find again.

use std::sync::OnceLock;

use anyhow::Result;
use knobwise_data::{Data, Target};
use knobwise_engine::{Artifact, Decode, Digest, Handle, Kind, Loader};
use knobwise_frame::{Column, Frame};
use knobwise_learners::{Interval, Learner, Model, SharedWork};
use knobwise_numeric::Features;
use knobwise_wording::{message, require};
use serde::{Deserialize, Serialize};

use super::answers::{Answers, Lookup};
use super::knowledge::{Knowledge, once};
use super::method::LearnerMethod;
use super::settings::{Settings, Transform};
use super::tuning::Scope;
use super::{first_version, method_named, training, transfer};
use crate::data::dataset::{Dataset, Measured};

pub static MODEL: Kind = Kind::of::<Fitted>("model");

pub struct Fitted {
    sample: Handle<Dataset>,
    /// Their digests are stored after all else, if there are any.
    related: Vec<Handle<Dataset>>,
    stored: StoredModel,
    model: OnceLock<Box<dyn Model>>,
    lookup: OnceLock<Lookup>,
    pub(super) knowledge: Knowledge,
}

/// The method of a model whose saved state is the [`Answers`] of an outside program.
const OUTSIDE: &str = "command";

/// The order of the fields is part of the cache's format.
#[derive(Serialize, Deserialize)]
struct StoredModel {
    method: String,
    /// Without it, a new version would give the same digest, and stale scores would be reused.
    version: u32,
    #[serde(with = "super::settings::as_text")]
    settings: Settings,
    seed: u64,
    tuning: Option<Scope>,
    train_rows: usize,
    description: String,
    /// What would be slow to find again, if anything.
    saved_state: Vec<u8>,
}

fn learner(
    method: &LearnerMethod,
    settings: &Settings,
    sample: &Handle<Dataset>,
    rows: &Measured,
    related: &[Handle<Dataset>],
) -> Result<Box<dyn Learner>> {
    let alone = method.for_rows(settings, rows)?;
    Ok(transfer::learner(sample, rows, related)?.unwrap_or(alone))
}

impl Fitted {
    pub(super) fn new(
        sample: Handle<Dataset>,
        related: Vec<Handle<Dataset>>,
        method: &LearnerMethod,
        settings: Settings,
        seed: u64,
        tuning: Option<Scope>,
    ) -> Result<Self> {
        let rows = training::rows(&sample)?;
        let seed = if method.is_seeded { seed } else { 0 };
        let model = learner(method, &settings, &sample, &rows, &related)?
            .fit_sharing(rows.training(seed), &sample.memo::<SharedWork>());
        let stored = StoredModel {
            method: method.name.into(),
            version: method.version,
            settings,
            seed,
            tuning,
            train_rows: rows.target.len(),
            description: model.describe(),
            saved_state: model.saved_state(),
        };
        Ok(Self { model: model.into(), related, ..Self::of(sample, stored) })
    }

    fn of(sample: Handle<Dataset>, stored: StoredModel) -> Self {
        let (model, lookup, knowledge) = Default::default();
        Self { sample, related: Vec::new(), stored, model, lookup, knowledge }
    }

    pub(crate) fn outside(sample: Handle<Dataset>, train_rows: usize, answers: &Answers) -> Self {
        let stored = StoredModel {
            method: OUTSIDE.into(),
            version: 1,
            settings: Settings::default(),
            seed: 0,
            tuning: None,
            train_rows,
            description: format!("{} predictions of an outside program", answers.values.len()),
            saved_state: postcard::to_stdvec(answers).expect("answers serialize"),
        };
        Self::of(sample, stored)
    }

    /// The same learner with the same settings, fitted to another property of the same rows.
    pub(crate) fn of_property(&self, property: &Target) -> Result<Self> {
        let (data, mut rows) = (self.sample.data(), self.sample.measured_rows()?);
        rows.retain(|&row| !property.values[row as usize].is_nan());
        let values = rows.iter().map(|&row| property.values[row as usize]).collect();
        let target = Target { name: property.name.clone(), values };
        let other = Data::measured(
            data.space().clone(),
            self.sample.encoding().clone(),
            data.rows().take(&rows),
            target,
        );
        let (method, settings) = self.recipe()?;
        let has_it =
            |it: &&Handle<Dataset>| it.data().properties().any(|known| known.name == property.name);
        Self::new(
            Handle::unstored(Dataset::new(other.with_context(data.context().to_vec()))),
            self.related.iter().filter(has_it).cloned().collect(),
            &method,
            settings,
            self.stored.seed,
            self.stored.tuning,
        )
    }

    fn lookup(&self) -> Result<&Lookup> {
        once(&self.lookup, || {
            Lookup::new(&self.sample, postcard::from_bytes(&self.stored.saved_state)?)
        })
    }

    /// What it learnt from. It predicts features in this dataset's encoding.
    pub fn sample(&self) -> &Handle<Dataset> {
        &self.sample
    }

    /// The measurements of other contexts that it learnt from too.
    pub(crate) fn related(&self) -> &[Handle<Dataset>] {
        &self.related
    }

    pub(crate) fn train_rows(&self) -> usize {
        self.stored.train_rows
    }

    fn recipe(&self) -> Result<(LearnerMethod, Settings)> {
        require!(
            self.stored.method != OUTSIDE,
            "only the predictions of an outside program are known, not its model"; "use one of `learn`"
        );
        let (mut method, mut settings) =
            (*method_named(&self.stored.method)?, self.stored.settings.clone());
        if self.stored.version == 1 {
            first_version::restore(&mut method, &mut settings);
        }
        require!(
            method.version == self.stored.version,
            "the model is of another version of `{}`", method.name; "run the study again"
        );
        Ok((method, settings))
    }

    pub(crate) fn is_on_logarithm(&self) -> Result<bool> {
        let (method, settings) = self.recipe()?;
        Ok(method.configure(&settings)?.transform == Transform::Log)
    }

    pub(crate) fn model(&self) -> Result<&dyn Model> {
        if let Some(model) = self.model.get() {
            return Ok(model.as_ref());
        }
        let ((method, settings), rows) = (self.recipe()?, training::rows(&self.sample)?);
        let learner = learner(&method, &settings, &self.sample, &rows, &self.related)?;
        let training = rows.training(self.stored.seed);
        let restore = || match &self.stored.saved_state[..] {
            [] => learner.fit_sharing(training, &self.sample.memo::<SharedWork>()),
            saved_state => learner.restore(training, saved_state),
        };
        Ok(self.model.get_or_init(restore).as_ref())
    }

    /// With a `level`, the bounds are the learner's own, which [`Self::stated`] widens. Without
    /// one, they equal the prediction.
    pub(crate) fn predict(&self, features: &Features, level: Option<f64>) -> Result<Vec<Interval>> {
        if self.stored.method == OUTSIDE && level.is_none() {
            return Ok(self
                .lookup()?
                .predict(features)?
                .into_iter()
                .map(Interval::exactly)
                .collect());
        }
        let (model, method) = (self.model()?, &self.stored.method);
        let intervals = match level {
            None => model.predict(features).into_iter().map(Interval::exactly).collect(),
            Some(level) => model.intervals(features, level).ok_or_else(|| {
                message!("interval" => "`{method}` does not say how sure it is"; "learn with `auto` or `gaussian-process`")
            })?,
        };
        require!(
            intervals.iter().all(|row| row.low.is_finite() && row.high.is_finite()),
            "the predictions of `{method}` overflow"; "scale the options with `encode`, or use `auto`"
        );
        Ok(intervals)
    }

    /// Whether it gives intervals, as seen from the first row of `features`.
    pub(crate) fn says_how_sure(&self, features: &Features) -> Result<bool> {
        Ok(features.rows() > 0
            && self.stored.method != OUTSIDE
            && self.model()?.intervals(&features.take(&[0]), 0.5).is_some())
    }

    /// Says how its settings were tuned, if they were. The tables made straight from it have this column.
    pub(crate) fn tuning_column(&self, rows: usize) -> Option<Column> {
        self.stored.tuning.map(|scope| scope.column(rows))
    }
}

impl Artifact for Fitted {
    fn encode(&self) -> Vec<u8> {
        let own = postcard::to_stdvec(&(self.sample.digest(), &self.stored));
        let append =
            |bytes, related: &Handle<Dataset>| postcard::to_extend(&related.digest(), bytes);
        own.and_then(|own| self.related.iter().try_fold(own, append)).expect("a model serializes")
    }

    fn frame(&self) -> Result<Frame> {
        let columns = [
            Column::new("method", [&*self.stored.method]),
            Column::new("settings", [&*self.stored.settings.to_string()]),
            Column::new("train_rows", [self.stored.train_rows]),
            Column::new("model", [&*self.stored.description]),
        ];
        Ok(Frame::new(columns.into_iter().chain(self.tuning_column(1)).collect())?)
    }
}

impl Decode for Fitted {
    const TAG: &'static str = "model";

    fn decode(bytes: &[u8], loader: &Loader) -> Result<Self> {
        let ((sample, stored), mut rest): ((Digest, _), _) = postcard::take_from_bytes(bytes)?;
        let mut related = Vec::new();
        while !rest.is_empty() {
            let (digest, after) = postcard::take_from_bytes(rest)?;
            related.push(loader.load(digest)?);
            rest = after;
        }
        Ok(Self { related, ..Self::of(loader.load(sample)?, stored) })
    }
}

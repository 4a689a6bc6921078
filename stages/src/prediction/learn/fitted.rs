//! A fitted model. What is stored is its recipe, and whatever would be slow to find again.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Result, ensure};
use knobwise_engine::{Arguments, Artifact, Decode, Digest, Handle, Kind, Loader};
use knobwise_frame::{Column, Frame};
use knobwise_learners::{Interval, Model, SharedWork};
use knobwise_numeric::Features;
use knobwise_space::Encoding;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::answers::{Answers, Lookup};
use super::knowledge::{Knowledge, once};
use super::method::{LearnerMethod, is_on_logarithm};
use super::tuning::Scope;
use super::{first_version, training};
use crate::data::dataset::{Dataset, Measured};

pub static MODEL: Kind = Kind::of::<Fitted>("model");

pub struct Fitted {
    sample: Handle<Dataset>,
    recipe: Recipe,
    model: OnceLock<Box<dyn Model>>,
    lookup: OnceLock<Lookup>,
    pub(super) knowledge: Knowledge,
}

/// The method of a model whose costly part is the [`Answers`] of an outside program.
const OUTSIDE: &str = "command";

/// The order of the fields is part of the cache's format.
#[derive(Serialize, Deserialize)]
struct Recipe {
    method: String,
    /// Without it, a new version would give the same digest, and stale scores would be reused.
    version: u32,
    /// A JSON object.
    settings: String,
    seed: u64,
    tuning: Option<Scope>,
    train_rows: usize,
    description: String,
    costly_part: Vec<u8>,
}

/// All measured rows of some data in the encodings last asked for, for the cells that test on them.
#[derive(Default)]
struct TestRows(Mutex<Vec<(Encoding, Arc<Measured>)>>);

impl Fitted {
    pub(super) fn new(
        sample: Handle<Dataset>,
        method: &LearnerMethod,
        settings: &Arguments,
        seed: u64,
        tuning: Option<Scope>,
    ) -> Result<Self> {
        let rows = training::rows(&sample)?;
        let seed = if method.is_seeded { seed } else { 0 };
        let model = method
            .for_rows(settings, &rows)?
            .fit_sharing(rows.training(seed), &sample.memo::<SharedWork>());
        let mut settings = settings.to_json();
        settings.shift_remove("seed");
        let recipe = Recipe {
            method: method.name.into(),
            version: method.version,
            settings: Value::from(settings).to_string(),
            seed,
            tuning,
            train_rows: rows.target.len(),
            description: model.describe(),
            costly_part: model.costly_part(),
        };
        Ok(Self { model: model.into(), ..Self::of(sample, recipe) })
    }

    fn of(sample: Handle<Dataset>, recipe: Recipe) -> Self {
        let (model, lookup, knowledge) = Default::default();
        Self { sample, recipe, model, lookup, knowledge }
    }

    pub(crate) fn outside(sample: Handle<Dataset>, train_rows: usize, answers: &Answers) -> Self {
        let recipe = Recipe {
            method: OUTSIDE.into(),
            version: 1,
            settings: "{}".into(),
            seed: 0,
            tuning: None,
            train_rows,
            description: format!("{} predictions of an outside program", answers.values.len()),
            costly_part: postcard::to_stdvec(answers).expect("answers serialize"),
        };
        Self::of(sample, recipe)
    }

    fn lookup(&self) -> Result<&Lookup> {
        once(&self.lookup, || {
            Lookup::new(&self.sample, postcard::from_bytes(&self.recipe.costly_part)?)
        })
    }

    /// What it learnt from. It predicts features in this dataset's encoding.
    pub fn sample(&self) -> &Handle<Dataset> {
        &self.sample
    }

    pub(crate) fn train_rows(&self) -> usize {
        self.recipe.train_rows
    }

    fn settings(&self) -> Result<(LearnerMethod, Arguments)> {
        ensure!(
            self.recipe.method != OUTSIDE,
            "only the predictions of an outside program are known, not its model; use one of `learn`"
        );
        let mut method = *LearnerMethod::named(&self.recipe.method)?;
        let mut settings = serde_json::from_str(&self.recipe.settings)?;
        if self.recipe.version == 1 {
            first_version::restore(&mut method, &mut settings);
        }
        ensure!(
            method.version == self.recipe.version,
            "the model is of another version of `{}`; run the study again",
            method.name
        );
        Ok((method, method.settings(settings)?))
    }

    pub(crate) fn is_on_logarithm(&self) -> Result<bool> {
        Ok(is_on_logarithm(&self.settings()?.1))
    }

    pub(crate) fn model(&self) -> Result<&dyn Model> {
        if let Some(model) = self.model.get() {
            return Ok(model.as_ref());
        }
        let ((method, settings), rows) = (self.settings()?, training::rows(&self.sample)?);
        let (learner, training) =
            (method.for_rows(&settings, &rows)?, rows.training(self.recipe.seed));
        let rebuild = || match &self.recipe.costly_part[..] {
            [] => learner.fit_sharing(training, &self.sample.memo::<SharedWork>()),
            costly_part => learner.rebuild(training, costly_part),
        };
        Ok(self.model.get_or_init(rebuild).as_ref())
    }

    /// With a `level`, the bounds are the learner's own, which [`Self::stated`] widens. Without
    /// one, they equal the prediction.
    pub(crate) fn predict(&self, features: &Features, level: Option<f64>) -> Result<Vec<Interval>> {
        if self.recipe.method == OUTSIDE && level.is_none() {
            return Ok(self
                .lookup()?
                .predict(features)?
                .into_iter()
                .map(Interval::exactly)
                .collect());
        }
        let (model, method) = (self.model()?, &self.recipe.method);
        let intervals = match level {
            None => model.predict(features).into_iter().map(Interval::exactly).collect(),
            Some(level) => model.intervals(features, level).ok_or_else(|| {
                anyhow::anyhow!("`{method}` does not say how sure it is; learn with `auto` or `gaussian-process`")
            })?,
        };
        ensure!(
            intervals.iter().all(|row| row.low.is_finite() && row.high.is_finite()),
            "the predictions of `{method}` overflow; scale the options with `encode`, or use `auto`"
        );
        Ok(intervals)
    }

    /// Every measured row of the sample's data, in the model's encoding.
    pub(crate) fn all_rows(&self) -> Result<Arc<Measured>> {
        const MOST_ENCODINGS: usize = 3;
        let memo = Dataset::origin(&self.sample).memo::<TestRows>();
        let mut known = memo.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, rows)) =
            known.iter().find(|(encoding, _)| encoding == self.sample.encoding())
        {
            return Ok(rows.clone());
        }
        let rows = Arc::new(self.sample.take(self.sample.all_rows())?);
        known.insert(0, (self.sample.encoding().clone(), rows.clone()));
        known.truncate(MOST_ENCODINGS);
        Ok(rows)
    }

    /// The rows that the parameter `test` names, as positions in [`Self::all_rows`].
    pub(crate) fn test_positions(&self, params: &Arguments) -> Result<Vec<u32>> {
        let (all, test) = (self.all_rows()?, params.get::<String>("test"));
        let mut sampled = self.sample.measured_rows()?.into_iter().peekable();
        let is_tested = |&(_, row): &(u32, &u32)| {
            let is_sampled = sampled.next_if_eq(row).is_some();
            test == "all" || is_sampled == (test == "sample")
        };
        Ok((0..).zip(&all.rows).filter(is_tested).map(|(position, _)| position).collect())
    }

    /// Says how its settings were tuned, if they were. The tables made straight from it have this column.
    pub(crate) fn tuning_column(&self, rows: usize) -> Option<Column> {
        self.recipe.tuning.map(|scope| scope.column(rows))
    }
}

impl Artifact for Fitted {
    fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(&(self.sample.digest(), &self.recipe)).expect("a recipe serializes")
    }

    fn frame(&self) -> Result<Frame> {
        let settings: Map<String, Value> = serde_json::from_str(&self.recipe.settings)?;
        let shown = |(name, value): (&String, &Value)| match value {
            Value::String(word) => format!("{name}: {word}"),
            other => format!("{name}: {other}"),
        };
        let columns = [
            Column::new("method", [&*self.recipe.method]),
            Column::new("settings", [&*settings.iter().map(shown).collect::<Vec<_>>().join(", ")]),
            Column::new("train_rows", [self.recipe.train_rows]),
            Column::new("model", [&*self.recipe.description]),
        ];
        Ok(Frame::new(columns.into_iter().chain(self.tuning_column(1)).collect())?)
    }
}

impl Decode for Fitted {
    const TAG: &'static str = "model";

    fn decode(bytes: &[u8], loader: &Loader) -> Result<Self> {
        let (sample, recipe): (Digest, _) = postcard::from_bytes(bytes)?;
        Ok(Self::of(loader.load(sample)?, recipe))
    }
}

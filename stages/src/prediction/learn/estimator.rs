//! The learners of `learn`, on a caller's own columns.

mod inputs;

use anyhow::Result;
use knobwise_engine::{Arguments, Param};
use knobwise_frame::Column;
use knobwise_learners::{Caution, Extent, Interval, Model};
use knobwise_numeric::{Features, Random};
use knobwise_wording::{Message, message, quoted, require, suggestion};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::knowledge::COMPARED;
use super::method::LearnerMethod;
use super::{METHODS, Settings};
use crate::data::dataset::Measured;
use inputs::Input;

/// A model of plain columns. Numbers count as they are, and each text gets a column of its own.
/// An empty entry is an inactive option. Every row counts, also one that repeats another.
///
/// ```
/// use knobwise_frame::Column;
/// use knobwise_stages::prediction::learn::Estimator;
///
/// let options = vec![Column::new("codec", ["a", "a", "b", "b"])];
/// let model = Estimator::fit("cart", Default::default(), options, vec![1.0, 1.0, 5.0, 5.0])?;
/// assert_eq!(model.predict(&[Column::new("codec", ["b"])], None)?.rows[0].predicted, 5.0);
/// # anyhow::Ok(())
/// ```
pub struct Estimator {
    recipe: Recipe,
    rows: Measured,
    model: Box<dyn Model>,
}

pub struct Estimates {
    /// Without a level, the bounds equal the prediction.
    pub rows: Vec<Interval>,
    /// Of texts that no training row has.
    pub warnings: Vec<Message>,
}

/// Like a stored model, it is the way to fit it again.
#[derive(Serialize, Deserialize)]
struct Recipe {
    method: String,
    version: u32,
    #[serde(with = "super::settings::as_text")]
    settings: Settings,
    seed: u64,
    inputs: Vec<Input>,
    columns: Vec<Column>,
    target: Vec<f64>,
    saved_state: Vec<u8>,
}

fn learner(name: &str) -> Result<&'static LearnerMethod, Message> {
    let advice = || suggestion(name, METHODS.iter().map(|method| method.name));
    let found = METHODS.iter().copied().find(|method| method.name == name);
    found.ok_or_else(|| message!("there is no learner {}", quoted(name)).advise(advice()))
}

impl Estimator {
    /// `method` and `settings` are those of a `learn` step. Null means `none` where that is a choice.
    pub fn fit(
        method: &str,
        mut settings: Map<String, Value>,
        columns: Vec<Column>,
        target: Vec<f64>,
    ) -> Result<Self> {
        let method = learner(method)?;
        let seed = Map::from_iter(settings.shift_remove_entry("seed"));
        let seed = Arguments::from_json(&[Param::seed()], &seed)?.to_json()["seed"].as_u64();
        for Param { name, accepts, .. } in method.builder.declared().0 {
            if settings.get(name) == Some(&Value::Null) && accepts.choices().contains(&"none") {
                settings[name] = "none".into();
            }
        }
        if let Some(row) = target.iter().position(|value| !value.is_finite()) {
            let fault =
                message!("the target is {} at index {row}", target[row]; "leave out such rows");
            return Err(fault.into());
        }
        Self::of(Recipe {
            method: method.name.into(),
            version: method.version,
            settings: method.complete(&Settings(settings))?,
            seed: seed.filter(|_| method.is_seeded).unwrap_or(0),
            inputs: columns.iter().map(Input::of).collect(),
            columns,
            target,
            saved_state: Vec::new(),
        })
    }

    fn of(mut recipe: Recipe) -> Result<Self> {
        let features = inputs::features(&recipe.inputs, &recipe.columns)?.features;
        require!(
            features.rows() == recipe.target.len(),
            "there are {} rows, but the target has {}",
            features.rows(),
            recipe.target.len()
        );
        let rows = Measured { rows: Vec::new(), features, target: recipe.target.clone() };
        let learner = learner(&recipe.method)?.for_rows(&recipe.settings, &rows)?;
        let model = match &recipe.saved_state[..] {
            [] => learner.fit(rows.training(recipe.seed)),
            saved_state => learner.restore(rows.training(recipe.seed), saved_state),
        };
        recipe.saved_state = model.saved_state();
        Ok(Self { recipe, rows, model })
    }

    /// `columns` are those of the training, in their order. With a `level`, the bounds are meant to
    /// hold that share of new measurements, and the rows stand for the space that they lie in. A
    /// bound that the model cannot know is infinite.
    pub fn predict(&self, columns: &[Column], level: Option<f64>) -> Result<Estimates> {
        let coded = inputs::features(&self.recipe.inputs, columns)?;
        let mut rows = match level {
            _ if coded.features.rows() == 0 => Vec::new(),
            None => {
                self.model.predict(&coded.features).into_iter().map(Interval::exactly).collect()
            }
            Some(level) => self.intervals(&coded.features, level)?,
        };
        require!(
            rows.iter().all(|row| row.predicted.is_finite()),
            "the predictions of `{}` overflow", self.recipe.method; "scale the columns, or use `auto`"
        );
        if level.is_some() {
            let is_unseen = Extent::new(&self.rows.features).unseen(&coded.features);
            for row in (0..rows.len()).filter(|&row| is_unseen[row]).chain(coded.unknown_rows) {
                (rows[row].low, rows[row].high) = (f64::NEG_INFINITY, f64::INFINITY);
            }
        }
        Ok(Estimates { rows, warnings: coded.warnings })
    }

    fn intervals(&self, features: &Features, level: f64) -> Result<Vec<Interval>> {
        require!(0.0 < level && level < 1.0, "the level is {level}"; "give one between 0 and 1");
        let mut intervals = self.model.intervals(features, level).ok_or_else(|| {
            message!("`{}` does not say how sure it is", self.recipe.method; "learn with `auto` or `gaussian-process`")
        })?;
        let mut compared = (0..features.rows() as u32).collect();
        Random::new(0, "compared").thin(&mut compared, COMPARED);
        Caution::new(self.rows.training(0), &features.take(&compared))
            .widen(features, &mut intervals);
        Ok(intervals)
    }

    /// One line for people: a formula, or what was chosen.
    pub fn describe(&self) -> String {
        self.model.describe()
    }

    /// They hold the training rows.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.recipe).expect("a recipe serializes")
    }

    /// Gives the same predictions, or an error if the learner has changed since.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let recipe: Recipe = postcard::from_bytes(bytes).map_err(
            |error| message!("the saved model cannot be read ({error})"; "fit it again"),
        )?;
        require!(
            learner(&recipe.method)?.version == recipe.version,
            "the model is of another version of `{}`", recipe.method; "fit it again"
        );
        Self::of(recipe)
    }
}

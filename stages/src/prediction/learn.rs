//! `learn`: fits a model to the measured rows of a sample.

mod answers;
mod first_version;
mod fitted;
mod gaussian;
mod kernels;
mod knowledge;
mod linear;
mod method;
mod neighbours;
mod training;
mod trees;
mod tuning;

use anyhow::{Result, ensure};
use knobwise_engine::{Arguments, Cell, Declaration, Kind, Method, Output, Param, Registry};

pub(crate) use answers::Answers;
pub use fitted::{Fitted, MODEL};
pub(crate) use knowledge::evenly_drawn;
pub(crate) use method::LearnerMethod;
pub(crate) use training::failures;
pub(crate) use tuning::{Candidates, Scope, TUNING, Tuning};

use crate::data::dataset::{DATA, Dataset, SAMPLE};

/// The default first.
pub(crate) static METHODS: &[&LearnerMethod] = &[
    &gaussian::AUTO,
    &gaussian::GAUSSIAN_PROCESS,
    &trees::RANDOM_FOREST,
    &trees::CART,
    &trees::GRADIENT_BOOSTING,
    &linear::INFLUENCE_MODEL,
    &linear::RIDGE,
    &linear::LASSO,
    &neighbours::KNN,
    &kernels::SVR,
    &kernels::KERNEL_RIDGE,
];

pub(crate) static MEASURED: [&Kind; 2] = [&SAMPLE, &DATA];
static TUNED: [&Kind; 1] = [&TUNING];
pub(crate) static FITTED: [&Kind; 1] = [&MODEL];

pub fn register(registry: &mut Registry) {
    for method in METHODS {
        registry.add(Learn(method));
    }
}

struct Learn(&'static LearnerMethod);

impl Learn {
    fn is_default(&self) -> bool {
        self.0.name == METHODS[0].name
    }

    /// Given a tuning, the default fits whichever method was tuned, so their versions count too.
    fn version(&self) -> u32 {
        let tunable = METHODS.iter().filter(|method| self.is_default() && method.grid.is_some());
        self.0.version + tunable.map(|method| method.version - 1).sum::<u32>()
    }

    /// The tuned method, with the tuned settings in place of their defaults.
    fn adopt(
        &self,
        own: &Arguments,
        tuning: &Tuning,
    ) -> Result<(&'static LearnerMethod, Arguments)> {
        let method = LearnerMethod::named(&tuning.method)?;
        ensure!(
            self.is_default() || method.name == self.0.name,
            "the settings were tuned for `{}`, not `{}`; leave `method` out",
            method.name,
            self.0.name
        );
        let (mut settings, defaults) = (own.to_json(), method.settings(Default::default())?);
        for (name, value) in tuning.chosen() {
            let replaced = settings.insert(name.clone(), value);
            ensure!(
                replaced.is_none_or(|own| own == *defaults.value(&name)),
                "`{name}` is set here, but also tuned; remove it from one place"
            );
        }
        Ok((method, method.settings(settings)?))
    }
}

impl Method for Learn {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let about = "Fits a model to the measured rows, with the settings that a `tune` step chose if one is given.";
        let declaration = Declaration::new("learn", about)
            .reported(&crate::sections::PREDICTIONS)
            .method(self.0.name, self.0.about)
            .version(self.version())
            .input(&MEASURED)
            .optional_input(&TUNED)
            .output(&MODEL)
            .params((self.0.params)())
            .params(self.0.is_seeded.then(Param::seed))
            .columns(&["method", "settings", "train_rows", "model", "tuning"]);
        if self.is_default() { declaration.by_default() } else { declaration }
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let sample = cell.input::<Dataset>(0)?;
        let tuning = (cell.members().len() > 1).then(|| cell.input::<Tuning>(1)).transpose()?;
        let (method, settings) = match &tuning {
            Some(tuning) => tuning.refuse_leak(&sample).and(self.adopt(cell.params, tuning))?,
            None => (self.0, cell.params.clone()),
        };
        let seed = if self.0.is_seeded { cell.params.get("seed") } else { 0 };
        let notes = sample.unmeasured_note();
        let scope = tuning.map(|tuning| tuning.scope);
        Ok(Output::new(Fitted::new(sample, method, &settings, seed, scope)?).with_notes(notes))
    }
}

//! `learn`: fits a model to the measured rows of a sample.

mod answers;
mod estimator;
mod extra_trees;
mod first_version;
mod fitted;
mod gaussian;
mod kernels;
mod knowledge;
mod linear;
mod method;
mod neighbours;
mod settings;
mod shape;
pub(super) mod training;
mod transfer;
mod trees;
mod tuning;

use anyhow::Result;
use knobwise_engine::{
    Cell, Declaration, Group, Kind, Message, Method, Output, Param, Registry, parameters,
};
use knobwise_wording::{message, require};

pub(crate) use answers::Answers;
pub use estimator::{Estimates, Estimator};
pub use fitted::{Fitted, MODEL};
pub(crate) use knowledge::{drawn_or_solved, evenly_drawn};
pub(crate) use method::LearnerMethod;
pub(crate) use settings::Settings;
pub(crate) use training::failures;
pub(crate) use tuning::{Candidates, Scope, TUNING, Tuning};

use crate::data::dataset::{DATA, Dataset, SAMPLE};
use crate::related;

/// The default first.
pub(crate) static METHODS: &[&LearnerMethod] = &[
    &gaussian::AUTO,
    &gaussian::GAUSSIAN_PROCESS,
    &trees::RANDOM_FOREST,
    &extra_trees::EXTRA_TREES,
    &trees::CART,
    &trees::GRADIENT_BOOSTING,
    &linear::INFLUENCE_MODEL,
    &linear::RIDGE,
    &linear::LASSO,
    &linear::ELASTIC_NET,
    &neighbours::KNN,
    &kernels::SVR,
    &kernels::KERNEL_RIDGE,
];

pub(crate) static MEASURED: [&Kind; 2] = [&SAMPLE, &DATA];
/// A tuning, or related measurements.
static FURTHER: [&Kind; 3] = [&TUNING, &SAMPLE, &DATA];
pub(crate) static FITTED: [&Kind; 1] = [&MODEL];

pub fn register(registry: &mut Registry) {
    for method in METHODS {
        registry.add(Learn(method));
    }
}

fn method_named(name: &str) -> Result<&'static LearnerMethod, Message> {
    let found = METHODS.iter().find(|method| method.name == name);
    found
        .copied()
        .ok_or_else(|| message!("this version has no learner `{name}`"; "run the study again"))
}

parameters! {
    /// Each learner declares its own settings.
    struct Learning {
        settings: Settings = Group::default(),
        seed: Option<u64> = Param::seed(),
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

    /// Whether the second input is a tuning. Otherwise all further ones are related measurements.
    fn is_tuned(&self, cell: &Cell) -> Result<bool> {
        let further = &cell.members()[1..];
        let is_tuned = further.iter().any(|input| *input.kind() == TUNING);
        require!(
            !is_tuned || further.len() == 1,
            "from" => "a tuning cannot stand beside another one, or beside related measurements"; "keep one tuning, or only the related measurements"
        );
        require!(
            is_tuned || further.is_empty() || self.is_default(),
            "method" => "`{}` cannot use related measurements", self.0.name; "use `auto`, or read only the sample"
        );
        Ok(is_tuned)
    }

    /// The tuned method, with the tuned settings in place of their defaults.
    fn adopt(
        &self,
        mut settings: Settings,
        tuning: &Tuning,
    ) -> Result<(&'static LearnerMethod, Settings)> {
        let method = method_named(&tuning.method)?;
        require!(
            self.is_default() || method.name == self.0.name,
            "method" => "the settings were tuned for `{}`, not `{}`", method.name, self.0.name;
            "leave `method` out"
        );
        let (defaults, chosen) = (method.complete(&Settings::default())?, tuning.chosen());
        for Param { name, .. } in method.builder.declared().0 {
            let Some(tuned) = chosen.0.get(name) else { continue };
            if settings
                .0
                .insert(name.into(), tuned.clone())
                .is_some_and(|own| own != defaults.0[name])
            {
                let twice =
                    message!("`{name}` is set here, but also tuned"; "remove it from one place");
                return Err(twice.about(name).into());
            }
        }
        Ok((method, method.complete(&settings)?))
    }
}

impl Method for Learn {
    type Parameters = Learning;

    fn declaration(&self) -> Declaration {
        let about = "Fits a model to the measured rows, with the settings that a `tune` step chose if one is given. Further data are related measurements, which `auto` learns from too.";
        let declaration = Declaration::new("learn", about)
            .reported(&crate::sections::PREDICTIONS)
            .method(self.0.name, self.0.about)
            .version(self.version())
            .input(&MEASURED)
            .optional_input(&FURTHER)
            .more_inputs()
            .output(&MODEL)
            .columns(&["method", "settings", "train_rows", "model", "tuning"]);
        if self.is_default() { declaration.by_default() } else { declaration }
    }

    fn parameters(&self) -> Group {
        let settings = self.0.builder.declared().0;
        Group(settings.into_iter().chain(self.0.is_seeded.then(Param::seed)).collect())
    }

    fn check_inputs(&self, cell: &Cell, _: Learning) -> Result<()> {
        self.is_tuned(cell).map(drop)
    }

    fn run(&self, cell: &Cell, Learning { settings, seed }: Learning) -> Result<Output> {
        let sample = cell.input::<Dataset>(0)?;
        let tuning = self.is_tuned(cell)?.then(|| cell.input::<Tuning>(1)).transpose()?;
        let (method, settings) = match &tuning {
            Some(tuning) => tuning.refuse_leak(&sample).and(self.adopt(settings, tuning))?,
            None => (self.0, settings),
        };
        let seed = seed.unwrap_or(0);
        let related = related::inputs(cell)?;
        let notes = sample.unmeasured_note().into_iter().chain(transfer::vet(&sample, &related)?);
        let scope = tuning.map(|tuning| tuning.scope);
        Ok(Output::new(Fitted::new(sample, related, method, settings, seed, scope)?)
            .with_notes(notes))
    }
}

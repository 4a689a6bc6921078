//! The built-in systems. `load` offers them too, so that one step can hold real and made-up ones.

use anyhow::Result;
use knobwise_data::{SYSTEMS, System};
use knobwise_engine::{Cell, Declaration, Method, Output, Param, Type, parameters};
use knobwise_wording::Message;

use super::dataset::Dataset;
use super::load;
use super::synthesize::{self, Noise, synthesize};

const ABOUT: &str = "One of six small built-in systems, measured completely.";

static NAMES: [&str; SYSTEMS.len()] = {
    let (mut names, mut index) = ([""; SYSTEMS.len()], 0);
    while index < names.len() {
        names[index] = SYSTEMS[index].name;
        index += 1;
    }
    names
};

parameters! {
    pub(super) struct Synthesized {
        noise: Noise = Noise::declared(),
        system: String = which_system(),
        target: String = which_property(),
    }

    pub(super) struct Loaded {
        noise: Noise = Noise::declared(),
        name: String = which_system(),
        target: String = which_property(),
    }
}

fn which_system() -> Param {
    Type::Choice(&NAMES).about("Which system.").required()
}

fn which_property() -> Param {
    Type::Text
        .about("Its property, named for the shape of its distribution: `bell`, which all have, `bell_tailed`, `bulks`, `dumbbell` or `irregular`.")
        .default("bell")
}

fn check(system: &str, target: &str) -> Result<(), Message> {
    System::named(system)?.formula(target).map(drop)
}

fn measure(system: &str, target: String, noise: Noise) -> Result<Output> {
    let system = System::named(system)?;
    let (model, formula) = (Dataset::new(system.data()), system.formula(&target)?);
    synthesize(&model, &*model.configurations()?, target, formula, noise)
}

pub(super) struct SynthesizeSystem;

impl Method for SynthesizeSystem {
    type Parameters = Synthesized;

    fn declaration(&self) -> Declaration {
        synthesize::declaration("system", ABOUT).by_default()
    }

    fn check(&self, parameters: &Synthesized) -> Result<(), Message> {
        check(&parameters.system, &parameters.target)
    }

    fn run(&self, _: &Cell, Synthesized { noise, system, target }: Synthesized) -> Result<Output> {
        measure(&system, target, noise)
    }
}

pub(super) struct LoadSystem;

impl Method for LoadSystem {
    type Parameters = Loaded;

    fn declaration(&self) -> Declaration {
        Declaration {
            stage: "load",
            about: load::ABOUT,
            ..synthesize::declaration("built-in", ABOUT)
        }
    }

    fn check(&self, parameters: &Loaded) -> Result<(), Message> {
        check(&parameters.name, &parameters.target)
    }

    fn run(&self, _: &Cell, Loaded { noise, name, target }: Loaded) -> Result<Output> {
        measure(&name, target, noise)
    }
}

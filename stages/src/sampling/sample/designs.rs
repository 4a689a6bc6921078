//! Designs of experiments, meant for numeric options.

use std::collections::BTreeMap;

use knobwise_engine::{Param, Registry, Type, choice, parameters};
use knobwise_expr::Value;
use knobwise_space::{Levels, Terms};
use serde::Deserialize;

use crate::sampling::method::{Amount, SamplingMethod, size};

pub fn register(registry: &mut Registry) {
    registry.add(ONE_FACTOR_AT_A_TIME);
    registry.add(PLACKETT_BURMAN);
    registry.add(BOX_BEHNKEN);
    registry.add(CENTRAL_COMPOSITE);
    registry.add(FULL_FACTORIAL);
    registry.add(D_OPTIMAL);
    registry.add(LATIN_HYPERCUBE);
}

choice! {
    enum Centre { Centre = "centre" }
    enum Regression { Linear = "linear", Interactions = "interactions", Quadratic = "quadratic" }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Base {
    Centre(Centre),
    Given(BTreeMap<String, BaseValue>),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum BaseValue {
    Bool(bool),
    Number(f64),
    Text(String),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum LevelCount {
    Count(usize),
    AllOrShare(String),
}

parameters! {
    struct OneAtATime {
        base: Base = Centre::TYPE
            .or(Type::map(Type::Bool.or(Type::number(..)).or(Type::Text)))
            .about("The values that options keep while another varies. One that is not named keeps its middle value.")
            .default("centre"),
        levels: LevelCount = levels().default(3),
    }

    struct PlackettBurman {
        measurements: Option<usize> = Type::Integer { min: 4, max: 252 }
            .about("The number of rows, such as 9, 27 or 81 with 3 levels. Without it, the fewest that have room for the options."),
        levels: usize = Type::Integer { min: 2, max: 7 }
            .about("How many values of each option it uses: 2, 3, 5 or 7.")
            .default(3),
    }

    struct FullFactorial {
        levels: LevelCount = levels().default("all"),
    }

    struct DOptimal {
        size: Amount = size(),
        terms: Regression = Regression::TYPE
            .about("The regression to plan for: `interactions` adds the products of all pairs of options, and `quadratic` also their squares.")
            .default("linear"),
        seed: u64 = Param::seed(),
    }

    struct LatinHypercube {
        size: Amount = size(),
        seed: u64 = Param::seed(),
    }
}

const ONE_FACTOR_AT_A_TIME: SamplingMethod<OneAtATime> = SamplingMethod {
    declare: |stage| {
        let about = "A base point, and each option's other values with the rest at the base.";
        stage.method("one-factor-at-a-time", about).quick()
    },
    draw: |request, OneAtATime { base, levels }| {
        let base = match &base {
            Base::Centre(Centre::Centre) => Vec::new(),
            Base::Given(given) => {
                given.iter().map(|(name, value)| (name.as_str(), value.into())).collect()
            }
        };
        request.sampler.one_factor_at_a_time(&base, levels.into())
    },
};

const PLACKETT_BURMAN: SamplingMethod<PlackettBurman> = SamplingMethod {
    declare: |stage| {
        let about =
            "A screening design in which any two options show every pair of levels equally often.";
        stage.method("plackett-burman", about).quick()
    },
    draw: |request, PlackettBurman { measurements, levels }| {
        request.sampler.plackett_burman(measurements, levels)
    },
};

const BOX_BEHNKEN: SamplingMethod<()> = SamplingMethod {
    declare: |stage| {
        let about = "The four corners of every pair of options with the rest at their centres, and the centre.";
        stage.method("box-behnken", about)
    },
    draw: |request, ()| request.sampler.box_behnken(),
};

const CENTRAL_COMPOSITE: SamplingMethod<()> = SamplingMethod {
    declare: |stage| {
        stage.method(
            "central-composite",
            "The centre, both ends of each option's range, and a cube inscribed in them.",
        )
    },
    draw: |request, ()| request.sampler.central_composite(),
};

const FULL_FACTORIAL: SamplingMethod<FullFactorial> = SamplingMethod {
    declare: |stage| {
        stage.method("full-factorial", "Every valid combination of the chosen values.")
    },
    draw: |request, FullFactorial { levels }| request.sampler.full_factorial(levels.into()),
};

const D_OPTIMAL: SamplingMethod<DOptimal> = SamplingMethod {
    declare: |stage| {
        stage.method(
            "d-optimal",
            "The valid configurations that best determine a regression's coefficients.",
        )
    },
    draw: |request, DOptimal { size, terms, seed }| {
        let terms = match terms {
            Regression::Linear => Terms::Linear,
            Regression::Interactions => Terms::Interactions,
            Regression::Quadratic => Terms::Quadratic,
        };
        request.sampler.d_optimal(request.size(size), terms, seed)
    },
};

const LATIN_HYPERCUBE: SamplingMethod<LatinHypercube> = SamplingMethod {
    declare: |stage| {
        stage.method(
            "latin-hypercube",
            "Random configurations that use each option's values evenly.",
        )
    },
    draw: |request, LatinHypercube { size, seed }| {
        request.sampler.latin_hypercube(request.size(size), seed)
    },
};

impl<'a> From<&'a BaseValue> for Value<'a> {
    fn from(value: &'a BaseValue) -> Self {
        match value {
            BaseValue::Bool(value) => Self::Bool(*value),
            BaseValue::Number(value) => Self::Number(*value),
            BaseValue::Text(text) => Self::Text(text),
        }
    }
}

fn percent(text: &str) -> Option<f64> {
    let percent = text.strip_suffix('%')?.trim().parse().ok()?;
    (percent > 0.0 && percent <= 100.0).then_some(percent)
}

fn levels() -> Param {
    let normalize = |value: &serde_json::Value| match value.as_str().and_then(percent) {
        Some(percent) => Ok(format!("{percent}%").into()),
        None => Err(format!(
            "expected a whole number from 2, `all`, or a share such as `50%`, found {value}"
        )),
    };
    let share = Type::Custom { description: "a share (`50%`)", normalize };
    let about = "How many of each option's values to use. They are spread evenly from the least to the greatest.";
    Type::Integer { min: 2, max: u32::MAX.into() }.or(Type::Choice(&["all"])).or(share).about(about)
}

impl From<LevelCount> for Levels {
    fn from(levels: LevelCount) -> Self {
        match levels {
            LevelCount::Count(count) => Self::Count(count),
            LevelCount::AllOrShare(text) => percent(&text).map_or(Self::All, Self::Percent),
        }
    }
}

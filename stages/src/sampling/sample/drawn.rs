//! The methods that draw as many configurations as they are asked for.

use knobwise_engine::{Param, Registry, Type, choice, parameters};
use knobwise_space::{Choice, Counters, Distribution, Error};
use knobwise_wording::message;

use crate::sampling::method::{Amount, SamplingMethod, size};

pub fn register(registry: &mut Registry) {
    registry.add(ALL);
    registry.add(RANDOM);
    registry.add(SOLVER);
    registry.add(DISTANCE);
    registry.add(DIVERSIFIED_DISTANCE);
}

choice! {
    enum Shape { Uniform = "uniform", Binomial = "binomial", Geometric = "geometric" }
    enum Chooser { Uniform = "uniform", Solver = "solver" }
    enum Order { Seeded = "seeded", Fixed = "fixed" }
    enum Scope { PerDistance = "per-distance", Global = "global" }
}

parameters! {
    struct Random {
        size: Amount = size(),
        seed: u64 = Param::seed(),
    }

    struct Solver {
        size: Amount = size(),
        order: Order = Order::TYPE
            .about("Whether `seed` says which options change first, or the search tries \"off\" and low values in one fixed order.")
            .default("seeded"),
        randomize: bool = Type::Bool
            .about("Decides the options in a new random order for each configuration.")
            .default(false),
        seed: u64 = Param::seed(),
    }

    struct Distance {
        size: Amount = size(),
        distribution: Shape = distribution(),
        choice: Chooser = choice(),
        seed: u64 = Param::seed(),
    }

    struct Diversified {
        size: Amount = size(),
        distribution: Shape = distribution(),
        choice: Chooser = choice(),
        counters: Scope = Scope::TYPE
            .about("Whether an option's uses are counted within each distance or over the whole sample.")
            .default("per-distance"),
        seed: u64 = Param::seed(),
    }
}

const ALL: SamplingMethod<()> = SamplingMethod {
    declare: |stage| stage.method("all", "Every valid configuration."),
    draw: |request, ()| request.sampler.all(),
};

const RANDOM: SamplingMethod<Random> = SamplingMethod {
    declare: |stage| {
        let about = "Exactly uniform, also in a space too large to list; a range is uniform on its scale, and `when` does not favour its condition. A larger sample holds the smaller one of the same seed.";
        stage.method("random", about).by_default()
    },
    draw: |request, Random { size, seed }| request.sampler.random(request.size(size), seed),
};

const SOLVER: SamplingMethod<Solver> = SamplingMethod {
    declare: |stage| {
        stage.method("solver", "A solver's first solutions, which lie close together.").version(2)
    },
    draw: |request, Solver { size, order, randomize, seed }| match (randomize, order) {
        (true, Order::Fixed) => Err(Error::from(message!(
            "order" => "`order: fixed` contradicts `randomize: true`"; "remove one of them"
        ))),
        (false, Order::Fixed) => request.sampler.first_rows(request.size(size)),
        (true, Order::Seeded) => request.sampler.randomized_solver(request.size(size), seed),
        (false, Order::Seeded) => request.sampler.solver(request.size(size), seed),
    },
};

const DISTANCE: SamplingMethod<Distance> = SamplingMethod {
    declare: |stage| {
        stage.method(
            "distance",
            "Draws a number of selected options, then a configuration with that many.",
        )
    },
    draw: |request, Distance { size, distribution, choice, seed }| {
        request.sampler.distance(request.size(size), seed, distribution.into(), choice.into())
    },
};

const DIVERSIFIED_DISTANCE: SamplingMethod<Diversified> = SamplingMethod {
    declare: |stage| {
        stage.method(
            "diversified-distance",
            "As `distance`, but each configuration selects the option that has been used least.",
        )
    },
    draw: |request, Diversified { size, distribution, choice, counters, seed }| {
        let counters = match counters {
            Scope::PerDistance => Counters::PerDistance,
            Scope::Global => Counters::Global,
        };
        request.sampler.diversified_distance(
            request.size(size),
            seed,
            distribution.into(),
            choice.into(),
            counters,
        )
    },
};

fn distribution() -> Param {
    let about = "How likely each distance is: `binomial` favours the middle ones and `geometric` the small ones.";
    Shape::TYPE.about(about).default("uniform")
}

fn choice() -> Param {
    let about = "How a configuration is chosen within a distance. `solver` takes one close to the last, as the published method does.";
    Chooser::TYPE.about(about).default("uniform")
}

impl From<Chooser> for Choice {
    fn from(chooser: Chooser) -> Self {
        match chooser {
            Chooser::Uniform => Self::Uniform,
            Chooser::Solver => Self::Solver,
        }
    }
}

impl From<Shape> for Distribution {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Uniform => Self::Uniform,
            Shape::Binomial => Self::Binomial,
            Shape::Geometric => Self::Geometric,
        }
    }
}

//! The methods that draw as many configurations as they are asked for.

use knobwise_engine::{Param, Type};
use knobwise_space::{Counters, Distribution};

use super::{Request, SamplerMethod, size};

pub(super) const METHODS: [SamplerMethod; 5] =
    [ALL, RANDOM, SOLVER, DISTANCE, DIVERSIFIED_DISTANCE];

const ALL: SamplerMethod = SamplerMethod {
    declare: |stage| stage.method("all", "Every valid configuration."),
    draw: |sampler, _| Ok(sampler.all()?),
};

const RANDOM: SamplerMethod = SamplerMethod {
    declare: |stage| {
        stage
            .method("random", "Exactly uniform, also in a space too large to list. A larger sample holds the smaller one of the same seed.")
            .by_default()
            .params([size(), Param::seed()])
    },
    draw: |sampler, request| Ok(sampler.random(request.size()?, request.seed())?),
};

const SOLVER: SamplerMethod = SamplerMethod {
    declare: |stage| {
        let about = "Decides the options in a new random order for each configuration. Only then does `seed` matter.";
        stage.method("solver", "A solver's first solutions, which lie close together.").params([
            size(),
            Param::new("randomize", Type::Bool, about).default(false),
            Param::seed(),
        ])
    },
    draw: |sampler, request| match request.params.get("randomize") {
        true => Ok(sampler.randomized_solver(request.size()?, request.seed())?),
        false => Ok(sampler.solver(request.size()?)?),
    },
};

const DISTANCE: SamplerMethod = SamplerMethod {
    declare: |stage| {
        stage
            .method("distance", "Draws a number of selected options, then uniformly a configuration with that many.")
            .params([size(), distribution(), Param::seed()])
    },
    draw: |sampler, request| {
        Ok(sampler.distance(request.size()?, request.seed(), request.distribution())?)
    },
};

const COUNTERS: [&str; 2] = ["per-distance", "global"];

const DIVERSIFIED_DISTANCE: SamplerMethod = SamplerMethod {
    declare: |stage| {
        let about =
            "Whether an option's uses are counted within each distance or over the whole sample.";
        let counters = Param::new("counters", Type::Choice(&COUNTERS), about).default(COUNTERS[0]);
        stage
            .method("diversified-distance", "As `distance`, but each configuration selects the option that has been used least.")
            .params([size(), distribution(), counters, Param::seed()])
    },
    draw: |sampler, request| {
        let counters =
            request.choice("counters", &COUNTERS, [Counters::PerDistance, Counters::Global]);
        Ok(sampler.diversified_distance(
            request.size()?,
            request.seed(),
            request.distribution(),
            counters,
        )?)
    },
};

const DISTRIBUTIONS: [&str; 3] = ["uniform", "binomial", "geometric"];

fn distribution() -> Param {
    let about = "How likely each distance is: `binomial` favours the middle ones and `geometric` the small ones.";
    Param::new("distribution", Type::Choice(&DISTRIBUTIONS), about).default(DISTRIBUTIONS[0])
}

impl Request<'_> {
    fn distribution(&self) -> Distribution {
        self.choice(
            "distribution",
            &DISTRIBUTIONS,
            [Distribution::Uniform, Distribution::Binomial, Distribution::Geometric],
        )
    }
}

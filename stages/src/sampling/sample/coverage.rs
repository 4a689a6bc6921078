//! The methods whose size follows from what they must cover.

use knobwise_engine::{Param, Registry, choice, parameters};
use knobwise_space::Ties;

use crate::sampling::combinations::t;
use crate::sampling::method::SamplingMethod;

pub fn register(registry: &mut Registry) {
    registry.add(OPTION_WISE);
    registry.add(NEGATIVE_OPTION_WISE);
    registry.add(T_OPTION_WISE);
}

choice! {
    enum Tie { Spread = "spread", First = "first" }
    enum Largest { All = "all", One = "one" }
}

parameters! {
    struct Negative {
        largest: Largest = Largest::TYPE
            .about("Whether to take all configurations of the greatest size, of which alternatives make many, or one.")
            .default("all"),
    }

    struct OptionWise {
        ties: Tie = ties(),
        seed: u64 = Param::seed(),
    }

    struct TWise {
        t: usize = t(),
        ties: Tie = ties(),
        seed: u64 = Param::seed(),
    }
}

const OPTION_WISE: SamplingMethod<OptionWise> = SamplingMethod {
    declare: |stage| {
        stage
            .method(
                "option-wise",
                "The smallest configuration, and a smallest one for each option.",
            )
            .version(2)
    },
    draw: |request, OptionWise { ties, seed }| request.sampler.option_wise(ties.with(seed)),
};

fn ties() -> Param {
    let about = "Which of several equally small configurations to take: any with the same chance, or that with the earliest options and lowest values.";
    Tie::TYPE.about(about).default("spread")
}

impl Tie {
    fn with(self, seed: u64) -> Ties {
        match self {
            Self::Spread => Ties::Spread(seed),
            Self::First => Ties::First,
        }
    }
}

const NEGATIVE_OPTION_WISE: SamplingMethod<Negative> = SamplingMethod {
    declare: |stage| {
        stage.method(
            "negative-option-wise",
            "The largest configurations, and for each optional option the nearest one without it.",
        )
    },
    draw: |request, Negative { largest }| {
        request.sampler.negative_option_wise(largest == Largest::All)
    },
};

const T_OPTION_WISE: SamplingMethod<TWise> = SamplingMethod {
    declare: |stage| {
        stage
            .method(
                "t-option-wise",
                "A smallest configuration for each set of `t` options, as in SPL Conqueror.",
            )
            .version(2)
    },
    draw: |request, TWise { t, ties, seed }| request.sampler.t_option_wise(t, ties.with(seed)),
};

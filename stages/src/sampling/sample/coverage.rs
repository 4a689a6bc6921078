//! The methods whose size follows from what they must cover.

use knobwise_engine::{Param, Registry, Type, choice, parameters};

use crate::sampling::method::SamplingMethod;

pub fn register(registry: &mut Registry) {
    registry.add(OPTION_WISE);
    registry.add(NEGATIVE_OPTION_WISE);
    registry.add(T_OPTION_WISE);
}

choice! {
    enum Largest { All = "all", One = "one" }
}

parameters! {
    struct Negative {
        largest: Largest = Largest::TYPE
            .about("Whether to take all configurations of the greatest size, of which alternatives make many, or one.")
            .default("all"),
    }

    struct TWise {
        t: usize = t(),
    }
}

const OPTION_WISE: SamplingMethod<()> = SamplingMethod {
    declare: |stage| {
        stage.method(
            "option-wise",
            "The smallest configuration, and a smallest one for each option.",
        )
    },
    draw: |request, ()| request.sampler.option_wise(),
};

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
        stage.method(
            "t-option-wise",
            "A smallest configuration for each set of `t` options, as in SPL Conqueror.",
        )
    },
    draw: |request, TWise { t }| request.sampler.t_option_wise(t),
};

pub(super) fn t() -> Param {
    let about = "How many options a combination has. One too large for any to be satisfiable acts as the largest that is.";
    Type::Integer { min: 1, max: 1000 }.about(about).default(2)
}

//! The methods whose size follows from what they must cover.

use knobwise_engine::{Param, Type};
use knobwise_space::Coverage;

use super::SamplerMethod;

pub(super) const METHODS: [SamplerMethod; 4] =
    [OPTION_WISE, NEGATIVE_OPTION_WISE, T_OPTION_WISE, COVERING];

const OPTION_WISE: SamplerMethod = SamplerMethod {
    declare: |stage| {
        stage.method(
            "option-wise",
            "The smallest configuration, and a smallest one for each option.",
        )
    },
    draw: |sampler, _| Ok(sampler.option_wise()?),
};

const NEGATIVE_OPTION_WISE: SamplerMethod = SamplerMethod {
    declare: |stage| {
        let about = "Whether to take all configurations of the greatest size, of which alternatives make many, or one.";
        stage
            .method("negative-option-wise", "The largest configurations, and for each optional option the nearest one without it.")
            .params([Param::new("largest", Type::Choice(&["all", "one"]), about).default("all")])
    },
    draw: |sampler, request| {
        Ok(sampler.negative_option_wise(request.params.value("largest") == "all")?)
    },
};

const T_OPTION_WISE: SamplerMethod = SamplerMethod {
    declare: |stage| {
        stage
            .method(
                "t-option-wise",
                "A smallest configuration for each set of `t` options, as in SPL Conqueror.",
            )
            .params([t()])
    },
    draw: |sampler, request| Ok(sampler.t_option_wise(request.params.get("t"))?),
};

const VALUES: [&str; 2] = ["all", "selected"];

const COVERING: SamplerMethod = SamplerMethod {
    declare: |stage| {
        let about = "Whether combinations are of options both selected and deselected, or of selected ones only.";
        stage
            .method("covering", "A covering array: few configurations that hold every satisfiable combination of `t` values.")
            .params([t(), Param::new("values", Type::Choice(&VALUES), about).default(VALUES[0]), Param::seed()])
    },
    draw: |sampler, request| {
        let coverage = request.choice("values", &VALUES, [Coverage::All, Coverage::Selected]);
        Ok(sampler.covering(request.params.get("t"), coverage, request.seed())?)
    },
};

fn t() -> Param {
    let about = "How many options a combination has. One too large for any to be satisfiable acts as the largest that is.";
    Param::new("t", Type::Integer { min: 1, max: 1000 }, about).default(2)
}

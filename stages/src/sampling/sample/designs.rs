//! Designs of experiments, meant for numeric options.

use knobwise_engine::{Param, Type};
use knobwise_expr::Value as Cell;
use knobwise_space::{Levels, Terms};
use serde_json::Value;

use super::{Request, SamplerMethod, size};

pub(super) const METHODS: [SamplerMethod; 7] = [
    ONE_FACTOR_AT_A_TIME,
    PLACKETT_BURMAN,
    BOX_BEHNKEN,
    CENTRAL_COMPOSITE,
    FULL_FACTORIAL,
    D_OPTIMAL,
    LATIN_HYPERCUBE,
];

const ONE_FACTOR_AT_A_TIME: SamplerMethod = SamplerMethod {
    declare: |stage| {
        let base =
            Type::Choice(&["centre"]).or(Type::map(Type::Bool.or(Type::number(..)).or(Type::Text)));
        let about = "The values that options keep while another varies. One that is not named keeps its middle value.";
        stage
            .method(
                "one-factor-at-a-time",
                "A base point, and each option's other values with the rest at the base.",
            )
            .quick()
            .params([Param::new("base", base, about).default("centre"), levels().default(3)])
    },
    draw: |sampler, request| {
        let given = request.params.value("base").as_object().into_iter().flatten();
        let base: Vec<_> = given.map(|(name, value)| (name.as_str(), cell(value))).collect();
        Ok(sampler.one_factor_at_a_time(&base, request.levels())?)
    },
};

const PLACKETT_BURMAN: SamplerMethod = SamplerMethod {
    declare: |stage| {
        let about = "The number of rows, such as 9, 27 or 81 with 3 levels. Without it, the fewest that have room for the options.";
        stage.method("plackett-burman", "A screening design in which any two options show every pair of levels equally often.").quick().params([
            Param::new("measurements", Type::Integer { min: 4, max: 252 }, about),
            Param::new("levels", Type::Integer { min: 2, max: 7 }, "How many values of each option it uses: 2, 3, 5 or 7.").default(3),
        ])
    },
    draw: |sampler, request| {
        Ok(sampler
            .plackett_burman(request.params.get("measurements"), request.params.get("levels"))?)
    },
};

const BOX_BEHNKEN: SamplerMethod = SamplerMethod {
    declare: |stage| {
        stage.method("box-behnken", "The four corners of every pair of options with the rest at their centres, and the centre.")
    },
    draw: |sampler, _| Ok(sampler.box_behnken()?),
};

const CENTRAL_COMPOSITE: SamplerMethod = SamplerMethod {
    declare: |stage| {
        stage.method(
            "central-composite",
            "The centre, both ends of each option's range, and a cube inscribed in them.",
        )
    },
    draw: |sampler, _| Ok(sampler.central_composite()?),
};

const FULL_FACTORIAL: SamplerMethod = SamplerMethod {
    declare: |stage| {
        stage
            .method("full-factorial", "Every valid combination of the chosen values.")
            .params([levels().default("all")])
    },
    draw: |sampler, request| Ok(sampler.full_factorial(request.levels())?),
};

const TERMS: [&str; 3] = ["linear", "interactions", "quadratic"];

const D_OPTIMAL: SamplerMethod = SamplerMethod {
    declare: |stage| {
        let about = "The regression to plan for: `interactions` adds the products of all pairs of options, and `quadratic` also their squares.";
        stage
            .method(
                "d-optimal",
                "The valid configurations that best determine a regression's coefficients.",
            )
            .params([
                size(),
                Param::new("terms", Type::Choice(&TERMS), about).default(TERMS[0]),
                Param::seed(),
            ])
    },
    draw: |sampler, request| {
        let terms =
            request.choice("terms", &TERMS, [Terms::Linear, Terms::Interactions, Terms::Quadratic]);
        Ok(sampler.d_optimal(request.size()?, terms, request.seed())?)
    },
};

const LATIN_HYPERCUBE: SamplerMethod = SamplerMethod {
    declare: |stage| {
        stage
            .method(
                "latin-hypercube",
                "Random configurations that use each option's values evenly.",
            )
            .params([size(), Param::seed()])
    },
    draw: |sampler, request| Ok(sampler.latin_hypercube(request.size()?, request.seed())?),
};

fn cell(value: &Value) -> Cell<'_> {
    match value {
        Value::Bool(value) => Cell::Bool(*value),
        Value::String(text) => Cell::Text(text),
        _ => value.as_f64().map_or(Cell::Null, Cell::Number),
    }
}

fn percent(value: &Value) -> Option<f64> {
    let percent = value.as_str()?.strip_suffix('%')?.trim().parse().ok()?;
    (percent > 0.0 && percent <= 100.0).then_some(percent)
}

fn levels() -> Param {
    let normalize = |value: &Value| match percent(value) {
        Some(percent) => Ok(format!("{percent}%").into()),
        None => Err(format!(
            "expected a whole number from 2, `all`, or a share such as `50%`, found {value}"
        )),
    };
    let share = Type::Custom { description: "a share (`50%`)", normalize };
    let accepts =
        Type::Integer { min: 2, max: u32::MAX.into() }.or(Type::Choice(&["all"])).or(share);
    Param::new(
        "levels",
        accepts,
        "How many of each option's values to use. They are spread evenly from the least to the greatest.",
    )
}

impl Request<'_> {
    fn levels(&self) -> Levels {
        let value = self.params.value("levels");
        let count = value.as_u64().map(|count| Levels::Count(count as usize));
        count.or(percent(value).map(Levels::Percent)).unwrap_or(Levels::All)
    }
}

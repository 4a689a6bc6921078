//! Covering arrays.

use knobwise_engine::{Param, Registry, choice, parameters};
use knobwise_space::Coverage;

use super::coverage::t;
use crate::sampling::method::SamplingMethod;

pub fn register(registry: &mut Registry) {
    registry.add(COVERING);
}

choice! {
    enum Values { All = "all", Selected = "selected" }
}

parameters! {
    struct Covering {
        t: usize = t(),
        values: Values = Values::TYPE
            .about("Whether combinations are of options both selected and deselected, or of selected ones only.")
            .default("all"),
        seed: u64 = Param::seed(),
    }
}

const COVERING: SamplingMethod<Covering> = SamplingMethod {
    declare: |stage| {
        let about = "A covering array: few configurations that hold every satisfiable combination of `t` values.";
        stage.method("covering", about)
    },
    draw: |request, Covering { t, values, seed }| {
        let coverage = match values {
            Values::All => Coverage::All,
            Values::Selected => Coverage::Selected,
        };
        request.sampler.covering(t, coverage, seed)
    },
};

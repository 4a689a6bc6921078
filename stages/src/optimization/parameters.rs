//! The parameters of `optimize`.

use std::collections::BTreeMap;

use knobwise_engine::{Nested, Param, Type, parameters};

use super::problem::Combine;
use crate::goals::Goals;
use crate::outside::Measuring;

parameters! {
    pub(super) struct Optimizing {
        pub budget: usize = Type::Integer { min: 1, max: 10_000 }
            .about("How many configurations to try. A higher budget continues the same sequence.")
            .required(),
        pub goals: Goals = Goals::declared(),
        pub baseline: Option<BTreeMap<String, String>> = Type::map(Type::Text)
            .about("The values that you use today. It is the first trial, and is measured again beside the winner."),
        pub measure: Nested<Measuring> = Type::Fields(Measuring::declared().with("machine", without_default).0)
            .about("The parameters of `measure`. Without them, the input is a table of measurements that is replayed."),
        pub combine: Combine = Combine::TYPE
            .about("How the values of several contexts become one.")
            .default("geometric-mean"),
        pub confirm: usize = Type::Integer { min: 0, max: 100_000 }
            .about("How often the winner and the baseline are measured again at the end; 0 for not at all.")
            .default(10),
        pub seed: u64 = Param::seed(),
    }
}

/// So that the key of a search does not name this host, and an archive's can name another.
fn without_default(parameter: Param) -> Param {
    Param::new(parameter.name, parameter.accepts, parameter.about)
}

use knobwise_discovery::Syflow;
use knobwise_engine::{Param, Type};

use super::DiscoveryMethod;

pub(super) const METHOD: DiscoveryMethod = DiscoveryMethod {
    declare: |shared| {
        let default = Syflow::default();
        shared
            .method("syflow", "Learns each rule by gradient ascent on the divergence between two normalising flows. Its result depends on the seed, and `beyond_chance` says which rules the measurements bear out.")
            .version(2)
            .params([
                Param::new("lambda", Type::number(0.0..=1000.0), "The reward for differing from the earlier subgroups.").default(default.lambda),
                Param::new("epochs", Type::Integer { min: 4, max: 1_000_000 }, "The updates per subgroup, half of the flows and half of the rule.").default(default.epochs),
                Param::new(
                    "grid",
                    Type::Integer { min: 16, max: 100_000_000 },
                    "The most values of the target at which the flows are evaluated. With at least as many as rows, nothing is rounded.",
                )
                .default(default.grid),
            ])
    },
    excludes_chance: false,
    build: |params, _| {
        Ok(Box::new(Syflow {
            subgroups: params.get("subgroups"),
            gamma: params.get("gamma"),
            lambda: params.get("lambda"),
            epochs: params.get("epochs"),
            grid: params.get("grid"),
            seed: params.get("seed"),
        }))
    },
};

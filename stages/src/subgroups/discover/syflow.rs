//! `discover` by gradient ascent.

use knobwise_discovery::{Discoverer, Syflow};
use knobwise_engine::{Declaration, Type, parameters};
use knobwise_wording::Message;

use super::method::{DiscoveryMethod, Shared};

parameters! {
    pub(super) struct GradientAscent {
        shared: Shared = Shared::declared(),
        lambda: f64 = Type::number(0.0..=1000.0)
            .about("The reward for differing from the earlier subgroups.")
            .default(Syflow::default().lambda),
        epochs: usize = Type::Integer { min: 4, max: 1_000_000 }
            .about("The updates per subgroup, half of the flows and half of the rule.")
            .default(Syflow::default().epochs),
        grid: usize = Type::Integer { min: 16, max: 100_000_000 }
            .about("The most values of the target at which the flows are evaluated. With at least as many as rows, nothing is rounded.")
            .default(Syflow::default().grid),
    }
}

impl DiscoveryMethod for GradientAscent {
    const EXCLUDES_CHANCE: bool = false;

    fn declare(shared: Declaration) -> Declaration {
        shared
            .method("syflow", "Learns each rule by gradient ascent on the divergence between two normalising flows. Its result depends on the seed, and `beyond_chance` says which rules the measurements bear out.")
            .version(3)
    }

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn build(&self, _: bool) -> Result<Box<dyn Discoverer>, Message> {
        let Self { shared: Shared { subgroups, weighting, seed, .. }, lambda, epochs, grid } =
            *self;
        Ok(Box::new(Syflow { subgroups, gamma: weighting.gamma, lambda, epochs, grid, seed }))
    }
}
